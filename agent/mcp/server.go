package mcp

import (
	"context"
	"errors"
	"strings"
	"sync"
	"sync/atomic"
	"time"
	"unicode"

	"example.com/peep/agent"
	"example.com/peep/internal/brief"
	"example.com/peep/internal/contain"
	"example.com/peep/internal/pause"
)

const (
	patience = 10 * time.Second       // of a turn, with a server that is starting
	settle   = 500 * time.Millisecond // for a burst of changes to end
)

type server struct {
	entry
	part    string // in the health list
	host    *agent.Host
	config  *config
	secrets *strings.Replacer
	offer   atomic.Pointer[offer] // nil while it is down

	mu         sync.Mutex
	run        *run // the latest
	supervised bool
}

// offer is a connection, and the tools that it last listed.
type offer struct {
	client   *client
	tools    []agent.Tool
	replaced chan struct{}
}

// run is a server's life from a start to a failure.
type run struct {
	ready  <-chan struct{} // closed when turns need wait no longer
	ended  chan struct{}
	cancel context.CancelFunc
	err    error // set before it has ended
}

// channel leaves the restarts to the supervisor.
func (s *server) channel() agent.Channel {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.supervised = true
	return agent.Channel{Name: s.part, Run: func(ctx context.Context) error {
		s.mu.Lock()
		r := s.start()
		s.mu.Unlock()
		defer context.AfterFunc(ctx, r.cancel)()
		<-r.ended
		return r.err
	}}
}

// wake starts the server for a turn, if there is no supervisor to do it.
func (s *server) wake() (ready <-chan struct{}) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.run == nil || !s.supervised {
		s.start()
	}
	return s.run.ready
}

func (s *server) stop() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.run != nil {
		s.run.cancel()
		<-s.run.ended
	}
}

// start begins a run unless one is under way. The caller holds mu.
func (s *server) start() *run {
	wait := patience
	if s.run == nil {
		s.host.Report(s.part, agent.Off, "starting")
	} else {
		select {
		case <-s.run.ended:
		default:
			return s.run
		}
		if s.supervised {
			wait = 0 // one that keeps failing must not slow the talk
		}
	}
	ctx, cancel := context.WithCancel(context.Background())
	starting, ready := context.WithTimeout(ctx, wait)
	r := &run{ready: starting.Done(), ended: make(chan struct{}), cancel: cancel}
	s.run = r
	go func() {
		defer cancel()
		defer close(r.ended)
		err := contain.Call(s.part, func() error { return s.serve(ctx, ready) })
		s.publish(nil)
		if ctx.Err() != nil {
			return
		}
		r.err = errors.New(s.tidy(err.Error()))
		s.host.Report(s.part, agent.Failed, r.err.Error())
	}()
	return r
}

// serve offers the tools until the server fails. A session that has expired is no failure.
func (s *server) serve(ctx context.Context, ready func()) error {
	for {
		worked := false
		err := s.attend(ctx, func() { worked = true; ready() })
		if !worked || !errors.Is(err, errExpired) {
			return err
		}
	}
}

// attend keeps the tools up to date for as long as one connection lasts.
func (s *server) attend(ctx context.Context, listed func()) error {
	c, err := s.connect(ctx)
	if err != nil {
		return err
	}
	defer c.close()
	for {
		found, err := c.list(s.wanted)
		if err != nil {
			return err
		}
		tools, detail := s.adopt(found)
		s.publish(&offer{c, tools, make(chan struct{})})
		s.host.Report(s.part, agent.OK, detail)
		listed()
		select {
		case <-c.stale:
			pause.For(c.life, settle)
		case <-c.life.Done():
			return context.Cause(c.life)
		}
	}
}

func (s *server) connect(ctx context.Context) (_ *client, err error) {
	c := newClient(ctx, s.config.Timeout, s.host.Device.Version)
	if s.URL != "" {
		c.transport = &endpoint{url: s.URL, header: s.header(), hear: c.hear}
	} else if c.transport, err = startChild(s.entry, s.host.Device.Home, c.hear, c.end); err != nil {
		c.end(err)
		return nil, err
	}
	if err := c.open(); err != nil {
		c.close()
		return nil, err
	}
	return c, nil
}

func (s *server) publish(o *offer) {
	if old := s.offer.Swap(o); old != nil {
		close(old.replaced)
	}
}

// client waits for a connection other than the one that has expired.
func (s *server) client(ctx context.Context, expired *client) (*client, error) {
	for o := s.offer.Load(); o != nil; o = s.offer.Load() {
		if o.client != expired {
			return o.client, nil
		}
		select {
		case <-o.replaced:
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
	}
	return nil, errors.New("not run: the server is down, and `/mcp` says why")
}

// tidy makes a line that quotes the server fit for the log, the health list and the tape.
// It is clipped after the hiding, which would miss half a secret.
func (s *server) tidy(text string) string { return brief.Clip(oneLine(s.secrets.Replace(text)), 600) }

// oneLine makes a server's words fit for a terminal.
func oneLine(text string) string {
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }), " ")
}
