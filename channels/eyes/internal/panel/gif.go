// Package panel has the panels that need no hardware: a [GIF] records frames in
// a file, and a [Terminal] shows them above scrolling text.
//
// Each keeps its own copy of the last frame, and writes only what has changed.
package panel

import (
	"bufio"
	"bytes"
	"compress/lzw"
	"encoding/binary"
	"errors"
	"fmt"
	"image"
	"math"
	"math/bits"
	"os"
	"slices"
	"time"

	"example.com/peep/internal/display"
	"example.com/peep/internal/face/shape"
	"example.com/peep/internal/safefile"
)

const (
	gifWidth, gifHeight = 256, 128
	maxGIF              = 64 << 20

	tick     = 10 * time.Millisecond // a GIF's unit of delay
	minDelay = 2                     // browsers stretch anything shorter to 10
	maxDelay = math.MaxUint16
	delayAt  = 4 // in a frame's bytes
	trailer  = ';'
)

// GIF records frames with the times at which they were drawn, in a
// file of up to 64 MiB that is whole after every Draw. A frame's first 256
// colours are exact, and any more become the nearest of those.
//
// It does not use image/gif, which needs every frame in memory at once.
type GIF struct {
	file  *os.File
	limit int64
	full  error
	size  image.Point
	clock func() time.Duration

	shown     *image.RGBA
	last, end int64 // where the last frame and the trailer are in the file
	began     int64 // the tick at which the last frame appears

	// Kept so that a frame allocates nothing.
	out, indexes []byte
	palette      [][3]byte
	lzw          lzw.Writer
	packer       *bufio.Writer
	packed       bytes.Buffer
}

// CreateGIF starts a recording of 256x128, with a black frame, in place of any GIF at path.
func CreateGIF(path string) (*GIF, error) {
	start := time.Now()
	return CreateFilm(path, image.NewRGBA(image.Rect(0, 0, gifWidth, gifHeight)), func() time.Duration { return time.Since(start) })
}

// CreateFilm is [CreateGIF] with a first frame, of any size, and its own clock.
func CreateFilm(path string, first *image.RGBA, clock func() time.Duration) (*GIF, error) {
	if err := safefile.CheckKind(path, "GIF", "GIF8"); err != nil {
		return nil, err
	}
	file, err := os.Create(path)
	if err != nil {
		return nil, err
	}
	g := &GIF{file: file, limit: maxGIF, size: first.Rect.Size(), clock: clock}
	g.shown, g.packer = image.NewRGBA(g.Bounds()), bufio.NewWriter(&g.packed)

	header := appendPoint([]byte("GIF89a"), g.Bounds().Max)
	header = append(header, "\x70\x00\x00"+"!\xff\x0bNETSCAPE2.0\x03\x01\x00\x00\x00"...) // no shared palette; loop for ever
	g.last, g.end = int64(len(header)), int64(len(header))
	if _, err = file.Write(header); err == nil {
		err = g.add(first, g.Bounds(), 0)
	}
	if err != nil {
		file.Close()
		return nil, err
	}
	return g, nil
}

func (g *GIF) Bounds() image.Rectangle { return image.Rectangle{Max: g.size} }

// Draw adds a frame, unless it is the same as the last. After an error the file
// has what it had, and Draw may be tried again.
func (g *GIF) Draw(frame *image.RGBA) error {
	if g.full != nil {
		return g.full
	}
	box := changed(g.shown, frame)
	if box.Empty() {
		return nil
	}
	now, err := g.endLast()
	if err == nil {
		err = g.add(frame, box, now)
	}
	return err
}

// Close lets the last frame last until now.
func (g *GIF) Close() (err error) {
	if g.full == nil {
		_, err = g.endLast()
	}
	return errors.Join(err, g.file.Close())
}

// endLast sets the last frame's delay, and returns the tick at which it ends.
// Ticks count from the start, so rounding does not add up.
func (g *GIF) endLast() (int64, error) {
	now := int64(g.clock() / tick)
	for {
		delay := min(max(now-g.began, minDelay), maxDelay)
		g.out = binary.LittleEndian.AppendUint16(g.out[:0], uint16(delay))
		if _, err := g.file.WriteAt(g.out, g.last+delayAt); err != nil || g.began+delay >= now {
			return g.began + delay, err
		}
		// A pause too long for one delay goes on in a frame that changes nothing.
		if err := g.add(g.shown, image.Rect(0, 0, 1, 1), g.began+delay); err != nil {
			return 0, err
		}
	}
}

// add writes a part of a frame over the trailer, and a new trailer after it.
func (g *GIF) add(frame *image.RGBA, box image.Rectangle, at int64) error {
	g.encode(frame, box)
	if g.end+int64(len(g.out)) > g.limit {
		g.full = fmt.Errorf("%w: %s has reached its limit of %d MiB", display.ErrNoRoom, g.file.Name(), g.limit>>20)
		return g.full
	}
	if _, err := g.file.WriteAt(g.out, g.end); err != nil {
		_, _ = g.file.WriteAt([]byte{trailer}, g.end) // takes no new space, so it works on a full disk
		_ = g.file.Truncate(g.end + 1)
		return err
	}
	g.last, g.end, g.began = g.end, g.end+int64(len(g.out))-1, at
	shape.Copy(g.shown, box, frame, box.Min)
	return nil
}

func (g *GIF) encode(frame *image.RGBA, box image.Rectangle) {
	g.index(frame, box)
	depth := max(bits.Len(uint(len(g.palette)-1)), 2)
	g.packed.Reset()
	g.lzw.Reset(g.packer, lzw.LSB, depth)
	_, _ = g.lzw.Write(g.indexes) // to memory
	g.lzw.Close()

	out := g.out[:0]
	out = append(out, '!', 0xf9, 4, 1<<2, minDelay, 0, 0, 0) // the frame stays under the next
	out = appendPoint(appendPoint(append(out, ','), box.Min), box.Size())
	out = append(out, 0x80|byte(depth-1)) // it has its own palette
	for i := range 1 << depth {
		out = append(out, g.palette[i%len(g.palette)][:]...)
	}
	out = append(out, byte(depth))
	for block := range slices.Chunk(g.packed.Bytes(), 255) {
		out = append(append(out, byte(len(block))), block...)
	}
	out = append(out, 0, trailer)
	g.out = out
}

// index turns the pixels in box into a palette and indexes.
func (g *GIF) index(frame *image.RGBA, box image.Rectangle) {
	g.palette, g.indexes = g.palette[:0], g.indexes[:0]
	var i int
	for y := box.Min.Y; y < box.Max.Y; y++ {
		for x := box.Min.X; x < box.Max.X; x++ {
			if c := rgb(frame, x, y); len(g.palette) == 0 || c != g.palette[i] {
				i = g.place(c)
			}
			g.indexes = append(g.indexes, byte(i))
		}
	}
}

// place finds a colour in the palette, or adds it, or gives the nearest.
func (g *GIF) place(c [3]byte) (nearest int) {
	least := math.MaxInt
	for i, p := range g.palette {
		if d := apart(p, c); d < least {
			nearest, least = i, d
		}
	}
	if least > 0 && len(g.palette) < 256 {
		g.palette = append(g.palette, c)
		return len(g.palette) - 1
	}
	return nearest
}

func appendPoint(out []byte, p image.Point) []byte {
	return binary.LittleEndian.AppendUint16(binary.LittleEndian.AppendUint16(out, uint16(p.X)), uint16(p.Y))
}
