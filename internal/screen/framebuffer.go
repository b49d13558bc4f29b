package screen

import (
	"encoding/binary"
	"fmt"
	"image"
	"io"

	"example.com/peep/internal/display"
)

// mostPixels bounds a frame, of which the face and the screen have a copy each.
// A larger framebuffer shows it enlarged.
const mostPixels = 480 * 320

// layout is how a framebuffer holds its pixels.
type layout struct {
	size, origin            image.Point // of what is in view
	stride, bitsPerPixel    int
	red, green, blue, alpha field
}

// field is the place of one colour in a pixel.
type field struct{ offset, length uint32 }

func (f field) put(value uint32) uint32 { return value << 8 >> (16 - f.length) << f.offset }

// device is an open /dev/fbN.
type device interface {
	io.WriterAt
	io.Closer
	layout() (layout, error)
	// blank turns the backlight or the monitor off, where its driver can.
	blank(on bool)
}

// framebuffer is written and not mapped, so that one which is unplugged gives
// an error and not a signal.
type framebuffer struct {
	device
	path  string
	as    layout
	scale int
	row   []byte
}

func newFramebuffer(d device, path string, view View) (*Screen, error) {
	as, err := d.layout()
	switch {
	case err != nil:
		err = lost(path, err)
	case as.bitsPerPixel != 16 && as.bitsPerPixel != 24 && as.bitsPerPixel != 32 || as.size.X*as.size.Y == 0:
		err = fmt.Errorf("%s is %dx%d with %d bits a pixel: set a mode that has 16, 24 or 32, as with `fbset -fb %[1]s -depth 16`",
			path, as.size.X, as.size.Y, as.bitsPerPixel)
	}
	if err != nil {
		d.Close()
		return nil, err
	}
	f := &framebuffer{device: d, path: path, as: as, scale: 1, row: make([]byte, as.size.X*as.bitsPerPixel/8+4)}
	size := as.size
	for size.X*size.Y > mostPixels {
		f.scale++
		size = as.size.Add(image.Pt(f.scale-1, f.scale-1)).Div(f.scale)
	}
	s := newScreen(display.Glass{}, view)
	s.add(f, size, depth{visible: 0xffffff, toll: 1024}, view)
	s.closers = append(s.closers, func() error {
		d.blank(false) // for the console
		return d.Close()
	})
	return s, nil
}

func (f *framebuffer) setUp() error {
	if now, err := f.layout(); err != nil {
		return lost(f.path, err)
	} else if now != f.as {
		return fmt.Errorf("%s has changed its mode: peep will open it anew", f.path)
	}
	return nil
}

func (f *framebuffer) paint(from *picture, window image.Rectangle, level int) error {
	step := f.as.bitsPerPixel / 8
	left, right := window.Min.X*f.scale, min(window.Max.X*f.scale, f.as.size.X)
	row := f.row[:(right-left)*step]
	for y := window.Min.Y; y < window.Max.Y; y++ {
		for x, i := window.Min.X, 0; i < len(row); x++ {
			r, g, b := dimmed(from.at(x, y), level)
			value := f.as.red.put(r) | f.as.green.put(g) | f.as.blue.put(b) | f.as.alpha.put(0xff)
			for end := min(i+f.scale*step, len(row)); i < end; i += step {
				binary.LittleEndian.PutUint32(f.row[i:], value) // the next pixel covers what is too much
			}
		}
		if err := f.write(row, left, y*f.scale, min((y+1)*f.scale, f.as.size.Y)); err != nil {
			return err
		}
	}
	return nil
}

// write puts the same pixels in each row from top to before bottom.
func (f *framebuffer) write(pixels []byte, left, top, bottom int) error {
	for y := top; y < bottom; y++ {
		at := (f.as.origin.Y+y)*f.as.stride + (f.as.origin.X+left)*f.as.bitsPerPixel/8
		if _, err := f.WriteAt(pixels, int64(at)); err != nil {
			return lost(f.path, err)
		}
	}
	return nil
}

func (f *framebuffer) light(int) error {
	f.blank(false)
	return nil
}

func (f *framebuffer) sleep() error {
	defer f.blank(true)
	clear(f.row)
	return f.write(f.row[:f.as.size.X*f.as.bitsPerPixel/8], 0, 0, f.as.size.Y)
}

func lost(path string, err error) error {
	return fmt.Errorf("cannot reach %s (%w): plug the screen in again, and see `dmesg`", path, err)
}
