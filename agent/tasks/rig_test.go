package tasks

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"
	"testing/synctest"

	"example.com/peep/agent"
	"example.com/peep/agent/loop"
	"example.com/peep/agent/recovery"
	"example.com/peep/agent/slash"
	"example.com/peep/agent/trust"
	"example.com/peep/internal/rig"
	"example.com/peep/internal/rig/agenttest"
	"example.com/peep/internal/tool"
	"example.com/peep/tape"
)

// house is the channel "test", a tape that can lose its power, and a model that
// does what a request's first word says. It has no socket, so the clock can be fake.
type house struct {
	tape.Store
	t       *testing.T
	host    *agent.Host
	stop    func()
	release chan struct{} // ends one "think", or one call of "slow"

	mu       sync.Mutex
	dead     bool
	notices  []string
	requests []agent.Request
}

func inHouse(t *testing.T, test func(*testing.T, *house)) {
	synctest.Test(t, func(t *testing.T) {
		h := &house{Store: agenttest.Tape(t), t: t, release: make(chan struct{})}
		h.boot(true)
		test(t, h)
	})
}

// boot starts a `peep run`, or else a passing command, in place of the last.
func (h *house) boot(run bool) {
	if h.stop != nil {
		h.stop()
	}
	h.power(true)
	kernel := agenttest.Kernel(h.t, h, recovery.New(), slash.New(), New(), trust.New(), h, loop.New())
	ctx, cancel := context.WithCancel(h.t.Context())
	var running sync.WaitGroup
	h.host, h.stop = kernel.Host("test"), func() { cancel(); running.Wait(); kernel.Close() }
	if run {
		channels, err := kernel.Channels()
		rig.Check(h.t, err)
		for _, c := range channels {
			running.Go(func() { rig.Equal(h.t, c.Run(ctx), nil) })
		}
	}
	synctest.Wait()
}

func (h *house) power(on bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.dead = !on
}

func (h *house) ask(text string) string { return h.askAs(agent.Owner, text) }

func (h *house) askAs(level agent.Level, text string) string {
	defer synctest.Wait()
	return agenttest.Ask(h.t, h.host, agenttest.From("ada", level, text))
}

func (h *house) start(goal string) string { return h.ask("/task action=start text='" + goal + "'") }

// heard returns the notices since it was last called.
func (h *house) heard() (notices []string) {
	synctest.Wait()
	h.mu.Lock()
	defer h.mu.Unlock()
	notices, h.notices = h.notices, nil
	return notices
}

func (*house) Name() string { return "house" }

func (h *house) Commit(batch tape.Batch) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.dead {
		return errors.New("no power")
	}
	return h.Store.Commit(batch)
}

func (h *house) Dispatch(_ context.Context, t *agent.Turn) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	if t.Message.Channel == "test" && t.Message.Background && !h.dead {
		h.notices = append(h.notices, t.Message.Peer+": "+t.Reply)
	}
	return nil
}

func (h *house) wait(ctx context.Context) error {
	select {
	case <-h.release:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (h *house) Tools() []agent.Tool {
	risky := agenttest.Echo("unlock")
	risky.Level, risky.Risk = agent.Owner, func(agent.Call) string { return "unlock the door" }
	return []agent.Tool{risky, {Name: "slow", Run: func(ctx context.Context, _ agent.Call) (string, error) { return "at last", h.wait(ctx) }}}
}

func (h *house) Complete(ctx context.Context, req agent.Request, say func(string)) (resp agent.Response, err error) {
	h.mu.Lock()
	h.requests = append(h.requests, req)
	h.mu.Unlock()
	last := req.Entries[len(req.Entries)-1]
	switch verb, rest, _ := strings.Cut(last.Text, " "); {
	case last.Kind == tape.ToolResult:
		say(last.Text)
	case verb == "call":
		name, args, _ := strings.Cut(rest, " ")
		resp.Calls = []agent.Call{{ID: tool.NewID(), Name: name, Args: args}}
	case verb == "fail":
		err = errors.New("the model is down")
	case verb == "think":
		if err = h.wait(ctx); err == nil {
			say("Thought.")
		}
	default:
		say(fmt.Sprintf("Did %s.", last.Text))
	}
	return resp, err
}
