package wyoming

import (
	"context"
	"fmt"
	"io"
	"net"
	"sync"
	"testing"

	"go.uber.org/goleak"

	"example.com/peep/agent"
	"example.com/peep/audio"
	"example.com/peep/internal/aloud"
	"example.com/peep/internal/limits"
	"example.com/peep/internal/rig"
	"example.com/peep/internal/rig/agenttest"
	"example.com/peep/internal/wyoming"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// stage is a satellite whose voice plugin the test plays. internal/e2e has the real one.
type stage struct {
	aloud.Service
	t       *testing.T
	plugin  *plugin
	child   bool
	host    *agent.Host
	events  rig.Output
	address string

	arbiter aloud.Arbiter
	handler aloud.Handler
	sounds  chan sound
	rings   chan chan error
}

// A sound is one call of Speak, which returns what it is sent.
type sound struct {
	audio.Source
	text string
	end  chan error
}

func newStage(t *testing.T, changes ...func(*stage)) *stage {
	s := &stage{t: t, plugin: New().(*plugin), sounds: make(chan sound), rings: make(chan chan error)}
	s.plugin.config = config{Allow: []string{"127.0.0.1"}, Listen: "127.0.0.1:0"}
	for _, change := range changes {
		change(s)
	}
	device := agenttest.Device(t)
	device.Room = "Kitchen"
	s.host = agenttest.Start(t, agent.Options{Device: device, Plugins: []agent.Plugin{s, s.plugin}, Store: agenttest.Tape(t), Now: agenttest.Noon}).Host("test")
	var running sync.WaitGroup
	t.Cleanup(running.Wait)
	events := s.host.Subscribe(t.Context())
	running.Go(func() {
		for e := range events {
			fmt.Fprintf(&s.events, "%T %v\n", e, e)
		}
	})
	running.Go(func() { rig.Equal(t, s.plugin.serve(t.Context()), nil) })
	s.events.Await(t, "wyoming off waiting for Home Assistant on port")
	var port int
	_, err := fmt.Sscanf(s.health().Detail, "waiting for Home Assistant on port %d", &port)
	rig.Check(t, err)
	s.address = fmt.Sprint("127.0.0.1:", port)
	return s
}

func (*stage) Name() string { return "voice" }

func (s *stage) Setup(host *agent.Host) error {
	agent.Provide[aloud.Service](host, s)
	agent.Provide[aloud.Words](host, func() map[string]string { return map[string]string{"okay_nabu": "Okay Nabu"} })
	agent.Provide[limits.Service](host, func(channel, _ string) (limits.Sound, bool) { return limits.Sound{}, s.child && channel == "voice" })
	return nil
}

func (s *stage) Arbitrate(a aloud.Arbiter) { s.arbiter = a }
func (s *stage) TakeOver(h aloud.Handler)  { s.handler = h }

func (s *stage) Speak(ctx context.Context, src audio.Source, text string) error {
	defer src.Close()
	end := make(chan error, 1)
	return offer(ctx, s.sounds, sound{src, text, end}, end)
}

func (s *stage) Ring(ctx context.Context) error {
	end := make(chan error, 1)
	return offer(ctx, s.rings, end, end)
}

func offer[T any](ctx context.Context, to chan T, v T, end chan error) error {
	for {
		select {
		case to <- v:
			to = nil
		case err := <-end:
			return err
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

// play reads the next sound to its end.
func (s *stage) play() (text, data string) {
	next := <-s.sounds
	all, err := io.ReadAll(next)
	next.end <- err
	return next.text, string(all)
}

func (s *stage) health() agent.Health { return s.host.Status().Health[0] }

// talk is what follows one wake word.
type talk struct {
	ctx       context.Context
	interrupt func()
	pieces    chan []int16 // nil for "nobody spoke"
	ended     chan struct{}
	end       func()
	result    chan result
}

type result struct {
	taken bool
	err   error
}

func (s *stage) wake(word string) *talk {
	ctx, cancel := context.WithCancelCause(s.t.Context())
	u := &talk{ctx: ctx, interrupt: func() { cancel(aloud.ErrStopped) }, pieces: make(chan []int16), ended: make(chan struct{}), result: make(chan result, 1)}
	u.end = sync.OnceFunc(func() { close(u.ended) })
	go func() {
		taken, err := s.handler(ctx, aloud.Wake{Word: word}, u)
		u.result <- result{taken, err}
	}()
	return u
}

func (u *talk) End() { u.end() }

func (u *talk) Next() ([]int16, error) {
	select {
	case piece := <-u.pieces:
		if piece == nil {
			return nil, aloud.ErrSilence
		}
		return piece, nil
	case <-u.ended:
		return nil, io.EOF
	case <-u.ctx.Done():
		return nil, context.Cause(u.ctx)
	}
}

// peer is Home Assistant's end of a link.
type peer struct {
	net.Conn
	t      *testing.T
	events *wyoming.Reader
}

func (s *stage) dial() *peer {
	conn, err := net.Dial("tcp", s.address)
	rig.Check(s.t, err)
	s.t.Cleanup(func() { conn.Close() })
	return &peer{conn, s.t, wyoming.NewReader(conn)}
}

func (s *stage) connect() *peer {
	p := s.dial()
	p.send("run-satellite", nil)
	p.sync()
	return p
}

// ask takes a turn as far as its first sound.
func (s *stage) ask(p *peer) *talk {
	s.t.Helper()
	u := s.wake("okay_nabu")
	p.expect("detection", "run-pipeline")
	u.pieces <- []int16{1, 2}
	p.expect("audio-start", "audio-chunk")
	return u
}

type data map[string]any

func (p *peer) send(kind string, with any) {
	p.t.Helper()
	rig.Check(p.t, wyoming.Write(p, kind, with, nil))
}

func (p *peer) chunk(samples string) {
	p.t.Helper()
	rig.Check(p.t, wyoming.Write(p, "audio-chunk", wyoming.Mono(22050), []byte(samples)))
}

func (p *peer) speak(samples string) {
	p.t.Helper()
	p.send("audio-start", wyoming.Mono(22050))
	p.chunk(samples)
	p.send("audio-stop", nil)
}

// transcribe ends the utterance from Home Assistant's side.
func (p *peer) transcribe(text string) {
	p.t.Helper()
	p.send("transcript", data{"text": text})
	p.expect("audio-stop")
}

// sync returns once all that was sent has been acted on.
func (p *peer) sync() {
	p.t.Helper()
	p.send("describe", nil)
	p.expect("info")
}

// expect gives the data and payload of the last.
func (p *peer) expect(kinds ...string) (last string) {
	p.t.Helper()
	for _, kind := range kinds {
		e, err := p.events.Read()
		if rig.Check(p.t, err); e.Type != kind {
			p.t.Fatalf("got %s; want %s", e.Type, kind)
		}
		last = string(e.Data) + string(e.Payload)
	}
	return last
}

func (p *peer) expectHangUp() {
	p.t.Helper()
	if e, err := p.events.Read(); err == nil {
		p.t.Fatalf("got %s; want the connection closed", e.Type)
	}
}
