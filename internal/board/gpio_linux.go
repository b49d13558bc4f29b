package board

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
	"periph.io/x/conn/v3/gpio"
)

// Pins do without periph's gpioioctl. That drives an output low before it sets
// the level that was asked for, which would pulse an active-low relay.

// The flags of a line, from linux/gpio.h.
const (
	lineInput     = 1 << 2
	lineOutput    = 1 << 3
	lineBothEdges = 1<<4 | 1<<5
	linePullUp    = 1 << 8
	linePullDown  = 1 << 9
	lineFloat     = 1 << 10
)

// Output drives a pin, at the first level from the first instant. It also pulls
// that way, for a kernel that stops driving the pin once it is closed.
func (p Periph) Output(pin int, first gpio.Level) (Output, error) {
	config := unix.GPIOV2LineConfig{Flags: lineOutput | linePullDown} // and low
	if first {
		config.Flags, config.Num_attrs = lineOutput|linePullUp, 1
		config.Attrs[0].Attr.Id, config.Attrs[0].Attr.Flags, config.Attrs[0].Mask = unix.GPIO_V2_LINE_ATTR_ID_OUTPUT_VALUES, 1, 1
	}
	return p.request(pin, config)
}

// Input reads a pin, and has the kernel report its edges.
func (p Periph) Input(pin int, pull gpio.Pull) (Input, error) {
	bias := [...]uint64{gpio.PullNoChange: 0, gpio.Float: lineFloat, gpio.PullDown: linePullDown, gpio.PullUp: linePullUp}[pull]
	return p.request(pin, unix.GPIOV2LineConfig{Flags: lineInput | lineBothEdges | bias})
}

// request takes a pin by its offset, since names differ from kernel to kernel.
func (p Periph) request(pin int, config unix.GPIOV2LineConfig) (line, error) {
	if p.Chip == "" {
		p.Chip = headerChip()
	}
	path := "/dev/" + p.Chip
	chip, err := openDevice(path, "gpio", "this machine has no such GPIO: set board.chip to one that it has, or take the pins out of the config")
	if err != nil {
		return line{}, err
	}
	defer chip.Close()
	if lines := int(describe(chip).Lines); pin < 0 || pin >= lines {
		return line{}, fmt.Errorf("%s has no GPIO %d: give a BCM number from 0 to %d, not a place on the header", path, pin, lines-1)
	}
	req := unix.GPIOV2LineRequest{Offsets: [64]uint32{uint32(pin)}, Num_lines: 1, Config: config}
	copy(req.Consumer[:], "peep")
	switch err := ioctl(chip, unix.GPIO_V2_GET_LINE_IOCTL, unsafe.Pointer(&req)); {
	case errors.Is(err, unix.EBUSY):
		info := unix.GPIOV2LineInfo{Offset: uint32(pin)}
		_ = ioctl(chip, unix.GPIO_V2_GET_LINEINFO_IOCTL, unsafe.Pointer(&info)) // or the holder has no name
		holder := cmp.Or(unix.ByteSliceToString(info.Consumer[:]), "another user")
		return line{}, fmt.Errorf("GPIO %d is held by %s: stop that program, take its overlay out of config.txt, or use another pin", pin, holder)
	case err != nil:
		return line{}, fmt.Errorf("GPIO %d: %w: use another pin", pin, err)
	}
	_ = unix.SetNonblock(int(req.Fd), true) // so that a deadline ends a read; it is open, so this works
	return line{os.NewFile(uintptr(req.Fd), pinName(pin))}, nil
}

// headerChip is the chip of a Pi's header, whose number has changed between kernels.
func headerChip() string {
	paths, _ := filepath.Glob("/dev/gpiochip*") // the pattern is sound
	for _, path := range paths {
		if chip, err := os.Open(path); err == nil {
			label := describe(chip).Label
			chip.Close()
			if strings.HasPrefix(string(label[:]), "pinctrl-") {
				return filepath.Base(path)
			}
		}
	}
	return "gpiochip0"
}

func describe(chip *os.File) (info unix.GPIOChipInfo) {
	_ = ioctl(chip, unix.GPIO_GET_CHIPINFO_IOCTL, unsafe.Pointer(&info)) // or it has no lines
	return info
}

// ioctl leaves f's deadlines working, since Fd makes no file block that came non-blocking to NewFile.
func ioctl(f *os.File, request uintptr, arg unsafe.Pointer) error {
	if _, _, errno := unix.Syscall(unix.SYS_IOCTL, f.Fd(), request, uintptr(arg)); errno != 0 {
		return errno
	}
	return nil
}

// line is a pin that is open.
type line struct{ *os.File }

func (l line) Close() { _ = l.File.Close() } // nothing is waiting to be written

func (l line) Out(level gpio.Level) error {
	values := unix.GPIOV2LineValues{Mask: 1}
	if level {
		values.Bits = 1
	}
	return ioctl(l.File, unix.GPIO_V2_LINE_SET_VALUES_IOCTL, unsafe.Pointer(&values))
}

func (l line) Read() gpio.Level {
	values := unix.GPIOV2LineValues{Mask: 1}
	_ = ioctl(l.File, unix.GPIO_V2_LINE_GET_VALUES_IOCTL, unsafe.Pointer(&values)) // if the chip has gone, Watch says so
	return values.Bits != 0
}

func (l line) Watch(ctx context.Context, edge func()) error {
	defer context.AfterFunc(ctx, func() { _ = l.SetReadDeadline(time.Now()) })()
	events := make([]byte, 16*unsafe.Sizeof(unix.GPIOV2LineEvent{}))
	for {
		if _, err := l.File.Read(events); ctx.Err() != nil {
			return nil
		} else if err != nil {
			return fmt.Errorf("%s no longer reports its edges: check `dmesg`", l.Name())
		}
		edge()
	}
}
