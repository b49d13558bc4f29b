package firmware

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"example.com/peep/internal/contain"
	"example.com/peep/internal/lanes"
)

const (
	drainTimeout = 10 * time.Second // for the commands, and then the turns, of a device that has stopped
	closeTimeout = 5 * time.Second  // for one plugin
)

// Close closes the plugins that are an [io.Closer], and lets go of the tape.
// Unless the device has stopped, it first waits for the other processes that
// are using it. A second call waits for the first, and gives its result.
func (d *Device) Close() error {
	d.closing.Do(func() { d.closed = d.close() })
	return d.closed
}

func (d *Device) close() (err error) {
	if d.server != nil {
		err = d.drain("a command", d.server.Close)
	}
	d.stop(lanes.ErrStopping)
	if d.kernel != nil {
		err = errors.Join(err, d.drain("a turn", func() error { d.kernel.Close(); return nil }))
		var ward contain.Ward
		for _, p := range slices.Backward(d.opts.Plugins) {
			if closer, ok := p.(io.Closer); ok {
				at := contain.Site{Plugin: p.Name(), Hook: "Close"}
				err = errors.Join(err, ward.Watch(context.Background()).Call(at, closeTimeout, closer.Close))
			}
		}
	}
	return errors.Join(err, d.store.Close())
}

// drain waits for work that should end when the device stops, and may not.
func (d *Device) drain(what string, wait func() error) error {
	done := make(chan error, 1)
	go func() { done <- wait() }()
	select {
	case err := <-done:
		return err
	case <-d.ctx.Done():
	}
	select {
	case err := <-done:
		return err
	case <-time.After(drainTimeout):
		return fmt.Errorf("%s did not end within %s of the stop, and was left behind", what, drainTimeout)
	}
}
