package board

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"os"
	"unsafe"

	"periph.io/x/conn/v3/i2c"
	"periph.io/x/conn/v3/physic"
)

// I2C does without periph's sysfs. That holds addresses on its stack as integers,
// so the kernel reads stale memory if Go moves the stack before the call.

// From linux/i2c-dev.h and i2c.h.
const i2cReadWrite, i2cRead = 0x707, 1

type i2cMessage struct {
	address, flags, length uint16
	data                   *byte
}

type i2cTransaction struct {
	messages *i2cMessage
	count    uint32
}

// I2C opens /dev/i2c-BUS.
func (Periph) I2C(bus int) (i2c.BusCloser, error) {
	line := cmp.Or(map[int]string{0: "dtparam=i2c_vc=on", 1: "dtparam=i2c_arm=on"}[bus], fmt.Sprint("dtoverlay=i2c", bus))
	f, err := openDevice(fmt.Sprint("/dev/i2c-", bus), "i2c", "add "+line+" to config.txt and i2c-dev to /etc/modules, and reboot")
	if err != nil {
		return nil, err
	}
	return i2cBus{f}, nil
}

type i2cBus struct{ *os.File }

func (b i2cBus) String() string { return b.Name() }

func (i2cBus) SetSpeed(physic.Frequency) error {
	return errors.New("the speed of an I2C bus is set in config.txt, with dtparam=i2c_arm_baudrate")
}

func (b i2cBus) Tx(address uint16, written, answer []byte) error {
	messages := make([]i2cMessage, 0, 2)
	add := func(flags uint16, data []byte) {
		if len(data) > 0 { // the kernel refuses more than 8,192 bytes
			messages = append(messages, i2cMessage{address, flags, uint16(min(len(data), math.MaxUint16)), &data[0]})
		}
	}
	add(0, written)
	add(i2cRead, answer)
	if len(messages) == 0 {
		return nil
	}
	if err := ioctl(b.File, i2cReadWrite, unsafe.Pointer(&i2cTransaction{&messages[0], uint32(len(messages))})); err != nil {
		return fmt.Errorf("%s: %w", b, err)
	}
	return nil
}
