package tools_test

import (
	"encoding/json"
	"os"
	"testing"

	"example.com/peep/agent"
	"example.com/peep/agent/tools"
	"example.com/peep/internal/rig"
)

func TestLevelsAndBytesInARequest(t *testing.T) {
	for _, c := range []struct {
		plugin  agent.Plugin
		section string
		level   agent.Level
		budget  int
	}{
		{tools.Files(), "", agent.Owner, 520},
		{tools.Fetch(), "", agent.Household, 260},
		{tools.Weather(), "", agent.Household, 280},
		{tools.Lists(), "", agent.Household, 380},
		{tools.Search(), "provider: searxng, url: " + untouched(t, "127.0.0.1"), agent.Household, 260},
		{tools.Shell(), "enabled: true", agent.Owner, 260},
	} {
		b := newBench(t, c.plugin, c.section)
		tool := b.offered()[0]
		sent, err := json.Marshal(args{"type": "function", "function": args{"name": tool.Name, "description": tool.Description, "parameters": tool.Parameters}})
		rig.Check(t, err)
		if t.Log(tool.Name, len(sent)); len(sent) > c.budget {
			t.Errorf("%s is over its %d bytes", tool.Name, c.budget)
		}
		rig.Equal(t, tool.Level, c.level)
		rig.Equal(t, b.host.Status().Health, nil)
		if _, err := os.Stat(b.path("workspace")); err == nil {
			t.Errorf("setting %s up wrote to the disk", tool.Name)
		}
	}
}

func TestSearchAndShellAreOffByDefault(t *testing.T) {
	for _, plugin := range []agent.Plugin{tools.Search(), tools.Shell()} {
		b := newBench(t, plugin, "")
		rig.Equal(t, len(b.offered())+len(b.host.Status().Health), 0)
	}
}
