package cmd

import (
	"context"
	"errors"
	"fmt"
	"time"

	"example.com/peep/internal/control"
	"example.com/peep/internal/firmware"
	"example.com/peep/tape"
)

// connect reaches whichever process holds the tape. If none does, this one
// takes it, and keeps it until release.
func (a *app) connect(ctx context.Context, use firmware.Use) (client *control.Client, err error) {
	err = a.whileBusy(ctx, func() (err error) {
		if client, err = control.Dial(ctx, a.Home); !errors.Is(err, control.ErrNobody) || a.device != nil {
			return err
		}
		if a.device, err = firmware.Open(lingering(ctx), a.opts, use); err != nil {
			return err
		}
		client, err = control.Dial(ctx, a.Home)
		if device := a.device; a.wanted != nil {
			context.AfterFunc(a.wanted, func() { _ = device.Close() }) // release gets the same error
		}
		return err
	})
	return client, err
}

// lingering ends a minute after ctx. A signal cancels this process's own command
// at once, but those of others that go through it may finish.
func lingering(ctx context.Context) context.Context {
	later, end := context.WithCancel(context.WithoutCancel(ctx))
	context.AfterFunc(ctx, func() { time.AfterFunc(time.Minute, end) })
	return later
}

// call is [cli.Program.Call].
func (a *app) call(ctx context.Context, command string, args, result any) error {
	client, err := a.connect(ctx, firmware.ForTalk)
	if err == nil {
		err = client.Call(command, args, result)
		client.Close()
	}
	return a.release(err)
}

// release lets go of the tape, if this process took it.
func (a *app) release(err error) error {
	device := a.device
	if device == nil {
		return err
	}
	a.device = nil
	return errors.Join(err, device.Close())
}

// whileBusy repeats try while the tape is changing hands.
func (a *app) whileBusy(ctx context.Context, try func() error) error {
	for giveUp := time.After(10 * time.Second); ; {
		err := try()
		if !errors.Is(err, tape.ErrBusy) {
			return err
		}
		select {
		case <-time.After(20 * time.Millisecond):
		case <-giveUp:
			return fmt.Errorf("%w in %s: end it, or choose another --home", err, a.Home)
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}
