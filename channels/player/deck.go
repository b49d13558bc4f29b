package player

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"example.com/peep/agent"
	"example.com/peep/internal/aloud"
)

const (
	maxSkips = 10               // of items that will not open, before a request fails
	steady   = 10 * time.Second // of sound, after which a station counts as having come back
)

// The deck plays a queue. While it does, its goroutine owns the queue and the
// track, so every order begins by halting that.
type deck struct {
	host    *agent.Host
	speaker aloud.Service
	web     web
	status  atomic.Pointer[status]

	orders sync.Mutex
	halt   func() // nil if nothing was started
	queue  []item // the first is the current one
	track  *track // that, once it is open
}

type status struct {
	title   string
	playing bool
}

func (s status) String() string {
	switch {
	case s.title == "":
		return "Nothing is playing."
	case s.playing:
		return "Playing " + s.title + "."
	}
	return "Paused " + s.title + "."
}

func (d *deck) now() status { return *cmp.Or(d.status.Load(), &status{}) }

// load leaves what is playing alone, unless one of the items opens.
func (d *deck) load(ctx context.Context, items []item) (failed error) {
	for i, it := range items[:min(len(items), maxSkips)] {
		opened, err := d.web.open(ctx, it)
		if failed = cmp.Or(failed, err); err == nil {
			d.change(true, func() {
				d.eject()
				d.queue, d.track = items[i:], opened
			})
			return nil
		}
	}
	return failed
}

func (d *deck) pause()  { d.change(false, func() {}) }
func (d *deck) resume() { d.change(true, func() {}) }
func (d *deck) next()   { d.change(true, d.advance) }

func (d *deck) stop() {
	d.change(false, func() {
		d.eject()
		d.queue = nil
	})
}

func (d *deck) change(play bool, edit func()) {
	d.orders.Lock()
	defer d.orders.Unlock()
	if d.halt != nil {
		d.halt()
	}
	edit()
	if d.show(play, nil); !play || len(d.queue) == 0 {
		return
	}
	ctx, release := d.speaker.UntilHushed(context.Background())
	var (
		playing sync.WaitGroup
		halted  atomic.Bool
	)
	playing.Go(func() {
		defer release()
		if fault := d.run(ctx); !halted.Load() { // the order that did will tell what follows
			d.show(false, fault)
		}
	})
	d.halt = func() {
		halted.Store(true)
		release()
		playing.Wait()
	}
}

// run plays until the queue or ctx ends, and gives the last fault.
func (d *deck) run(ctx context.Context) (fault error) {
	for ; len(d.queue) > 0; d.advance() {
		d.show(true, fault)
		err := d.playOne(ctx)
		if _, passing := errors.AsType[outageError](err); ctx.Err() != nil {
			return nil
		} else if passing {
			return err
		}
		fault = cmp.Or(err, fault)
	}
	return fault
}

// outageError is a fault that may pass: of the network or the speaker, and not of the item.
type outageError struct{ error }

// playOne rides out a station that drops and a speaker that is unplugged.
func (d *deck) playOne(ctx context.Context) error {
	var retry backoff
	for {
		heard, err := d.playOnce(ctx)
		if heard > steady {
			retry = backoff{}
		}
		if _, passing := errors.AsType[outageError](err); !passing || ctx.Err() != nil {
			return err
		}
		if d.show(true, err); !retry.wait(ctx) {
			return err
		}
	}
}

func (d *deck) playOnce(ctx context.Context) (heard time.Duration, err error) {
	it := d.queue[0]
	if d.track == nil {
		if d.track, err = d.web.open(ctx, it); err != nil && it.url != "" {
			return 0, outageError{err}
		} else if err != nil {
			return 0, err
		}
		d.show(true, nil)
	}
	heard, broken, err := d.track.play(ctx, d.speaker)
	switch {
	case d.track.live:
		d.eject()
		return heard, outageError{fmt.Errorf("%s broke off (%w): check the network", it.title, cmp.Or(err, errors.New("its server hung up")))}
	case broken:
		return heard, fmt.Errorf("%s ended early: %w", it.title, err)
	case err != nil:
		return heard, outageError{err}
	}
	return heard, nil
}

func (d *deck) advance() {
	d.eject()
	d.queue = d.queue[min(1, len(d.queue)):]
}

func (d *deck) eject() {
	if d.track != nil {
		d.track.close()
	}
	d.track = nil
}

// show leaves a player that was never used out of the health list.
func (d *deck) show(playing bool, fault error) {
	var now status
	if len(d.queue) > 0 {
		now = status{d.queue[0].title, playing}
	}
	if d.status.Load() == nil && now.title == "" {
		return
	}
	if d.status.Store(&now); fault != nil {
		d.host.Report(name, agent.Failed, fault.Error())
	} else {
		d.host.Report(name, agent.OK, now.String())
	}
}
