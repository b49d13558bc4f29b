package simulation

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"example.com/peep/agent"
	"example.com/peep/agent/handoff"
	"example.com/peep/agent/loop"
	"example.com/peep/agent/memory"
	"example.com/peep/agent/model"
	"example.com/peep/agent/prompt"
	"example.com/peep/agent/recovery"
	"example.com/peep/agent/results"
	"example.com/peep/agent/slash"
	"example.com/peep/agent/steer"
	"example.com/peep/agent/trust"
	"example.com/peep/agent/usage"
	"example.com/peep/internal/config"
	"example.com/peep/internal/rig"
	"example.com/peep/internal/rig/agenttest"
	"example.com/peep/internal/rig/modeltest"
	"example.com/peep/tape"
)

// budget is the model's context, in tokens: small, for the sake of handoffs.
const budget = 3000

// world is one peep, with a model, a user and a power supply that all misbehave.
type world struct {
	t      *testing.T
	server *modeltest.Server
	device agent.Device
	store  *powered
	kernel *agent.Kernel

	mu      sync.Mutex
	random  *rand.Rand
	calm    bool // nothing more goes wrong
	peer    string
	cancel  context.CancelFunc // the user's latest message
	tickets []*agent.Ticket
	issued  int            // calls that the model has made, each with its number
	ran     map[string]int // a call's arguments → how often its tool ran
	seen    map[string]int // what has happened, for the log
}

func newWorld(t *testing.T, seed uint64) *world {
	w := &world{
		t: t, server: modeltest.New(t), device: agenttest.Device(t),
		random: rand.New(rand.NewPCG(seed, 0)), ran: map[string]int{}, seen: map[string]int{},
	}
	w.server.Otherwise(w.answer)
	w.boot()
	t.Cleanup(w.shutDown)
	return w
}

// powered is a tape that takes no more once the power has gone.
type powered struct {
	*tape.File
	left atomic.Int64 // commits
}

func (p *powered) Commit(b tape.Batch) error {
	if p.left.Add(-1) < 0 {
		return errors.New("no power")
	}
	return p.File.Commit(b)
}

func (p *powered) dead() bool { return p.left.Load() < 0 }

func (w *world) boot() {
	file, err := tape.Open(filepath.Join(w.device.Home, "tape.db"))
	rig.Check(w.t, err)
	store, chat := &powered{File: file}, model.New()
	store.left.Store(1 << 40)
	path := filepath.Join(w.device.Home, "peep.yaml")
	rig.Check(w.t, os.WriteFile(path, fmt.Appendf(nil, "model: {url: %q, name: m, retries: 0, context: %d}", w.server.URL, budget), 0o600))
	rig.Check(w.t, config.Load(path, &struct{}{}, map[string]any{"model": chat.(agent.Configurable).Config()}))
	kernel, err := agent.New(agent.Options{Device: w.device, Store: store, Now: agenttest.Noon, Plugins: []agent.Plugin{
		recovery.New(), steer.New(), trust.New(), slash.New(), prompt.New(), memory.New(), w.tools(), results.New(),
		handoff.New(), usage.New(), loop.New(), chat,
	}})
	rig.Check(w.t, err)
	w.mu.Lock()
	defer w.mu.Unlock()
	w.store, w.kernel = store, kernel
}

func (w *world) shutDown() {
	w.kernel.Close()
	rig.Check(w.t, w.store.Close())
}

// pick chooses one of the names, and counts it. Once all is calm it is the first.
func (w *world) pick(names string) string {
	w.mu.Lock()
	defer w.mu.Unlock()
	list := strings.Fields(names)
	if w.calm {
		return list[0]
	}
	name := list[w.random.IntN(len(list))]
	w.seen[name]++
	return name
}

func (w *world) number(below int) int {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.random.IntN(below)
}

func (w *world) prose() string { return strings.Repeat("so it goes ", 1+w.number(1<<w.number(8))) }

