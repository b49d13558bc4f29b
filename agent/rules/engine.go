package rules

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"example.com/peep/agent"
	"example.com/peep/agent/rules/internal/rule"
	"example.com/peep/channels"
	"example.com/peep/internal/clockstep"
	"example.com/peep/internal/home"
)

const (
	backlog = 1024             // changes
	grace   = 15 * time.Minute // for which a time that was missed still fires
	// A last firing further ahead than this was by a wrong clock. After a shorter step back, nothing repeats.
	mostStep = 48 * time.Hour
)

// engine matches what happens against the triggers. One goroutine owns it.
type engine struct {
	*plugin
	ctx     context.Context
	work    sync.WaitGroup
	runners map[*entry]*runner
	watches map[string][]*watch // by the id of a device or an input
	version uint64              // of the house, as the watches know it
	held    chan *hold
}

// watch is a trigger that looks at a device or an input.
type watch struct {
	*runner
	rule.Trigger
	hold *hold
}

// hold is a state that must last before it fires its watch.
type hold struct {
	watch *watch
	chain chain
	timer *time.Timer
}

func (p *plugin) run(ctx context.Context) error {
	ctx, stop := context.WithCancel(ctx)
	g := &engine{plugin: p, ctx: ctx, held: make(chan *hold)}
	defer g.work.Wait()
	defer stop()
	changes, events := p.house.Subscribe(ctx, backlog), p.host.Subscribe(ctx)
	var watchClock sync.Once
	var due <-chan time.Time
	look := func() {
		due = g.look()
		if len(g.runners) > 0 {
			watchClock.Do(func() {
				g.work.Go(func() { _ = p.watchClock(ctx, p.wake) }) // the schedule reports the same fault
			})
		}
	}
	for look(); ctx.Err() == nil; {
		select {
		case c := <-changes:
			g.change(c)
		case e := <-events:
			if signal, ok := e.(channels.Signal); ok {
				g.signal(signal)
			}
		case h := <-g.held:
			g.expire(h)
		case <-due:
			look()
		case <-p.changed:
			look()
		}
	}
	return nil
}

// look brings the runners in line with the rules, fires the times that are due, and returns a signal for the next.
func (g *engine) look() (due <-chan time.Time) {
	runners := map[*entry]*runner{}
	for _, e := range g.entries() {
		if r := g.runners[e]; r != nil {
			runners[e] = r
		} else if e.active() {
			runners[e] = g.start(e)
		}
	}
	for e, r := range g.runners {
		if runners[e] == nil {
			r.stop()
		}
	}
	g.runners, g.watches = runners, nil

	now := g.host.Now().Round(0) // without Go's monotonic reading, which would hide a step
	var next time.Time
	var held bool
	for _, r := range runners {
		for _, t := range r.rule.When {
			if t.At == nil {
				continue
			}
			if clockstep.Unset(now) && !t.At.Interval() {
				held = true
			} else if at, ok := g.time(r, t, now); ok && (next.IsZero() || at.Before(next)) {
				next = at
			}
		}
	}
	g.report(held)
	if next.IsZero() {
		return nil
	}
	return time.After(next.Sub(now))
}

// time fires a trigger if it is due, and says when it next will be.
func (g *engine) time(r *runner, t rule.Trigger, now time.Time) (next time.Time, ok bool) {
	from, ahead := now.Add(-grace), now.Add(mostStep)
	if t.At.Interval() {
		ahead = now
	}
	for _, past := range []time.Time{r.Since, r.timed} {
		if past.After(from) && !past.After(ahead) {
			from = past.In(now.Location())
		}
	}
	if next, ok = t.At.Next(from, g.host.Device.Location); !ok || next.After(now) {
		return next, ok
	}
	r.timed = now
	g.fire(r, firing{trigger: t, timed: now})
	return t.At.Next(now, g.host.Device.Location)
}

// watching gives the triggers that look at an id. A device that is found twice may go by its twin's.
func (g *engine) watching(id string) []*watch {
	if version := g.house.Version(); g.watches == nil || version != g.version {
		g.watches, g.version = map[string][]*watch{}, version
		for _, e := range g.entries() {
			if r := g.runners[e]; r != nil {
				for _, w := range r.watches {
					id := r.IDs[w.Device]
					if d := g.house.Device(id); d != nil {
						id = d.ID
					}
					g.watches[id] = append(g.watches[id], w)
				}
			}
		}
	}
	return g.watches[id]
}

func (g *engine) signal(s channels.Signal) {
	if slices.Contains(g.world().Inputs, s) {
		for _, w := range g.watching(rule.InputPrefix + s.Name) {
			g.fire(w.runner, firing{trigger: w.Trigger, byHand: s.Type != "motion"})
		}
	}
}

func (g *engine) change(c home.Change) {
	if c.Device == nil {
		return
	}
	g.noteMove(c)
	for _, w := range g.watching(c.Device.ID) {
		probe, err := w.Probe(c.Device)
		if err != nil || probe.Name != c.Capability {
			continue
		}
		begins := probe.Begins(c)
		if w.hold != nil && (begins || !probe.Passes(c.New)) { // old news too can end a hold
			w.hold.timer.Stop()
			w.hold = nil
		}
		switch {
		case !begins || c.Origin != home.Live:
		case w.For == 0:
			g.fire(w.runner, firing{trigger: w.Trigger, chain: chainOf(c.Cause), byHand: probe.Type == home.Event})
		default:
			h := &hold{watch: w, chain: chainOf(c.Cause)}
			h.timer = time.AfterFunc(w.For, func() {
				select {
				case g.held <- h:
				case <-g.ctx.Done():
				}
			})
			w.hold = h
		}
	}
}

// expire asks the device again, since the change that would have ended the hold may have been lost.
func (g *engine) expire(h *hold) {
	w := h.watch
	if w.hold != h || g.runners[w.entry] == nil {
		return
	}
	w.hold = nil
	if d := w.rule.Device(g.world(), w.Device); d != nil {
		if probe, err := w.Probe(d); err == nil && probe.Holds(d) {
			g.fire(w.runner, firing{trigger: w.Trigger, chain: h.chain})
		}
	}
}

// fire never waits for the runner: one that is far behind loses the firing.
func (g *engine) fire(r *runner, f firing) {
	if f.timed.IsZero() && !r.allowed() {
		return
	}
	if loop := f.chain.loop(r.id); loop != nil {
		g.work.Go(func() { g.stopLoop(g.ctx, r.entry, loop) })
		return
	}
	select {
	case r.firings <- f:
	default:
	}
}

// report lists in the health what keeps a rule from running at all.
func (g *engine) report(clockUnset bool) {
	var faults []string
	if clockUnset {
		faults = append(faults, "the clock is not set, so rules with a time are held: connect the network, or set the time")
	}
	var stopped, broken int
	for _, e := range g.entries() {
		if e.Stopped != "" {
			stopped++
		} else if e.broken != nil {
			broken++
		}
	}
	// The health is public, and a rule's name is not.
	if stopped > 0 {
		faults = append(faults, fmt.Sprintf("rules that set each other off were paused (%d): `peep rules list` says which", stopped))
	}
	if broken > 0 {
		faults = append(faults, fmt.Sprintf("stored rules cannot be read (%d): `peep rules list` says which", broken))
	}
	if faults != nil {
		g.host.Report(name, agent.Failed, strings.Join(faults, "; "))
	} else {
		g.host.Report(name, agent.OK, "")
	}
}
