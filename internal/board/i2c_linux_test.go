//go:build e2e

package board

import (
	"errors"
	"os"
	"syscall"
	"testing"

	"example.com/peep/internal/rig"
	"example.com/peep/internal/rig/guest"
)

func TestI2CSurvivesAStackThatMoves(t *testing.T) {
	if !guest.Inside() {
		guest.Machine{Modules: []string{"cuse"}}.Test(t, guest.Build{})
		return
	}
	if os.Getenv("GODEBUG") == "" { // efence wipes a stack as soon as Go has left it
		rig.Check(t, syscall.Exec(os.Args[0], os.Args, []string{"GODEBUG=efence=1"}))
	}
	guest.I2C(t, "/dev/i2c-1", func(address uint16, _, answer []byte) error {
		if copy(answer, "hi"); address != 0x3c {
			return errors.New("nobody")
		}
		return nil
	})
	bus, err := Periph{}.I2C(1)
	rig.Check(t, err)
	defer bus.Close()
	rig.WantError(t, bus.Tx(0x3d, []byte{1}, nil), "remote I/O error")

	for depth := range 300 { // so that the stack runs out in each call under Tx
		answer, done := make([]byte, 2), make(chan error)
		go below(depth, func() { done <- bus.Tx(0x3c, []byte{1}, answer) })
		if err := <-done; err != nil || string(answer) != "hi" {
			t.Errorf("%d calls deep: %q, %v", depth, answer, err)
		}
	}
}

func below(depth int, f func()) {
	if depth == 0 {
		f()
		return
	}
	below(depth-1, f)
}
