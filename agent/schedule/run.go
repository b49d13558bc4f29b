package schedule

import (
	"context"
	"fmt"
	"sync"
	"time"

	"example.com/peep/internal/pause"
)

// run fires the jobs as they come due. In between it sleeps, until the next
// one, a change to the jobs or a step of the clock.
func (p *plugin) run(ctx context.Context) error {
	var work sync.WaitGroup
	defer work.Wait()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	work.Go(func() {
		if err := p.clock.Watch(ctx, p.wake); err != nil {
			report(p.host, "clock steps", fmt.Sprintf("%v: allow that call, or alarms may be late after the clock is set", err))
		}
	})
	if !pause.For(ctx, headStart) {
		return nil
	}
	if err := p.repay(ctx); err != nil {
		return err
	}
	for {
		next, err := p.look(ctx, &work)
		if err != nil {
			return err
		}
		select {
		case <-next:
		case <-p.changed:
		case <-ctx.Done():
			return nil
		}
	}
}

// look starts what is due, and returns a signal for when more will be.
func (p *plugin) look(ctx context.Context, work *sync.WaitGroup) (next <-chan time.Time, _ error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	a, err := p.agenda()
	if err != nil {
		return nil, err
	}
	for _, id := range a.erased {
		if err := p.replace(id, nil); err != nil {
			return nil, err
		}
	}
	var fault string
	if len(a.broken) > 0 {
		fault = fmt.Sprintf("%d stored jobs cannot be read: `/schedule action=cancel text=broken` removes them", len(a.broken))
	}
	before := make(chan struct{})
	close(before)
	for _, j := range a.jobs {
		if f := p.firing[j.id]; f != nil {
			if f.fault != "" {
				fault = f.fault
			}
			continue
		}
		if fixed := j.corrected(a.now); fixed != nil {
			if err := p.host.Save(jobKey+j.id, fixed); err != nil {
				fault = err.Error()
			} else {
				j = *fixed
			}
		}
		switch due, known := j.due(a.now); {
		case !known && !j.Paused:
			fault = "the clock is not set, so alarms and reminders are held: connect the network, or set the time"
		case known && !due.After(a.now.Wall):
			before = p.start(ctx, work, j, a.now, before)
		case known && next == nil:
			next = time.After(due.Sub(a.now.Wall))
		}
	}
	report(p.host, name, fault)
	return next, nil
}
