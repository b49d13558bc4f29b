package home

import (
	"cmp"
	"context"
	"sync"
	"sync/atomic"
	"time"

	"example.com/peep/agent"
	"example.com/peep/channels/home/internal/bus"
	"example.com/peep/internal/contain"
	"example.com/peep/internal/home"
	"example.com/peep/internal/pause"
)

const (
	firstPause   = 250 * time.Millisecond
	longestPause = 8 * time.Second
	turnWaits    = 3 * time.Second // for the house, just after a start
	answerWaits  = time.Second     // and then for its state, where there is no `peep run`
)

// source is somewhere that devices come from.
type source struct {
	name    string   // in the health list
	bridges []string // the Source of its devices
	// serve runs one connection, and tells how far that has come.
	serve   func(context.Context, bus.Stages) error
	explain func(error) string
	greet   func(context.Context) // if set, `peep run` calls it once
	vital   bool                  // its faults are told in the health list; the broker's are there already

	settled, answered chan struct{} // closed also if the first try fails
}

// sources run from when the house is first needed. Under `peep run` that may be before its channel starts.
type sources struct {
	once    sync.Once
	list    []*source
	began   time.Time
	lasting atomic.Bool // they run under `peep run`
	stop    context.CancelFunc
	running sync.WaitGroup
}

func (p *plugin) Channels() ([]agent.Channel, error) {
	if !p.hasSources() {
		return nil, nil
	}
	return []agent.Channel{{Name: name, Run: func(ctx context.Context) error {
		p.lasting.Store(true)
		p.start()
		for _, s := range p.list {
			if s.greet != nil {
				s.greet(ctx)
			}
		}
		<-ctx.Done()
		return nil
	}}}, nil
}

// LoadState lets the first turn find the devices there.
func (p *plugin) LoadState(ctx context.Context, t *agent.Turn) error {
	if t.Message.Level >= agent.Household {
		p.await(ctx, turnWaits)
	}
	return nil
}

func (p *plugin) Close() error {
	p.once.Do(func() {}) // waits for a start that is under way, and bars a later one
	if p.stop != nil {
		p.stop()
		p.running.Wait()
	}
	return nil
}

func (p *plugin) broker() (_ home.Broker, demo, ok bool) {
	if broker, ok := agent.Lookup[home.Broker](p.host); ok {
		return broker, false, true
	}
	dial, ok := agent.Lookup[home.Demo](p.host)
	return home.Broker{Dial: dial}, ok, ok
}

func (p *plugin) hasSources() bool {
	_, _, ok := p.broker()
	return (ok || p.config.Assistant.URL != "" || p.config.Devices != nil) && !p.config.off()
}

func (p *plugin) start() {
	p.once.Do(func() {
		if !p.hasSources() {
			return
		}
		p.began = time.Now()
		broker, demo, ok := p.broker()
		if ok && (!demo || p.config.Assistant.URL == "") {
			p.list = append(p.list, p.mqttSource(broker, demo))
		}
		if p.config.Devices != nil && (demo || !ok) {
			p.house.Complain("config", home.Problem{Source: "config", What: "home.devices", Why: "they need the house's broker: set mqtt.url"})
		}
		if p.config.Assistant.URL != "" {
			p.list = append(p.list, p.serverSource())
		}
		var ctx context.Context
		ctx, p.stop = context.WithCancel(context.Background())
		for _, s := range p.list {
			p.house.SetHeard(false, s.bridges...)
			s.settled, s.answered = make(chan struct{}), make(chan struct{})
			p.running.Go(func() { p.keep(ctx, s) })
		}
	})
}

// await gives the sources until some time after their start to bring their devices, and reports whether all have.
func (p *plugin) await(ctx context.Context, limit time.Duration) (ready bool) {
	p.start()
	if p.list == nil {
		return true
	}
	ctx, cancel := context.WithDeadline(ctx, p.began.Add(limit))
	defer cancel()
	for _, s := range p.list {
		if !closed(ctx, s.settled) {
			return false
		}
	}
	if p.lasting.Load() {
		return true
	}
	ctx, cancel = context.WithTimeout(ctx, answerWaits)
	defer cancel()
	for _, s := range p.list {
		closed(ctx, s.answered)
	}
	return true
}

// closed waits for c until ctx ends. One that is closed counts even after that.
func closed(ctx context.Context, c <-chan struct{}) bool {
	select {
	case <-c:
	case <-ctx.Done():
	}
	select {
	case <-c:
		return true
	default:
		return false
	}
}

// keep connects, again and again, until ctx ends. Meanwhile the devices stay, and a command says why it cannot go out.
func (p *plugin) keep(ctx context.Context, s *source) {
	settled, answered := sync.OnceFunc(func() { close(s.settled) }), sync.OnceFunc(func() { close(s.answered) })
	tell := func(condition agent.Condition, fault string) {
		p.house.Complain(s.name, home.Problem{Source: s.name, What: "the connection", Why: fault})
		p.house.SetHeard(fault == "", s.bridges...)
		if s.vital {
			p.host.Report(s.name, condition, cmp.Or(fault, "connected"))
		}
		settled()
	}
	stages := bus.Stages{Answered: answered, Settled: func() { tell(agent.OK, "") }}
	serve := func() error { return s.serve(ctx, stages) }
	pause.Reconnect(ctx, firstPause, longestPause, func() error { return contain.Call(s.name, serve) }, func(err error) {
		tell(agent.Failed, s.explain(err))
		answered()
	})
}
