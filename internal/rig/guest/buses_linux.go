package guest

import (
	"os"
	"slices"
	"sync/atomic"
	"syscall"
	"testing"
	"unsafe"
)

// I2C makes a bus such as /dev/i2c-1, for 64-bit programs. Each message goes to
// chips, as bytes written or as room for an answer, and an error from it is a
// chip that did not acknowledge. The machine needs the module cuse.
func I2C(t testing.TB, path string, chips func(address uint16, written, answer []byte) error) {
	t.Helper()
	const readWrite, isRead = 0x707, 1 // linux/i2c-dev.h and i2c.h
	device(t, path, func(from *caller, request uint32, arg uint64) syscall.Errno {
		if request != readWrite {
			return syscall.ENOTTY
		}
		list := from.read(arg, 12)
		for message := range slices.Chunk(from.read(u64(list), 16*int(u32(list[8:]))), 16) {
			address, at := u16(message), u64(message[8:])
			written, answer := from.read(at, int(u16(message[4:]))), []byte(nil)
			if u16(message[2:])&isRead != 0 {
				written, answer = nil, written
			}
			if chips(address, written, answer) != nil {
				return syscall.EREMOTEIO
			}
			from.write(at, answer)
		}
		return 0
	})
}

// Transfer is bytes sent on an SPI port.
type Transfer struct {
	Data     []byte
	Hz, Mode int
}

// SPI makes a port such as /dev/spidev0.0, which takes 4096 bytes at a time as
// spidev does. The sender waits for chip, so pins are as it set them. The
// machine needs the module cuse.
func SPI(t testing.TB, path string, chip func(Transfer)) {
	t.Helper()
	const message, setMode, limit = 0x40006b00, 0x40016b01, 4096 // linux/spi/spidev.h
	var mode int
	device(t, path, func(from *caller, request uint32, arg uint64) syscall.Errno {
		switch size := request >> 16 & 0x3fff; request {
		case setMode:
			mode = int(from.read(arg, 1)[0])
		case message | size<<16:
			var total int
			for part := range slices.Chunk(from.read(arg, int(size)), 32) {
				length := int(u32(part[16:]))
				if total += length; total > limit {
					return syscall.EMSGSIZE
				}
				chip(Transfer{from.read(u64(part), length), int(u32(part[20:])), mode})
			}
		default:
			return syscall.ENOTTY
		}
		return 0
	})
}

// Pins is the far end of the wires on /dev/gpiochip0, a PL061 with lines 0 to 7.
type Pins struct{ registers []byte }

// OpenPins maps the registers of the emulated chip, beside the kernel's driver.
func OpenPins(t testing.TB) Pins {
	t.Helper()
	if !Inside() {
		t.Fatal("pins may be opened only in a guest")
	}
	memory, err := os.OpenFile("/dev/mem", os.O_RDWR|os.O_SYNC, 0)
	check(t, err)
	defer memory.Close()
	const pl061 = 0x09030000 // on QEMU's virt board
	page, err := syscall.Mmap(int(memory.Fd()), pl061, 4096, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_SHARED)
	check(t, err)
	return Pins{page}
}

// data is the register through which only that line is read or written.
func (p Pins) data(line int) *uint32 { return (*uint32)(unsafe.Pointer(&p.registers[4<<line])) }

// High reads a line.
func (p Pins) High(line int) bool { return atomic.LoadUint32(p.data(line)) != 0 }

// Drive sets the level of an input, as a button does, with the interrupt of its
// edge. Lines start low, and pulls have no effect. The line is an output for an
// instant, whose level QEMU keeps, so call it while no program is opening a pin.
func (p Pins) Drive(line int, high bool) {
	var level uint32
	if high {
		level = 0xff
	}
	direction := (*uint32)(unsafe.Pointer(&p.registers[0x400]))
	outputs := atomic.LoadUint32(direction)
	atomic.StoreUint32(direction, outputs|1<<line)
	atomic.StoreUint32(p.data(line), level)
	atomic.StoreUint32(direction, outputs)
}
