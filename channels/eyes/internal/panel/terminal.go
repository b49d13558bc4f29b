package panel

import (
	"errors"
	"fmt"
	"image"
	"io"
	"os"
	"strconv"
	"strings"

	"golang.org/x/term"

	"example.com/peep/internal/display"
)

const (
	termCols, termRows = 40, 10 // a cell is two pixels, one above the other
	minTextRows        = 6

	saveCursor, restoreCursor = "\x1b7", "\x1b8" // with its colours
	scrollAll                 = "\x1b[r"         // also sends the cursor to the top
)

// Terminal shows frames of 40x20 in the top rows of a terminal, in its 256
// colours, while other output scrolls below. Each frame is one Write that
// leaves the cursor where it was, so other writers need no lock.
type Terminal struct {
	file   *os.File
	pinned image.Point // the terminal's size when the rows were taken; zero if they are not
	shown  [termRows][termCols]cell
	out    []byte
}

// A cell is the colour numbers of its upper and lower halves.
type cell [2]uint8

// OpenTerminal fails unless w is a terminal. It writes nothing before Draw.
func OpenTerminal(w io.Writer) (*Terminal, error) {
	file, ok := w.(*os.File)
	if !ok || !term.IsTerminal(int(file.Fd())) {
		return nil, errors.New("the output is not a terminal")
	}
	if os.Getenv("TERM") == "dumb" {
		return nil, errors.New("the terminal cannot move its cursor (TERM=dumb)")
	}
	return &Terminal{file: file}, nil
}

func (*Terminal) Bounds() image.Rectangle { return image.Rect(0, 0, termCols, 2*termRows) }

// Draw writes the rows that changed. While the terminal is too small it fails
// with [display.ErrNoRoom].
func (t *Terminal) Draw(frame *image.RGBA) error {
	size, err := t.size()
	if err != nil {
		return err
	}
	if size.X < termCols || size.Y < termRows+minTextRows {
		if err := t.Close(); err != nil {
			return err
		}
		return fmt.Errorf("%w: make the terminal at least %d columns by %d rows", display.ErrNoRoom, termCols, termRows+minTextRows)
	}
	t.out = t.out[:0]
	if size != t.pinned {
		t.pin(size)
	}
	for y := range t.shown {
		var row [termCols]cell
		for x := range row {
			row[x] = cell{colour(rgb(frame, x, 2*y)), colour(rgb(frame, x, 2*y+1))}
		}
		if row != t.shown[y] {
			t.shown[y] = row
			t.paint(y)
		}
	}
	if len(t.out) > 0 {
		_, err = t.file.Write(t.out)
	}
	return err
}

// Close gives the rows back, and leaves the file open.
func (t *Terminal) Close() error {
	if t.pinned == (image.Point{}) {
		return nil
	}
	undo := saveCursor + scrollAll + restoreCursor
	if size, _ := t.size(); size == t.pinned { // else the top rows may hold text
		undo = fmt.Sprintf(saveCursor+scrollAll+"\x1b[%[1]dM"+restoreCursor+"\x1b[%[1]dA", termRows)
	}
	t.pinned = image.Point{}
	_, err := t.file.WriteString(undo)
	return err
}

func (t *Terminal) size() (size image.Point, err error) {
	size.X, size.Y, err = term.GetSize(int(t.file.Fd()))
	return size, err
}

// pin takes the top rows without knowing where the cursor is or writing over
// anything: it makes sure of blank rows below the cursor, pushes the text down
// into them, and lets only the rest scroll. A resize moves text in ways that
// differ by terminal, so the same is done again after one.
func (t *Terminal) pin(size image.Point) {
	t.out = fmt.Appendf(t.out, saveCursor+scrollAll+restoreCursor+"%[1]s\x1b[%[2]dA"+
		saveCursor+"\x1b[H\x1b[%[2]dL\x1b[%[3]d;%[4]dr"+restoreCursor+"\x1b[%[2]dB",
		strings.Repeat("\x1bD", termRows), termRows, termRows+1, size.Y)
	t.pinned, t.shown = size, [termRows][termCols]cell{}
}

func (t *Terminal) paint(y int) {
	t.put(saveCursor+"\x1b[", y+1, ";")
	t.put("", (t.pinned.X-termCols)/2+1, "H")
	var pen cell
	for _, c := range t.shown[y] {
		if c[1] != pen[1] {
			pen[1] = c[1]
			t.put("\x1b[48;5;", int(c[1]), "m")
		}
		if c[0] == c[1] {
			t.out = append(t.out, ' ') // in many fonts a block leaves a seam
			continue
		}
		if c[0] != pen[0] {
			pen[0] = c[0]
			t.put("\x1b[38;5;", int(c[0]), "m")
		}
		t.out = append(t.out, "▀"...)
	}
	t.out = append(t.out, restoreCursor...)
}

func (t *Terminal) put(before string, n int, after string) {
	t.out = append(strconv.AppendInt(append(t.out, before...), int64(n), 10), after...)
}

// colour is the number of the nearest of a terminal's fixed colours: a 6x6x6
// cube from 16, and 24 greys from 232. It is never 0.
func colour(c [3]byte) uint8 {
	var n uint8
	var cube [3]byte
	for i, v := range c {
		n *= 6
		if v >= 48 {
			level := (max(v, 75) - 35) / 40
			n, cube[i] = n+level, 55+40*level
		}
	}
	step := uint8(min(max((int(c[0])+int(c[1])+int(c[2]))/3-3, 0)/10, 23))
	if grey := 8 + 10*step; apart(c, [3]byte{grey, grey, grey}) < apart(c, cube) {
		return 232 + step
	}
	return 16 + n
}
