package standard_test

import (
	"context"
	"slices"
	"testing"

	"example.com/peep/agent"
	"example.com/peep/cmd/standard"
	"example.com/peep/internal/rig"
)

type named string

func (n named) Name() string { return string(n) }

type guard struct{ named }

func (guard) BeforeTool(context.Context, *agent.Turn, *agent.Call) error { return nil }

type runner struct{ guard }

func (runner) RunModel(context.Context, *agent.Turn) error { return nil }

func TestOwnPluginsFindTheirPlace(t *testing.T) {
	list := standard.Plugins(named("one"), runner{guard{"two"}}, guard{"guard"})
	rig.Equal(t, len(list), len(standard.Plugins())+3)
	want := []string{"guard", "trust", "slash", "reflex", "prompt", "mcp", "one", "two", "results", "loop", "model"}
	var got []string
	for _, p := range list {
		if slices.Contains(want, p.Name()) {
			got = append(got, p.Name())
		}
	}
	rig.Equal(t, got, want)
}
