//go:build !linux

package board

import (
	"errors"

	"periph.io/x/conn/v3/gpio"
	"periph.io/x/conn/v3/i2c"
)

var errNoPins = errors.New("pins need Linux: take them out of the config")

// Output fails.
func (Periph) Output(int, gpio.Level) (Output, error) { return nil, errNoPins }

// Input fails.
func (Periph) Input(int, gpio.Pull) (Input, error) { return nil, errNoPins }

// I2C fails.
func (Periph) I2C(int) (i2c.BusCloser, error) {
	return nil, errors.New("I2C needs Linux: take the panel out of the config")
}
