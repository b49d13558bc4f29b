package handoff

import (
	"context"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"example.com/peep/agent"
	"example.com/peep/agent/loop"
	"example.com/peep/agent/slash"
	"example.com/peep/internal/rig"
	"example.com/peep/internal/rig/agenttest"
	"example.com/peep/internal/tokens"
	"example.com/peep/tape"
)

// world is a peep's model, tools and memory. It has no socket, so it can run on a fake clock.
type world struct {
	t     *testing.T
	store tape.Store
	host  *agent.Host
	order atomic.Int32 // shows the race detector that a timer's work follows the wait for it

	context int                                   // what peep is told
	takes   int                                   // what the server really takes
	notes   func(context.Context) (string, error) // answers a request for a summary
	calls   int                                   // of the tool, before the next reply

	asked, summaries []agent.Request
	refused          int
	kept, shown      []string
}

func newWorld(t *testing.T, size int) *world {
	w := &world{t: t, store: agenttest.Tape(t), context: size, takes: size}
	w.notes = func(context.Context) (string, error) {
		return fmt.Sprintf("<think>FACT: no</think>Summary %d.\n- **Fact:** my dog is Rex", len(w.summaries)), nil
	}
	w.boot()
	return w
}

func (w *world) boot() *agent.Kernel {
	k := agenttest.Start(w.t, agent.Options{
		Device: agenttest.Device(w.t), Store: w.store, Now: time.Now, Plugins: []agent.Plugin{slash.New(), w, New(), loop.New()},
	})
	w.host = k.Host("test")
	return k
}

func (*world) Name() string { return "world" }

func (w *world) Setup(host *agent.Host) error {
	agent.Provide(host, tokens.Limit(func() int { return w.context }))
	agent.Provide[Memory](host, w)
	return nil
}

func (w *world) Keep(facts []string, _ []tape.Entry) error {
	w.kept = append(w.kept, facts...)
	return nil
}

func (*world) Recall(*agent.Turn) string { return "" }

func (*world) Tools() []agent.Tool {
	return []agent.Tool{{Name: "page", Run: func(_ context.Context, call agent.Call) (string, error) {
		return "page " + call.Args + words(900), nil
	}}}
}

func (w *world) Dispatch(_ context.Context, t *agent.Turn) error {
	if t.Message.Channel == "voice" {
		w.shown = append(w.shown, t.Reply)
	}
	return nil
}

func (w *world) Complete(ctx context.Context, req agent.Request, say func(string)) (resp agent.Response, err error) {
	w.order.Add(1)
	size := tokens.Request(req)
	switch {
	case size > tokens.Budget(w.context):
		w.t.Errorf("a request of %d tokens passes the budget", size)
	case size > w.takes:
		w.refused++
		return resp, agent.ErrOverflow
	case req.Purpose != "":
		w.summaries = append(w.summaries, req)
		resp.Text, err = w.notes(ctx)
	case w.calls > 0:
		w.asked = append(w.asked, req)
		resp.Calls = []agent.Call{{ID: fmt.Sprint("c", w.calls), Name: "page", Args: fmt.Sprintf(`{"n":%d}`, w.calls)}}
		w.calls--
	default:
		w.asked, resp.Text = append(w.asked, req), "ok"
	}
	say(resp.Text)
	return resp, err
}

// words is a text of n tokens.
func words(n int) string { return strings.Repeat(" ab", n) }

func (w *world) send(msg agent.Message) {
	w.t.Helper()
	rig.Equal(w.t, agenttest.Ask(w.t, w.host, msg), "ok")
}

func (w *world) say(text string) { w.t.Helper(); w.send(agenttest.From("me", agent.Owner, text)) }

// last is the latest request's conversation, each text up to its filling.
func (w *world) last() (lines []string) {
	for _, e := range w.asked[len(w.asked)-1].Entries {
		text, _, _ := strings.Cut(e.Text, " ab")
		if e.Kind == tape.Anchor {
			text = e.Name + ": " + text
		}
		lines = append(lines, text)
	}
	return lines
}
