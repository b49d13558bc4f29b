//go:build e2e

package guest

import (
	"testing"
	"time"

	"periph.io/x/conn/v3/driver/driverreg"
	"periph.io/x/conn/v3/gpio"
	"periph.io/x/conn/v3/physic"
	"periph.io/x/conn/v3/spi"
	"periph.io/x/host/v3/gpioioctl"
	"periph.io/x/host/v3/sysfs"

	"example.com/peep/internal/rig"
)

func TestPeriphIsAtTheOtherEndOfTheWires(t *testing.T) {
	if !Inside() {
		Machine{Modules: []string{"cuse"}}.Test(t, Build{})
		return
	}
	sent := make(chan Transfer, 1)
	SPI(t, "/dev/spidev0.1", func(transfer Transfer) { sent <- transfer })
	_, err := driverreg.Init()
	check(t, err)

	port, err := sysfs.NewSPI(0, 1)
	check(t, err)
	conn, err := port.Connect(physic.MegaHertz, spi.Mode3, 8)
	check(t, err)
	check(t, conn.Tx([]byte{1, 2, 3}, nil))
	rig.Equal(t, <-sent, Transfer{[]byte{1, 2, 3}, 1e6, 3})
	check(t, port.Close())

	pins, output, input := OpenPins(t), gpioioctl.Chips[0].ByNumber(1), gpioioctl.Chips[0].ByNumber(5)
	check(t, input.In(gpio.PullNoChange, gpio.BothEdges))
	for _, high := range []bool{true, false} {
		check(t, output.Out(gpio.Level(high)))
		rig.Equal(t, pins.High(1), high)
		pins.Drive(5, high)
		rig.Equal(t, input.WaitForEdge(time.Minute), true)
		rig.Equal(t, input.Read(), gpio.Level(high))
	}
}
