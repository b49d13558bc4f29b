package player

import (
	"context"
	"encoding/binary"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	"go.uber.org/goleak"

	"example.com/peep/agent"
	"example.com/peep/agent/reflex"
	"example.com/peep/agent/slash"
	"example.com/peep/audio"
	"example.com/peep/internal/aloud"
	"example.com/peep/internal/rig"
	"example.com/peep/internal/rig/agenttest"
)

const rate = 16000

func TestMain(m *testing.M) {
	rig.Isolate()
	goleak.VerifyTestMain(m, goleak.IgnoreAnyFunction("os/signal.loop"))
}

// room is a player with reflexes, and a real mixer whose speaker runs at ten times real time.
type room struct {
	aloud.Service
	t      *testing.T
	host   *agent.Host
	mixer  *audio.Mixer
	health rig.Output
	unplug func()

	mu      sync.Mutex
	changed sync.Cond
	heard   []int16 // without the silence
	hush    func()
}

func newRoom(t *testing.T, stations ...station) *room {
	t.Parallel()
	r, p := &room{t: t, mixer: audio.NewMixer()}, New().(*plugin)
	r.changed.L, p.config.Stations = &r.mu, stations
	r.plugIn()
	r.host = agenttest.Host(t, slash.New(), reflex.New(), r, p)
	t.Cleanup(func() { rig.Check(t, p.Close()) })
	events := r.host.Subscribe(t.Context())
	go func() {
		for e := range events {
			if h, ok := e.(agent.Health); ok {
				fmt.Fprintln(&r.health, h.Condition, h.Detail)
			}
		}
	}()
	return r
}

func (r *room) plugIn() {
	ctx, stop := context.WithCancel(r.t.Context())
	var running sync.WaitGroup
	running.Go(func() { rig.Equal(r.t, r.mixer.Run(ctx, r), nil) })
	<-r.mixer.Ready()
	r.unplug = func() { stop(); running.Wait() }
	r.t.Cleanup(r.unplug)
}

func (*room) Name() string         { return "room" }
func (*room) HasSpeaker() bool     { return true }
func (*room) Close() error         { return nil }
func (*room) Format() audio.Format { return audio.Format{Rate: rate, Channels: 1} }

func (r *room) Setup(host *agent.Host) error {
	agent.Provide[aloud.Service](host, r)
	return nil
}

func (*room) RunModel(_ context.Context, t *agent.Turn) error {
	t.Say("The model got it.")
	return nil
}

func (r *room) UntilHushed(ctx context.Context) (context.Context, func()) {
	ctx, r.hush = context.WithCancel(ctx)
	return ctx, r.hush
}

func (r *room) Play(ctx context.Context, src audio.Source) (time.Duration, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	context.AfterFunc(ctx, func() { src.Close() })
	played, err := r.mixer.Background(ctx, src)
	return played.Length, err
}

func (r *room) Write(p []byte) (int, error) {
	time.Sleep(2 * time.Millisecond) // the device's pace
	period := make([]int16, len(p)/2)
	_, err := binary.Decode(p, binary.LittleEndian, period)
	r.mu.Lock()
	defer r.mu.Unlock()
	r.heard = append(r.heard, slices.DeleteFunc(period, func(v int16) bool { return v == 0 })...)
	r.changed.Broadcast()
	return len(p), err
}

func (r *room) await(wanted func(heard []int16) bool) []int16 {
	r.mu.Lock()
	defer r.mu.Unlock()
	for !wanted(r.heard) {
		r.changed.Wait()
	}
	return slices.Clone(r.heard)
}

func (r *room) awaitSample(v int16) []int16 {
	return r.await(func(heard []int16) bool { return slices.Contains(heard, v) })
}

func (r *room) try(level agent.Level, text string) (string, error) {
	return r.host.Ask(r.t.Context(), agenttest.From("ann", level, text))
}

// talk takes pairs of a text and its reply.
func (r *room) talk(pairs ...string) {
	r.t.Helper()
	for pair := range slices.Chunk(pairs, 2) {
		got, err := r.try(agent.Household, pair[0])
		rig.Check(r.t, err)
		rig.Equal(r.t, got, pair[1])
	}
}

func (r *room) file(name string, data []byte) string {
	path := filepath.Join(r.host.Device.Home, "music", name)
	rig.Check(r.t, os.MkdirAll(filepath.Dir(path), 0o700))
	rig.Check(r.t, os.WriteFile(path, data, 0o600))
	return path
}

// level is a WAV of one value, by which it is known.
func level(v int16, length time.Duration) []byte {
	return audio.EncodeWAV(slices.Repeat([]int16{v}, int(length*rate/time.Second)), rate)
}

// stairs is a WAV of 20 s that climbs by one each millisecond, so a sample tells its place.
func stairs() []byte {
	samples := make([]int16, 20*rate)
	for i := range samples {
		samples[i] = int16(1 + i/(rate/1000))
	}
	return audio.EncodeWAV(samples, rate)
}

// checkStairs allows for the fade at each pause, of one period.
func checkStairs(t *testing.T, heard []int16, pauses int) {
	t.Helper()
	steps := len(slices.Compact(slices.Sorted(slices.Values(heard))))
	if extra := len(heard) - 20*rate; steps != 20000 || extra < 0 || extra > pauses*rate/50 {
		t.Errorf("%d of 20000 steps were heard, and %d samples too many", steps, extra)
	}
}

func serve(t *testing.T, handle http.HandlerFunc) string {
	server := httptest.NewServer(handle)
	t.Cleanup(server.Close)
	return server.URL
}
