package link

import (
	"context"
	"fmt"
	"sync"

	"example.com/peep/internal/command"
	"example.com/peep/internal/contain"
)

const (
	maxControls = 32  // changes that wait
	maxSetting  = 256 // bytes of a control's value
)

// job is what a message asks for. It may leave more work running in the group.
type job func(context.Context, *sync.WaitGroup)

// work does jobs in their order until ctx ends, then waits for what they began.
func work(ctx context.Context, jobs <-chan job) {
	var begun sync.WaitGroup
	defer begun.Wait()
	for ctx.Err() == nil {
		select {
		case <-ctx.Done():
		case do := <-jobs:
			do(ctx, &begun)
		}
	}
}

// queue takes a job that has no peer to tell of its failure.
func (l *Link) queue(jobs chan<- job, failure string, do func(context.Context) error) {
	guarded := func(ctx context.Context, _ *sync.WaitGroup) {
		if err := contain.Call(l.opts.Channel, func() error { return do(ctx) }); err != nil && ctx.Err() == nil {
			l.warn(failure, err)
		}
	}
	select {
	case jobs <- guarded:
	default:
		l.warn(failure, fmt.Errorf("%d others are waiting: send fewer", cap(jobs)))
	}
}

// set runs the command "set.<control>", so any plugin can add a control.
func (l *Link) set(control string, payload []byte) {
	value := string(trim(payload[:min(len(payload), maxSetting)]))
	l.queue(l.controls, "not set", func(ctx context.Context) error {
		_, err := command.Do(command.From(ctx, l.from("")), l.host, "set."+control, value)
		return err
	})
}

func (l *Link) warn(failure string, err error) {
	if l.warnings.Allow() {
		l.host.Log.Warn(failure, "err", err)
	}
}
