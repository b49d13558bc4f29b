package prompt_test

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"example.com/peep/agent"
	"example.com/peep/agent/prompt"
	"example.com/peep/internal/rig"
	"example.com/peep/internal/rig/agenttest"
	"example.com/peep/internal/rig/modeltest"
	"example.com/peep/internal/rig/peeptest"
	"example.com/peep/tape"
)

// layers runs `peep prompt --json`.
func layers(t *testing.T, peep *peeptest.Peep, args ...string) (names []string, texts map[string]string) {
	t.Helper()
	var out struct {
		Layers []struct {
			Name, Text string
			Bytes      int
		}
	}
	rig.Check(t, json.Unmarshal([]byte(peep.Do(append([]string{"prompt", "--json"}, args...)...)), &out))
	texts = map[string]string{}
	for _, l := range out.Layers {
		rig.Equal(t, l.Bytes, len(l.Text))
		names, texts[l.Name] = append(names, l.Name), l.Text
	}
	return names, texts
}

func TestPromptPrintsTheNextRequestAndLeavesNoTrace(t *testing.T) {
	for _, running := range []bool{false, true} {
		server := modeltest.New(t, modeltest.Call("clock", "{}"), modeltest.Say("Noon."))
		peep := peeptest.New(t, server.Config(), prompt.Preview)
		rig.Check(t, os.WriteFile(filepath.Join(peep.Home, "SOUL.md"), []byte("Be dry."), 0o600))
		if running {
			peep.Start()
		}
		peep.Do("ask", "-s", "den", "What time is it?")
		before := peep.Do("tape", "export")

		names, texts := layers(t, peep, "-s", "den", "and", "now?")
		rig.Equal(t, names, []string{"identity", "SOUL.md", "style", "tools", "history", "facts"})
		has(t, texts["history"], "user: What time is it?\ntool_call clock: {}\ntool_result clock: ", "assistant: Noon.\nuser: and now?")
		has(t, texts["tools"], "clock: ")
		has(t, peep.Do("prompt", "--voice"), "== SOUL.md: 34 bytes", "read aloud", "user: hello", "The channel is voice.", "for voice:room")
		rig.Equal(t, peep.Do("tape", "export"), before)
		rig.Equal(t, len(server.Requests()), 2)

		peep.Do("ask", "-s", "den", "and now?")
		rig.Equal(t, server.Requests()[2].Messages[0].Content, strings.Join([]string{texts["identity"], texts["SOUL.md"], texts["style"]}, "\n\n"))
	}
}

// meddler is a guard that asks the model on the side, and then edits the request.
type meddler struct{}

func (meddler) Name() string { return "meddler" }

func (meddler) BeforeModel(ctx context.Context, t *agent.Turn, req *agent.Request) error {
	if req.Purpose == "" {
		side := *req
		side.Purpose = "summary"
		summary, _ := t.Complete(ctx, side, func(string) {})
		req.System, req.Tools = req.System+"\n\nAdded."+summary.Text, nil
		req.Entries = slices.Insert(req.Entries, 0, tape.Entry{Kind: tape.Anchor, Name: "handoff", Text: "Earlier."})
	}
	return nil
}

func TestPromptShowsWhatGuardsDidAndStopsTheirRequests(t *testing.T) {
	server := modeltest.New(t)
	peep := peeptest.New(t, server.Config(), func() agent.Plugin { return meddler{} }, prompt.Preview)
	names, texts := layers(t, peep)
	rig.Equal(t, names, []string{"identity", "style", "system", "history", "facts"})
	rig.Equal(t, texts["system"], "Added.")
	rig.Equal(t, texts["history"], "anchor handoff: Earlier.\nuser: hello")
	rig.Equal(t, len(server.Requests()), 0)
}

func TestPromptRunsNoCommand(t *testing.T) {
	peep := peeptest.New(t, modeltest.New(t).Config(), prompt.Preview)
	_, err := peep.Try("", "prompt", "/help")
	rig.WantError(t, err, "/help", "no model")
}

func TestPromptGivesUpOnATurnThatMakesNoRequest(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store := agenttest.Tape(t)
		commands, err := agenttest.Kernel(t, store, prompt.Preview(), &house{}).Commands()
		rig.Check(t, err)
		_, err = commands[0].Run(t.Context(), func(v any) error { return json.Unmarshal([]byte(`{"text":"hi"}`), v) }, nil)
		rig.WantError(t, err, "no request was made")
		synctest.Wait()
		rig.Equal(t, agenttest.Lines(t, store), nil)
	})
}

func TestStatusTellsOfAFileBeforeAnyTurn(t *testing.T) {
	peep := peeptest.New(t, modeltest.New(t).Config())
	rig.Check(t, os.Mkdir(filepath.Join(peep.Home, "SOUL.md"), 0o700))
	peep.Start()
	has(t, peep.Do("status"), "SOUL.md is skipped")
}
