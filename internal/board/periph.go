package board

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strconv"
	"strings"

	"periph.io/x/conn/v3/physic"
	"periph.io/x/conn/v3/spi"
	"periph.io/x/host/v3/sysfs"
)

// Periph is the real hardware, through the kernel's devices alone: periph's own
// host.Init would also map a Pi's registers.
type Periph struct {
	Chip string // such as "gpiochip1"; default: that of a Pi's header
}

// SPI opens /dev/spidevBUS.CHIPSELECT.
func (Periph) SPI(bus, chipSelect int) (spi.PortCloser, error) {
	line := "dtparam=spi=on"
	if bus > 0 {
		line = fmt.Sprintf("dtoverlay=spi%d-%dcs", bus, chipSelect+1)
	}
	tried, err := openDevice(fmt.Sprintf("/dev/spidev%d.%d", bus, chipSelect), "spi", "add "+line+" to config.txt and reboot")
	if err != nil {
		return nil, err
	}
	tried.Close() // it was opened only for the wording, which periph lacks
	port, err := sysfs.NewSPI(bus, chipSelect)
	if err != nil {
		return nil, err
	}
	return spiPort{port}, nil
}

// spiPort gives its connection spidev's limit on a transfer. periph reads that
// only as it loads all of its drivers, and only if the bus is there by then.
type spiPort struct{ spi.PortCloser }

func (p spiPort) Connect(speed physic.Frequency, mode spi.Mode, bits int) (spi.Conn, error) {
	c, err := p.PortCloser.Connect(speed, mode, bits)
	if err != nil {
		return nil, err
	}
	return spiConn{c}, nil
}

type spiConn struct{ spi.Conn }

func (spiConn) MaxTxSize() int {
	text, _ := os.ReadFile("/sys/module/spidev/parameters/bufsiz")
	return transferLimit(string(text))
}

// transferLimit allows for spidev, which rounds a transfer up for DMA before it compares it with bufsiz.
func transferLimit(bufsiz string) int {
	const alignment, usual = 128, 4096
	size, _ := strconv.Atoi(strings.TrimSpace(bufsiz))
	return cmp.Or(size-size%alignment, usual)
}

// openDevice words what is wrong with a device that does not open.
func openDevice(path, group, ifMissing string) (*os.File, error) {
	f, err := os.OpenFile(path, os.O_RDWR, 0)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf("there is no %s: %s", path, ifMissing)
	case errors.Is(err, fs.ErrPermission):
		return nil, fmt.Errorf("no permission for %s: add peep's user to the group %s (sudo usermod -aG %[2]s USER) and start peep anew", path, group)
	}
	return f, err
}
