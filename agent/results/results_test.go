package results

import (
	"context"
	"regexp"
	"strings"
	"testing"

	"example.com/peep/agent"
	"example.com/peep/agent/loop"
	"example.com/peep/agent/model"
	"example.com/peep/agent/slash"
	"example.com/peep/internal/rig"
	"example.com/peep/internal/rig/agenttest"
	"example.com/peep/internal/rig/modeltest"
)

func TestLargeResultCanBeReadToItsEnd(t *testing.T) {
	whole := strings.Repeat("厨房é.", 9000)
	server, store := modeltest.New(t, modeltest.Call("flood", "{}")), agenttest.Tape(t)
	t.Setenv("OPENAI_BASE_URL", server.URL)
	flood := agenttest.Tools{{Name: "flood", Run: func(context.Context, agent.Call) (string, error) { return whole, nil }}}
	ask := func(peer, text string) string { // each in a new peep
		return agenttest.Ask(t, agenttest.Kernel(t, store, slash.New(), New(), model.New(), flood, loop.New()).Host("test"), agenttest.From(peer, agent.Owner, text))
	}
	ask("me", "go")
	part := server.Requests()[1].Last()
	rig.Equal(t, len(part) < preview+100, true)

	note := regexp.MustCompile(`\n\[\d+ more bytes: call read_more with (.*)\]$`)
	first, read := note.FindStringSubmatch(part)[1], ""
	for m := note.FindStringSubmatch(part); m != nil; m = note.FindStringSubmatch(part) {
		read += strings.TrimSuffix(part, m[0])
		part = ask("me", "/read_more "+m[1])
	}
	rig.Equal(t, read+part == whole, true)

	rig.Equal(t, strings.Contains(ask("you", "/read_more "+first), "no such result"), true)
	rig.Equal(t, strings.Contains(ask("me", "/read_more id=1 from=-1"), "must be from 0"), true)
}
