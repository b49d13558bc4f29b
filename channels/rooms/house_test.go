package rooms

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"go.uber.org/goleak"

	"example.com/peep/agent"
	"example.com/peep/agent/notify"
	"example.com/peep/agent/slash"
	"example.com/peep/channels"
	"example.com/peep/channels/internal/link"
	"example.com/peep/channels/mqtt"
	"example.com/peep/internal/aloud"
	"example.com/peep/internal/fanout"
	"example.com/peep/internal/rig"
	"example.com/peep/internal/rig/agenttest"
	"example.com/peep/internal/rig/mqtttest"
)

func TestMain(m *testing.M) {
	rig.Isolate()
	// paho's calls take half a minute to give up on a lost connection, and cannot be cancelled.
	goleak.VerifyTestMain(m, goleak.IgnoreAnyFunction("os/signal.loop"), goleak.IgnoreTopFunction("github.com/eclipse/paho%2emqtt%2egolang.(*client).Publish"))
}

const (
	nabu = "Okay Nabu"
	wait = 50 * time.Millisecond
)

// house is boards on a real Mosquitto. Their clocks disagree, and move only when
// the test says, so whatever returns has not waited.
type house struct {
	t      testing.TB
	broker *mqtttest.Broker
	boards []*board
	passed atomic.Int64
}

func newHouse(t *testing.T) *house {
	t.Parallel()
	return &house{t: t, broker: mqtttest.Start(t)}
}

func (h *house) pass(d time.Duration) { h.passed.Add(int64(d)) }

// board is a peep with the real mqtt, rooms and notify, and a voice that the test plays.
type board struct {
	*plugin
	aloud.Service
	channels.Voice
	t       testing.TB
	addr    string
	phrase  string
	more    []agent.Plugin
	speaker func() error // what becomes of an announcement
	spoken  rig.Output
	news    chan struct{}
	stop    func()
}

// add starts a board in a room, named as that in lower case, and returns once all have met.
func (h *house) add(room string, changes ...func(*board)) *board {
	b := h.start(room, changes...)
	h.meet()
	return b
}

func (h *house) start(room string, changes ...func(*board)) *board {
	b := &board{plugin: New().(*plugin), t: h.t, addr: h.broker.Addr, phrase: nabu, speaker: func() error { return nil }, news: make(chan struct{}, 1)}
	epoch := agenttest.Noon().AddDate(len(h.boards), 0, 0)
	b.now = func() time.Time { return epoch.Add(time.Duration(h.passed.Load())) }
	b.config.Wait, b.receipts = wait, patience{wait, 2 * wait}
	for _, change := range changes {
		change(b)
	}
	device := agenttest.Device(h.t)
	device.Name, device.Room = strings.ReplaceAll(strings.ToLower(room), " ", "_"), room
	kernel := agenttest.Start(h.t, agent.Options{
		Device: device, Store: agenttest.Tape(h.t), Now: agenttest.Noon,
		Plugins: append(b.more, slash.New(), notify.New(), setUp(b.lendVoice), configured(h.t, mqtt.New(), `{"url": %q}`, b.addr), b.plugin),
	})
	if seat, _ := agent.Lookup[link.Seat](b.host); b.config.Enabled {
		seat(b)
	}
	b.stop = run(h.t, channelsOf(h.t, kernel))
	h.boards = append(h.boards, b)
	return b
}

func (h *house) meet() {
	for _, b := range h.boards {
		b.until(func() bool {
			for _, other := range h.boards {
				if n := b.neighbours[other.me]; other != b && (n == nil || !n.online || !n.Speaks || n.Hears == nil) {
					return false
				}
			}
			return b.send != nil
		})
	}
}

func configured(t testing.TB, p agent.Plugin, format string, args ...any) agent.Plugin {
	rig.Check(t, json.Unmarshal(fmt.Appendf(nil, format, args...), p.(agent.Configurable).Config()))
	return p
}

func channelsOf(t testing.TB, kernel *agent.Kernel) []agent.Channel {
	all, err := kernel.Channels()
	rig.Check(t, err)
	return all
}

func run(t testing.TB, all []agent.Channel) (stop func()) {
	ctx, cancel := context.WithCancel(t.Context())
	var running sync.WaitGroup
	for _, c := range all {
		running.Go(func() { rig.Equal(t, c.Run(ctx), nil) })
	}
	t.Cleanup(running.Wait)
	return func() { cancel(); running.Wait() }
}

// setUp is a plugin that has only that hook.
type setUp func(*agent.Host)

func (setUp) Name() string                   { return "test" }
func (f setUp) Setup(host *agent.Host) error { f(host); return nil }

func (b *board) lendVoice(host *agent.Host) {
	agent.Provide[aloud.Service](host, b)
	agent.Provide[channels.Voice](host, b)
	agent.Provide[aloud.Words](host, func() map[string]string { return map[string]string{"model": b.phrase} })
	host.Report("mic", agent.OK, "")
	host.Report("speaker", agent.OK, "")
}

func (*board) Arbitrate(aloud.Arbiter) {}

func (b *board) Announce(_ context.Context, text string) error {
	fmt.Fprintln(&b.spoken, text)
	return b.speaker()
}

func (b *board) Connected(send link.Send) {
	b.plugin.Connected(send)
	fanout.Nudge(b.news)
}

func (b *board) Receive(topic string, payload []byte, retained bool) {
	b.plugin.Receive(topic, payload, retained)
	fanout.Nudge(b.news)
}

// until waits for the broker to bring about a state, which is read under the lock.
func (b *board) until(reached func() bool) {
	b.t.Helper()
	b.mu.Lock()
	defer b.mu.Unlock()
	ctx, cancel := context.WithTimeout(b.t.Context(), time.Minute)
	defer cancel()
	for !reached() {
		if b.await(ctx, b.news, time.Hour); ctx.Err() != nil {
			b.t.Fatalf("%s waits in vain", b.me)
		}
	}
}

// hear gives the wake word at a level, and in time whether the board answers.
func (b *board) hear(level float64) <-chan bool {
	answers := make(chan bool, 1)
	go func() {
		answers <- b.arbitrate(b.t.Context(), aloud.Wake{Word: "model", Phrase: b.phrase, Level: level})
	}()
	return answers
}

// knowsOf waits for so many claims, and for the echo of its own.
func (b *board) knowsOf(claims int) {
	b.t.Helper()
	b.until(func() bool {
		r := b.rounds[wordOf(b.phrase)]
		return r != nil && len(r.levels) == claims && r.winner == "" && b.unechoed.IsZero()
	})
}

func (b *board) ask(text string) string {
	return agenttest.Ask(b.t, b.host, agent.Message{Channel: "voice", Peer: "room", Level: agent.Household, Text: text})
}

func (b *board) message(to, text string) string {
	return b.ask(fmt.Sprintf("/message to=%q text=%q", to, text))
}

func all(answers ...<-chan bool) (answered []bool) {
	for _, a := range answers {
		answered = append(answered, <-a)
	}
	return answered
}
