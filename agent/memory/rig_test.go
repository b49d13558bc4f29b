package memory

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"example.com/peep/agent"
	"example.com/peep/agent/handoff"
	"example.com/peep/agent/loop"
	"example.com/peep/agent/prompt"
	"example.com/peep/agent/slash"
	"example.com/peep/internal/rig"
	"example.com/peep/internal/rig/agenttest"
	"example.com/peep/internal/tokens"
	"example.com/peep/tape"
)

func TestMain(m *testing.M) {
	rig.Isolate()
	if _, err := os.Stat("/dev/shm"); err == nil {
		os.Setenv("TMPDIR", "/dev/shm") // thousands of turns would wait half a minute for a disk
	}
	m.Run()
}

// today is how a line ends that was written on the fake clock's first day.
const today = " (noted 2000-01-01)\n"

// house is a peep on a fake clock, and its model.
type house struct {
	t      *testing.T
	device agent.Device
	store  tape.Store
	kernel *agent.Kernel
	order  atomic.Int32 // shows the race detector that a timer's work follows the wait for it

	context int
	replies []agent.Response       // for the next requests of turns; then "Fine."
	side    func() (string, error) // answers a summary or a dream
	last    agent.Request
	sides   []agent.Request
}

func inHouse(t *testing.T, test func(*testing.T, *house)) {
	synctest.Test(t, func(t *testing.T) {
		h := &house{t: t, device: agenttest.Device(t), store: agenttest.Tape(t), context: 8000}
		h.answer("They chatted.")
		h.boot()
		test(t, h)
	})
}

func (h *house) boot() {
	page := agent.Tool{Name: "page", Run: func(context.Context, agent.Call) (string, error) { return "The safe code is 9999.", nil }}
	h.kernel = agenttest.Start(h.t, agent.Options{Device: h.device, Store: h.store, Now: time.Now, Plugins: []agent.Plugin{
		slash.New(), prompt.New(), h, agenttest.Tools{page}, New(), handoff.New(), loop.New(),
	}})
}

// run starts what `peep run` would.
func (h *house) run() {
	channels, err := h.kernel.Channels()
	rig.Check(h.t, err)
	for _, c := range channels {
		go func() {
			if err := c.Run(h.t.Context()); err != nil {
				h.t.Error(err)
			}
		}()
	}
}

func (*house) Name() string { return "house" }

func (h *house) Setup(host *agent.Host) error {
	agent.Provide(host, tokens.Limit(func() int { return h.context }))
	return nil
}

func (h *house) Complete(_ context.Context, req agent.Request, say func(string)) (resp agent.Response, err error) {
	h.order.Add(1)
	if size := tokens.Request(req); size > tokens.Budget(h.context) {
		h.t.Errorf("a request of %d tokens passes the budget", size)
	}
	if req.Purpose != "" {
		h.sides = append(h.sides, req)
		resp.Text, err = h.side()
	} else if h.last, resp.Text = req, "Fine."; len(h.replies) > 0 {
		resp, h.replies = h.replies[0], h.replies[1:]
	}
	say(resp.Text)
	return resp, err
}

func (h *house) answer(text string) { h.side = func() (string, error) { return text, nil } }

func (h *house) reply(text string) { h.replies = append(h.replies, agent.Response{Text: text}) }

func (h *house) call(tool, args string) {
	h.replies = append(h.replies, agent.Response{Calls: []agent.Call{{ID: tool, Name: tool, Args: args}}})
}

func (h *house) send(msg agent.Message) string { return agenttest.Ask(h.t, h.kernel.Host("test"), msg) }

func (h *house) say(text string) string { return h.send(agenttest.From("phone", agent.Owner, text)) }

func (h *house) speak(text string) {
	h.send(agent.Message{Channel: "voice", Peer: "room", Level: agent.Household, Spoken: true, Text: text})
}

// recalled is what the last request was reminded of.
func (h *house) recalled() string {
	_, text, _ := strings.Cut(h.last.Facts, heading)
	return strings.TrimSuffix(text, ")")
}

func (h *house) write(file, text string) {
	rig.Check(h.t, os.WriteFile(filepath.Join(h.device.Home, file), []byte(text), 0o600))
}

func (h *house) read(file string) string {
	text, _ := os.ReadFile(filepath.Join(h.device.Home, file)) // none is as good as empty
	return string(text)
}

func (h *house) pass(d time.Duration) {
	h.order.Add(1)
	time.Sleep(d)
	synctest.Wait()
}

func has(t *testing.T, text, part string, want bool) {
	t.Helper()
	if strings.Contains(text, part) != want {
		t.Errorf("having %q is %v in:\n%s", part, !want, text)
	}
}
