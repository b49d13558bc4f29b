package agent_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"

	"go.uber.org/goleak"

	"example.com/peep/agent"
	"example.com/peep/internal/rig"
	"example.com/peep/internal/rig/agenttest"
	"example.com/peep/tape"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func TestRequestIsStoredBeforeItIsAccepted(t *testing.T) {
	host := agenttest.Host(t, says("hi"))
	var atAccept []string
	msg := from("me", "hello")
	msg.Watch = func(e agent.Event) {
		if _, ok := e.(agent.Accepted); ok {
			atAccept = agenttest.Lines(t, host.Tape())
		}
	}
	_, err := host.Ask(t.Context(), msg)
	rig.Check(t, err)
	rig.Equal(t, atAccept, []string{"user: hello"})
	entries, err := host.Tape().Read(tape.Query{})
	rig.Check(t, err)
	turn, noon := entries[0].Turn, agenttest.Noon()
	rig.Equal(t, entries, []tape.Entry{
		{ID: 1, Session: "test:me", Time: noon, Turn: turn, Kind: tape.Message, Role: tape.User, Level: "owner", Text: "hello"},
		{ID: 2, Session: "test:me", Time: noon, Turn: turn, Kind: tape.Message, Role: tape.Assistant, Level: "owner", Text: "hi"},
	})
}

func TestRefusedMessagesLeaveNoTrace(t *testing.T) {
	host := agenttest.Host(t, says("hi"))
	for want, msg := range map[string]agent.Message{
		"is empty":              from("me", " \n"),
		"the limit is 65536":    from("me", strings.Repeat("x", agent.MaxMessage+1)),
		"cannot name a session": from("a\nb", "hello"),
	} {
		_, err := host.Ask(t.Context(), msg)
		rig.WantError(t, err, want)
	}
	rig.Equal(t, agenttest.Lines(t, host.Tape()), nil)
}

func TestTagsReachNoChannel(t *testing.T) {
	host := agenttest.Host(t, runner(func(_ ctx, t *agent.Turn) error {
		for _, r := range "<think>hm</think> [mood:happy] Yes." {
			t.Say(string(r))
		}
		return nil
	}))
	reply, err := host.Ask(t.Context(), from("me", "well?"))
	rig.Check(t, err)
	rig.Equal(t, reply, "Yes.")
	rig.Equal(t, host.Status().Mood, "happy")
}

func TestCancelledTurnIsClosedOnTheTape(t *testing.T) {
	c, cancel := context.WithCancelCause(t.Context())
	host := agenttest.Host(t, runner(func(c ctx, t *agent.Turn) error {
		t.Say("Once upon")
		cancel(errors.New("enough"))
		return context.Cause(c)
	}))
	_, err := host.Ask(c, from("me", "a story"))
	rig.WantError(t, err, "enough")
	rig.Equal(t, agenttest.Lines(t, host.Tape()), []string{"user: a story", "assistant!: Once upon", "event error: enough"})
	rig.Equal(t, host.Status().Phase, agent.Idle)
}

// flaky fails its first commit.
type flaky struct {
	tape.Store
	failed bool
}

func (f *flaky) Commit(b tape.Batch) error {
	if !f.failed {
		f.failed = true
		return errors.New("disk full")
	}
	return f.Store.Commit(b)
}

func TestNothingActsOnARequestThatWasNotStored(t *testing.T) {
	store := &flaky{Store: agenttest.Tape(t)}
	host := agenttest.Kernel(t, store, says("never")).Host("test")
	_, err := host.Ask(t.Context(), from("me", "hello"))
	rig.WantError(t, err, "disk full")
	rig.Equal(t, agenttest.Lines(t, store), []string{"user: hello", "event error: disk full"})
}

func TestStateKeysAreSeparate(t *testing.T) {
	mine, yours := new(agent.Key[int]), new(agent.Key[int])
	host := agenttest.Host(t, runner(func(_ ctx, t *agent.Turn) error {
		before := mine.Get(t)
		mine.Set(t, 1)
		yours.Set(t, 2)
		t.Say(fmt.Sprint(before, mine.Get(t), yours.Get(t)))
		return nil
	}))
	for range 2 {
		reply, _ := host.Ask(t.Context(), from("me", "hello"))
		rig.Equal(t, reply, "0 1 2")
	}
}

func TestRecordsAndServices(t *testing.T) {
	k := agenttest.Kernel(t, agenttest.Tape(t))
	a, b := k.Host("a"), k.Host("b")
	load := func(h *agent.Host, key string) (n int) {
		rig.Check(t, h.Load(key, &n))
		return n
	}
	rig.Check(t, a.Save("count", 7))
	rig.Equal(t, []int{load(a, "count"), load(a, "co"), load(b, "count")}, []int{7, 0, 0})
	rig.Check(t, a.Save("count", nil))
	rig.Equal(t, load(a, "count"), 0)

	_, found := agent.Lookup[fmt.Stringer](b)
	rig.Equal(t, found, false)
	agent.Provide[fmt.Stringer](a, agent.Owner)
	service, _ := agent.Lookup[fmt.Stringer](b)
	rig.Equal(t, service.String(), "owner")
}

func TestEveryCallHasAResult(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		stuck := make(chan struct{})
		defer close(stuck)
		tool := func(name string, level agent.Level, run func() (string, error)) agent.Tool {
			return agent.Tool{Name: name, Level: level, Run: func(ctx, agent.Call) (string, error) { return run() }}
		}
		host := agenttest.Host(t, toolbox{
			tool("fine", agent.Household, func() (string, error) { return "done", nil }),
			tool("owners", 0, func() (string, error) { return "done", nil }),
			tool("fails", agent.Guest, func() (string, error) { return "", errors.New("no luck") }),
			tool("panics", agent.Guest, func() (string, error) { panic("boom") }),
			tool("hangs", agent.Guest, func() (string, error) { <-stuck; return "", nil }),
			tool("floods", agent.Guest, func() (string, error) { return strings.Repeat("é", 1<<20), nil }),
		}, runner(func(c ctx, t *agent.Turn) error {
			name, args, _ := strings.Cut(t.Message.Text, " ")
			result := t.Call(c, agent.Call{Name: name, Args: args})
			t.Say(fmt.Sprint(result.Failed, " ", result.Text))
			return nil
		}))
		for call, want := range map[string]string{
			"fine {}":   "false done",
			"fine {":    "true the arguments are not valid JSON",
			"owners {}": `true there is no tool named "owners"`,
			"absent {}": `true there is no tool named "absent"`,
			"fails {}":  "true no luck",
			"panics {}": "true panics panicked at turn_test.go",
			"hangs {}":  "true outcome unknown: hangs took more than 1m0s",
			"floods {}": "é\n[cut at 65536 bytes]",
		} {
			reply, err := host.Ask(t.Context(), agent.Message{Channel: "test", Level: agent.Household, Text: call})
			if err != nil || !strings.Contains(reply, want) {
				t.Errorf("%s: %.80q, %v; want %q", call, reply, err, want)
			}
		}
	})
}
