//go:build unix

package panel

import (
	"bufio"
	"errors"
	"fmt"
	"image"
	"image/color"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/term"

	"example.com/peep/internal/display"
	"example.com/peep/internal/rig"
)

// window is a real terminal, in a tmux of the test's own, with a panel on it.
type window struct {
	*Terminal
	t         *testing.T
	tmux, dir string
	frame     *image.RGBA
}

func newWindow(t *testing.T, rows int) *window {
	t.Setenv("TERM", "xterm")
	w := &window{t: t, tmux: rig.Program(t, "tmux", "tmux"), dir: t.TempDir()}
	name := w.do("new-session", "-dP", "-F#{pane_tty}", "-x44", fmt.Sprint("-y", rows), "sleep 600")
	t.Cleanup(func() { w.do("kill-server") })
	tty, err := os.OpenFile(strings.TrimSpace(name), os.O_RDWR|syscall.O_NOCTTY, 0)
	rig.Check(t, err)
	t.Cleanup(func() { tty.Close() })
	_, err = term.MakeRaw(int(tty.Fd()))
	rig.Check(t, err)
	w.Terminal, err = OpenTerminal(tty)
	rig.Check(t, err)
	w.frame = black(w)
	fill(w.frame, image.Rect(0, 0, 3, 1), color.RGBA{0, 210, 255, 255})
	fill(w.frame, image.Rect(39, 19, 40, 20), color.White)
	return w
}

func (w *window) do(args ...string) string {
	w.t.Helper()
	cmd := exec.Command(w.tmux, append([]string{"-u", "-f", os.DevNull, "-S", "./socket"}, args...)...)
	cmd.Dir = w.dir // a socket's path must be short
	out, err := cmd.CombinedOutput()
	if err != nil {
		w.t.Fatalf("tmux %s: %v: %s", args[0], err, out)
	}
	return string(out)
}

// lines is the screen once the terminal has taken in all that was written,
// which it has when it answers a question.
func (w *window) lines(flags ...string) []string {
	w.t.Helper()
	fmt.Fprint(w.file, "\x1b[6n")
	_, err := bufio.NewReader(w.file).ReadString('R')
	rig.Check(w.t, err)
	return strings.Split(strings.TrimRight(w.do(append([]string{"capture-pane", "-p"}, flags...)...), "\n"), "\n")
}

// print writes numbered lines, and returns them.
func (w *window) print(prefix string, n int) (lines []string) {
	for i := range n {
		lines = append(lines, fmt.Sprint(prefix, i))
		fmt.Fprint(w.file, lines[i], "\r\n")
	}
	return lines
}

// picture is how a window's frame reads as text.
func picture() []string {
	rows := make([]string, termRows)
	rows[0], rows[termRows-1] = "  ▀▀▀", strings.Repeat(" ", 41)+"▀"
	return rows
}

func TestTerminalDestroysNoTextAndLeavesNoTrace(t *testing.T) {
	for _, before := range []int{0, 3, 13, 14, 23, 40} {
		w := newWindow(t, 24)
		old := w.print("old", before)
		fmt.Fprint(w.file, "half a ")
		rig.Check(t, w.Draw(w.frame))
		fmt.Fprint(w.file, "line")
		rig.Equal(t, w.lines(), slices.Concat(picture(), old[max(before-13, 0):], []string{"half a line"}))

		rig.Check(t, w.Close())
		fmt.Fprint(w.file, "\r\n")
		after := w.print("new", 30)
		rig.Equal(t, w.lines("-S-"), slices.Concat(old, []string{"half a line"}, after))
	}
}

func TestTextScrollsBelowTheFrame(t *testing.T) {
	w := newWindow(t, 24)
	rig.Check(t, w.Draw(w.frame))
	text := w.print("log", 50)
	fmt.Fprint(w.file, "\x1b[31mty")
	w.frame.Set(0, 2, color.White)
	rig.Check(t, w.Draw(w.frame))
	fmt.Fprint(w.file, "ped")

	want := slices.Concat(picture(), text[50-13:], []string{"typed"})
	want[1] = "  ▀"
	rig.Equal(t, w.lines(), want)
	coloured := w.lines("-e")
	if !strings.Contains(coloured[0], "38;5;45m") || !strings.HasSuffix(coloured[23], "\x1b[31mtyped") {
		t.Errorf("want a cyan frame and red text, not %q and %q", coloured[0], coloured[23])
	}
}

func TestAnUnchangedFrameWritesNothing(t *testing.T) {
	w := newWindow(t, 24)
	rig.Check(t, w.Draw(w.frame))
	fmt.Fprint(w.file, "\x1b[2J")
	rig.Check(t, w.Draw(w.frame))
	rig.Equal(t, w.lines(), []string{""})
}

func TestATerminalFrameAllocatesNothing(t *testing.T) {
	w := newWindow(t, 24)
	allocatesNothing(t, w, w.frame)
}

func TestTerminalFollowsItsSize(t *testing.T) {
	w := newWindow(t, 15)
	text := w.print("old", 3)
	if err := w.Draw(w.frame); !errors.Is(err, display.ErrNoRoom) {
		t.Fatalf("in 15 rows the error is %v", err)
	}
	rig.Equal(t, w.lines(), text)

	for _, rows := range []int{30, 20} {
		w.do("resize-window", fmt.Sprint("-y", rows))
		for size := (image.Point{}); size.Y != rows; size, _ = w.size() {
			w.lines() // tmux tells the tty a moment later
		}
		rig.Check(t, w.Draw(w.frame))
		text = w.print("new", 40)
		rig.Equal(t, w.lines(), slices.Concat(picture(), text[40-(rows-termRows-1):]))
	}
}

func TestOpenTerminalRefusesWhatItCannotDrawOn(t *testing.T) {
	file, err := os.Create(filepath.Join(t.TempDir(), "log"))
	rig.Check(t, err)
	defer file.Close()
	_, err = OpenTerminal(file)
	rig.WantError(t, err, "not a terminal")

	w := newWindow(t, 24)
	t.Setenv("TERM", "dumb")
	_, err = OpenTerminal(w.file)
	rig.WantError(t, err, "TERM=dumb")
}

func TestEachOfTheTerminalsColoursIsItsOwnNearest(t *testing.T) {
	levels := []byte{0, 95, 135, 175, 215, 255}
	for n := range uint8(216) {
		rig.Equal(t, colour([3]byte{levels[n/36], levels[n/6%6], levels[n%6]}), 16+n)
	}
	for n := range uint8(24) {
		rig.Equal(t, colour([3]byte{8 + 10*n, 8 + 10*n, 8 + 10*n}), 232+n)
	}
}
