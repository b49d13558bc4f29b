package loop_test

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"testing"

	"example.com/peep/agent"
	"example.com/peep/agent/loop"
	"example.com/peep/agent/model"
	"example.com/peep/internal/rig"
	"example.com/peep/internal/rig/agenttest"
	"example.com/peep/internal/rig/modeltest"
)

// witness has a tool that says what was on the tape when it ran.
type witness struct {
	t     *testing.T
	store *agenttest.Counting
}

func (witness) Name() string { return "witness" }

func (w witness) Tools() []agent.Tool {
	return []agent.Tool{{Name: "look", Run: func(_ context.Context, call agent.Call) (string, error) {
		stored := slices.Contains(agenttest.Lines(w.t, w.store), "tool_call look: "+call.Args)
		return map[bool]string{true: "stored ", false: "not stored "}[stored] + call.Args, nil
	}}}
}

func start(t *testing.T, script ...modeltest.Reply) (*modeltest.Server, *agenttest.Counting, func(string) (string, error)) {
	server, store := modeltest.New(t, script...), &agenttest.Counting{Store: agenttest.Tape(t)}
	t.Setenv("OPENAI_BASE_URL", server.URL)
	host := agenttest.Kernel(t, store, loop.New(), model.New(), witness{t, store}).Host("test")
	return server, store, func(text string) (string, error) {
		return host.Ask(t.Context(), agent.Message{Channel: "test", Level: agent.Owner, Text: text})
	}
}

func TestCallsAreStoredFirstAndAnsweredInOrder(t *testing.T) {
	server, _, ask := start(t,
		modeltest.Steps(modeltest.Text("Let me look."), modeltest.Call("look", `{"n":1}`, "absent", "{}", "look", `{"n":`, "look", `{"n":2}`)),
		modeltest.Say("Done."))
	reply, err := ask("go")
	rig.Check(t, err)
	rig.Equal(t, reply, "Let me look.\nDone.")
	rig.Equal(t, server.Requests()[1].Transcript(), []string{
		"user: go",
		`assistant: Let me look.<look {"n":1}><absent {}><look {}><look {"n":2}>`,
		`tool: stored {"n":1}`,
		`tool: error: there is no tool named "absent"`,
		"tool: error: the arguments are not valid JSON: call look again with an object",
		`tool: stored {"n":2}`,
	})
}

func TestPlainTurnCommitsTwice(t *testing.T) {
	_, store, ask := start(t)
	_, err := ask("hello")
	rig.Check(t, err)
	rig.Equal(t, store.Commits, 2)
}

func TestStepLimit(t *testing.T) {
	var endless []modeltest.Reply
	for i := range 12 {
		endless = append(endless, modeltest.Call("look", strconv.Itoa(i)))
	}
	server, _, ask := start(t, endless...)
	_, err := ask("for ever")
	rig.WantError(t, err, "after 12 steps", "loop.steps")
	rig.Equal(t, len(server.Requests()), 12)

	reply, err := ask("still there?")
	rig.Check(t, err)
	rig.Equal(t, reply, "You said: still there?")
}

func TestFailuresAreKeptAndNeverReplayed(t *testing.T) {
	server, store, ask := start(t, modeltest.Text("Half a rep"), modeltest.Say(" "), modeltest.Say("<think>only this</think>"))
	for _, want := range []string{"hung up", "empty", "empty"} {
		_, err := ask(want + "?")
		rig.WantError(t, err, want)
	}
	_, err := ask("again")
	rig.Check(t, err)
	rig.Equal(t, server.Requests()[3].Transcript(), []string{
		"user: hung up?", "assistant: (not answered)", "user: empty?", "assistant: (not answered)", "user: empty?", "assistant: (not answered)", "user: again",
	})
	rig.Equal(t, strings.Join(agenttest.Lines(t, store)[:2], "|"), "user: hung up?|assistant!: Half a rep")
}

func TestRepeatingCallIsWarnedThenStopped(t *testing.T) {
	server, store, ask := start(t, modeltest.Call("look", `{"a":1,"b":2}`), modeltest.Call("absent", "{}", "absent", "{ }", "absent", "{}"),
		modeltest.Call("absent", "{}", "absent", "{}", "look", "{}"))
	reply, err := ask("go")
	rig.Check(t, err)
	rig.Equal(t, strings.HasPrefix(reply, "I stopped, because I kept calling absent"), true)
	rig.Equal(t, strings.Count(strings.Join(server.Requests()[2].Transcript(), ""), "[warning"), 1)
	rig.Equal(t, slices.Contains(agenttest.Lines(t, store), "tool_result look!: not run: the turn was stopped for repeating itself"), true)
	rig.Equal(t, len(server.Requests()), 3)
}

func TestWrittenCallRunsAndIsNeverSaid(t *testing.T) {
	server, _, ask := start(t,
		modeltest.Say(`<think>{"name":"look","arguments":{"n":0}}</think>[mood:happy] Let me see. {"name":`, `"look","arguments":{"n":1}}`),
		modeltest.Say("Done."))
	reply, err := ask("go")
	rig.Check(t, err)
	rig.Equal(t, strings.Fields(reply), strings.Fields("Let me see. Done."))
	rig.Equal(t, server.Requests()[1].Transcript()[1:], []string{`assistant: Let me see.<look {"n":1}>`, `tool: stored {"n":1}`})
}

func TestSilenceAfterACall(t *testing.T) {
	_, _, ask := start(t, modeltest.Call("look", "{}"), modeltest.Say(), modeltest.Call("absent", "{}"), modeltest.Say())
	reply, _ := ask("go")
	rig.Equal(t, reply, "Done.")
	_, err := ask("go")
	rig.WantError(t, err, "empty")
}

func TestARejectedMessageIsNotSentAgain(t *testing.T) {
	server, _, ask := start(t, modeltest.Fail(400, "content filter"))
	_, err := ask("a bad word")
	rig.WantError(t, err, "content filter")
	_, err = ask("hello")
	rig.Check(t, err)
	rig.Equal(t, server.Requests()[1].Transcript(), []string{"user: (left out: the model's server refused it)", "assistant: (not answered)", "user: hello"})
}
