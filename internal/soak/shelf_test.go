//go:build soak && linux

package soak

import (
	"context"
	"maps"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"example.com/peep/agent"
	"example.com/peep/cmd/standard"
	"example.com/peep/internal/clockstep"
	"example.com/peep/internal/config"
	"example.com/peep/internal/pulse"
	"example.com/peep/internal/remote"
	"example.com/peep/internal/rig"
	"example.com/peep/internal/rig/agenttest"
	"example.com/peep/internal/rig/modeltest"
	"example.com/peep/internal/zone"
	"example.com/peep/tape"
)

// A shelf is the standard plugins that think, with their defaults and a real
// tape, in a synctest bubble. It is also their clock, and the channel that hears them.
type shelf struct {
	t       *testing.T
	home    string
	host    *agent.Host
	zone    *time.Location
	booted  time.Time
	offset  atomic.Int64 // of the wall clock from the bubble's
	stepped chan struct{}

	mu      sync.Mutex
	unasked map[string]int // turns, by the plugin that began them
	notices map[string]int // by their text
}

func newShelf(t *testing.T, model func(modeltest.Request) modeltest.Reply) *shelf {
	paris, err := zone.Load("Europe/Paris")
	rig.Check(t, err)
	time.Sleep(time.Until(time.Date(2030, 1, 1, 0, 0, 0, 0, paris)))
	s := &shelf{
		t: t, home: t.TempDir(), zone: paris, booted: time.Now(), stepped: make(chan struct{}),
		unasked: map[string]int{}, notices: map[string]int{},
	}
	serveInBubble(t, modeltest.Answering(t, model))
	write(t, s.home, "peep.yaml", "model: {url: 'http://127.0.0.1:1/v1', name: x}\n")
	write(t, s.home, "HEARTBEAT.md", "- If a window is open, tell me.\n")

	plugins := slices.Insert(slices.DeleteFunc(standard.Plugins(), func(p agent.Plugin) bool {
		return !strings.HasPrefix(reflect.Indirect(reflect.ValueOf(p)).Type().PkgPath(), "example.com/peep/agent/")
	}), 0, agent.Plugin(s))
	sections, err := config.Sections(&struct{}{}, plugins)
	rig.Check(t, err)
	rig.Check(t, config.Load(filepath.Join(s.home, "peep.yaml"), &struct{}{}, sections))

	file, err := tape.Keep(s.tape(), tape.Care{
		Settle: 10 * time.Minute, Pulse: new(pulse.Pulse),
		Mended: func(how string) { t.Error("the tape had to be mended:", how) },
		Report: func(fault error) { t.Error("the tape reports:", fault) },
	})
	rig.Check(t, err)
	t.Cleanup(func() {
		_, err := file.Check()
		rig.Check(t, err)
		rig.Check(t, file.Close())
	})
	device := agenttest.Device(t)
	device.Home, device.Zone = s.home, paris
	kernel := agenttest.Start(t, agent.Options{Device: device, Plugins: plugins, Store: stamped{file, s}, Now: s.now})
	channels, err := kernel.Channels()
	rig.Check(t, err)

	var running sync.WaitGroup
	t.Cleanup(running.Wait)
	running.Go(func() { file.Tend(t.Context()) })
	for _, c := range channels {
		running.Go(func() {
			if err := c.Run(t.Context()); err != nil && t.Context().Err() == nil {
				t.Errorf("%s failed: %v", c.Name, err)
			}
		})
	}
	return s
}

func (s *shelf) tape() string { return filepath.Join(s.home, "tape.db") }
func (s *shelf) now() time.Time {
	return time.Now().Add(time.Duration(s.offset.Load())).In(s.zone)
}

// step sets the wall clock so many years ahead.
func (s *shelf) step(years int) {
	s.offset.Add(int64(s.now().AddDate(years, 0, 0).Sub(s.now())))
	s.stepped <- struct{}{}
	synctest.Wait()
}

func (*shelf) Name() string                      { return "shelf" }
func (s *shelf) Uptime() (string, time.Duration) { return "only", time.Since(s.booted) }

func (s *shelf) Watch(ctx context.Context, stepped func()) error {
	for {
		select {
		case <-s.stepped:
			stepped()
		case <-ctx.Done():
			return nil
		}
	}
}

func (s *shelf) Setup(host *agent.Host) error {
	s.host = host
	agent.Provide[clockstep.Clock](host, s)
	return nil
}

func (s *shelf) Dispatch(_ context.Context, t *agent.Turn) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if t.Err != nil {
		s.t.Errorf("%s: %q failed: %v", s.now(), t.Message.Text, t.Err)
	}
	if plugin, _, _ := strings.Cut(t.Message.Origin, "/"); t.Message.Background {
		s.unasked[plugin]++
		if plugin == "schedule" {
			s.notices[t.Reply]++
		}
	}
	return nil
}

// turns counts those that a plugin has begun.
func (s *shelf) turns(plugin string) int {
	synctest.Wait()
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.unasked[plugin]
}

// rung counts what the schedule has said since the last call.
func (s *shelf) rung() map[string]int {
	synctest.Wait()
	s.mu.Lock()
	defer s.mu.Unlock()
	defer clear(s.notices)
	return maps.Clone(s.notices)
}

// ask talks in the room, or for any other peer from a phone.
func (s *shelf) ask(peer, text string) string {
	s.t.Helper()
	msg := agent.Message{Channel: "phone", Peer: peer, Level: agent.Owner, Text: text}
	if peer == "room" {
		msg.Channel, msg.Level, msg.Spoken = "voice", agent.Household, true
	}
	reply, err := s.host.Ask(s.t.Context(), msg)
	rig.Check(s.t, err)
	return reply
}

func (s *shelf) wantHealthy() {
	s.t.Helper()
	for _, part := range s.host.Status().Health {
		if part.Condition == agent.Failed {
			s.t.Fatalf("%s: %+v", s.now(), part)
		}
	}
}

// stamped gives the file the bubble's time, from which snapshots are due.
type stamped struct {
	*tape.File
	shelf *shelf
}

func (s stamped) Commit(b tape.Batch) error {
	defer func() { _ = os.Chtimes(s.shelf.tape(), time.Time{}, time.Now()) }() // at worst, one snapshot more
	return s.File.Commit(b)
}

// serveInBubble leads peep's requests to a handler through pipes, since a socket would stop the clock.
func serveInBubble(t *testing.T, chat http.Handler) {
	mux, conns := http.NewServeMux(), make(pipes)
	mux.Handle("POST /v1/chat/completions", chat)
	server := &http.Server{Handler: mux}
	go func() { _ = server.Serve(conns) }() // until it is closed
	usual := remote.HTTP.Transport
	remote.HTTP.Transport = &http.Transport{DialContext: conns.dial}
	t.Cleanup(func() { server.Close(); remote.HTTP.Transport = usual })
}

type pipes chan net.Conn

func (p pipes) Addr() net.Addr { return &net.UnixAddr{} }
func (p pipes) Close() error   { close(p); return nil }

func (p pipes) Accept() (net.Conn, error) {
	if conn, open := <-p; open {
		return conn, nil
	}
	return nil, net.ErrClosed
}

func (p pipes) dial(context.Context, string, string) (net.Conn, error) {
	near, far := net.Pipe()
	p <- far
	return near, nil
}
