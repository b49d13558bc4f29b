package main

import (
	"context"
	"strings"
	"testing"

	"example.com/peep/agent"
	"example.com/peep/agent/plugintest"
)

// drum is a tool to be guarded.
type drum struct{ beats int }

func (*drum) Name() string { return "drum" }

func (d *drum) Tools() []agent.Tool {
	return []agent.Tool{{Name: "drum", Level: agent.Guest, Run: func(context.Context, agent.Call) (string, error) {
		d.beats++
		return "boom", nil
	}}}
}

// The kit's clock stands at noon.
func TestTheHousehold(t *testing.T) {
	for config, want := range map[string]string{
		"curfew: {tools: drum}":                      "boom",
		"curfew: {tools: drum, from: 9, until: 12}":  "boom",
		"curfew: {tools: horn, from: 12, until: 14}": "boom",
		"curfew: {tools: drum, from: 12, until: 14}": "not run: drum is off until 14:00",
		"curfew: {tools: drum, from: 22, until: 13}": "not run: drum is off until 13:00",
	} {
		peep := plugintest.Start(t, config, &drum{}, newCurfew())
		peep.Script(plugintest.Call("drum", "{}"))
		if got := peep.Ask(agent.Household, "Play."); got != want {
			t.Errorf("with %s: got %q, want %q", config, got, want)
		}
	}
}

func TestAnOwnerIsAskedFirst(t *testing.T) {
	d := &drum{}
	peep := plugintest.Start(t, "curfew: {tools: drum, from: 12, until: 14}", d, newCurfew())
	peep.Script(plugintest.Call("drum", "{}"))
	if got := peep.Ask(agent.Owner, "Play."); !strings.Contains(got, "use drum during the curfew") || d.beats != 0 {
		t.Fatalf("got %q and %d beats, want a question and none", got, d.beats)
	}
	if got := peep.Ask(agent.Owner, "yes"); d.beats != 1 {
		t.Errorf("got %q and %d beats, want one", got, d.beats)
	}
}
