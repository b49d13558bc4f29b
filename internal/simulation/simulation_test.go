// Package simulation drives the agent's plugins through random conversations.
// The model's server fails the test at any malformed history.
package simulation

import (
	"fmt"
	"maps"
	"strings"
	"sync"
	"testing"

	"example.com/peep/agent"
	"example.com/peep/internal/rig"
	"example.com/peep/internal/rig/agenttest"
	"example.com/peep/tape"
)

const perSeed = 20 // conversations

func TestMain(m *testing.M) {
	rig.Isolate()
	m.Run()
}

func TestRandomConversations(t *testing.T) {
	var mu sync.Mutex
	seen := map[string]int{}
	t.Cleanup(func() { t.Log(conversations, "conversations:", seen) })
	for seed := range uint64(conversations / perSeed) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, seed)
			for i := range perSeed {
				w.converse(fmt.Sprint(i))
			}
			w.audit()
			mu.Lock()
			defer mu.Unlock()
			for what, n := range w.seen {
				seen[what] += n
			}
		})
	}
}

func (w *world) converse(peer string) {
	w.mu.Lock()
	w.peer, w.calm = peer, false
	w.mu.Unlock()
	for range 1 + w.number(6) {
		text := w.pick("talk talk talk talk talk talk yes yes /new")
		if text == "talk" {
			text = w.prose()
		}
		w.send(text, false)
		w.settle()
	}

	w.mu.Lock()
	w.calm = true
	w.mu.Unlock()
	w.settle()
	if w.number(8) == 0 || w.store.left.Load() < 1<<20 {
		w.shutDown()
		w.boot()
	}
	if reply := agenttest.Ask(w.t, w.kernel.Host("test"), agenttest.From(peer, agent.Owner, "still there?")); !strings.HasPrefix(reply, "so it goes") {
		w.t.Errorf("conversation %s is stuck: %s", peer, reply)
	}
}

func (w *world) audit() {
	w.mu.Lock()
	defer w.mu.Unlock()
	for args, n := range w.ran {
		if n > 1 || !strings.Contains(args, `"may_run":true`) {
			w.t.Errorf("the call %s ran %d times", args, n)
		}
	}
	unanswered, unstored := map[string]int{}, maps.Clone(w.ran)
	for e, err := range tape.All(w.store, "") {
		rig.Check(w.t, err)
		switch e.Kind {
		case tape.ToolCall:
			unanswered[e.Turn+e.Call]++
			delete(unstored, e.Text)
		case tape.ToolResult:
			unanswered[e.Turn+e.Call]--
		case tape.Anchor:
			w.seen["handoff"]++
		}
	}
	maps.DeleteFunc(unanswered, func(_ string, n int) bool { return n == 0 })
	rig.Equal(w.t, unanswered, nil)
	rig.Equal(w.t, unstored, nil)
	_, err := w.store.Check()
	rig.Check(w.t, err)

	for _, req := range w.server.Requests() {
		w.seen["request"]++
		if text := strings.Join(req.Transcript(), ""); len(text) > 3*budget || strings.Contains(text, "oops") || strings.Contains(text, "Half a") {
			w.t.Errorf("a request is too long, or replays a failure: %.2000s", text)
		}
	}
}