// send submits a message, which [world.settle] waits for.
func (w *world) send(text string, followUp bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	ctx, cancel := context.WithCancel(w.t.Context())
	msg := agenttest.From(w.peer, agent.Owner, text)
	msg.FollowUp, w.cancel = followUp, cancel
	if ticket, err := w.kernel.Host("test").Submit(ctx, msg); err == nil {
		w.tickets = append(w.tickets, ticket)
	}
}

// settle waits until every message has ended, and restarts after a power cut.
func (w *world) settle() {
	for {
		w.mu.Lock()
		tickets := w.tickets
		w.tickets = nil
		w.mu.Unlock()
		if len(tickets) == 0 {
			break
		}
		for _, ticket := range tickets {
			_, _ = ticket.Wait() // any end will do
		}
	}
	if w.store.dead() {
		w.shutDown()
		w.boot()
	}
}

// interfere is what may happen while the model writes or a tool runs.
func (w *world) interfere() {
	switch what := w.pick(strings.Repeat("quiet ", 12) + "steer steer follow-up stop hang-up power-cut"); what {
	case "steer", "follow-up":
		w.send(w.prose(), what == "follow-up")
	case "stop":
		w.send("stop", false)
	case "hang-up":
		w.mu.Lock()
		defer w.mu.Unlock()
		w.cancel()
	case "power-cut":
		left := int64(w.number(3) - 1)
		w.mu.Lock()
		defer w.mu.Unlock()
		w.store.left.Store(min(left, w.store.left.Load()))
	}
}

func (w *world) tools() (tools agenttest.Tools) {
	for name, end := range map[string]func() (string, error){
		"fine":   func() (string, error) { return w.prose(), nil },
		"risky":  func() (string, error) { return "", nil },
		"floods": func() (string, error) { return strings.Repeat("é ", 20000), nil },
		"fails":  func() (string, error) { return "", errors.New("no luck") },
		"panics": func() (string, error) { panic("boom") },
	} {
		tool := agent.Tool{Name: name, Run: func(_ context.Context, call agent.Call) (string, error) {
			w.mu.Lock()
			w.ran[call.Args]++
			w.mu.Unlock()
			w.interfere()
			return end()
		}}
		if name == "risky" {
			tool.Risk = func(agent.Call) string { return "take a risk" }
		}
		tools = append(tools, tool)
	}
	return tools
}

// args are those of a new call. A call that must never run says so in them.
func (w *world) args(mayRun bool) string {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.issued++
	return fmt.Sprintf(`{"n":%d,"may_run":%t}`, w.issued, mayRun)
}

func (w *world) answer(out http.ResponseWriter, r *http.Request) {
	w.interfere()
	var reply modeltest.Reply
	switch w.pick("text text text text text text calls calls calls calls written-call repeats empty cut-text cut-call HTTP-500 overflow") {
	case "text":
		reply = modeltest.Say(w.prose())
	case "calls":
		var pairs []string
		for range 1 + w.number(4) {
			name := w.pick("fine fine fine risky floods fails panics unknown bad-JSON")
			if pairs = append(pairs, name, w.args(true)); name == "bad-JSON" {
				pairs = append(pairs[:len(pairs)-2], "fine", w.args(false)[1:])
			}
		}
		reply = modeltest.Steps(modeltest.Text(w.prose()[:w.number(2)*5]), modeltest.Call(pairs...))
	case "written-call":
		reply = modeltest.Say(`{"name":"fine",`, `"arguments":`+w.args(true)+"}")
	case "repeats":
		reply = modeltest.Call(strings.Fields(strings.Repeat("unknown {} ", 3))...)
	case "empty":
		reply = modeltest.Say()
	case "cut-text":
		reply = modeltest.Text(`Half a {"name":"fine","arguments":` + w.args(false) + "}")
	case "cut-call":
		reply = modeltest.Raw(fmt.Sprintf(`data: {"choices":[{"delta":{"tool_calls":[{"id":"c","function":{"name":"fine","arguments":%q}}]}}]}`+"\n\n", w.args(false)))
	case "HTTP-500":
		reply = modeltest.Fail(500, "oops")
	case "overflow":
		reply = modeltest.Fail(400, "prompt is too long")
	}
	reply(out, r)
}
