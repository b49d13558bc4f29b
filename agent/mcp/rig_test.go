package mcp_test

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"example.com/peep/agent"
	"example.com/peep/agent/mcp"
	"example.com/peep/agent/slash"
	"example.com/peep/internal/config"
	"example.com/peep/internal/rig"
	"example.com/peep/internal/rig/agenttest"
)

// bench is the plugin in a kernel with no supervisor, as under `peep chat`.
type bench struct {
	t      *testing.T
	plugin agent.Plugin
	host   *agent.Host
	health rig.Output // a line for each change
	first  string     // what /mcp said in the first turn
}

func start(t *testing.T, section string, args ...any) *bench {
	t.Helper()
	b := &bench{t: t, plugin: mcp.New()}
	path := filepath.Join(t.TempDir(), "peep.yaml")
	rig.Check(t, os.WriteFile(path, fmt.Appendf(nil, "mcp: {"+section+"}", args...), 0o600))
	rig.Check(t, config.Load(path, &struct{}{}, map[string]any{"mcp": b.plugin.(agent.Configurable).Config()}))
	b.host = agenttest.Host(t, slash.New(), b.plugin)
	t.Cleanup(b.close)
	events := b.host.Subscribe(t.Context())
	go func() {
		for e := range events {
			if h, ok := e.(agent.Health); ok {
				fmt.Fprintf(&b.health, "%s %s: %s\n", h.Part, h.Condition, h.Detail)
			}
		}
	}()
	b.first = b.ask("/mcp")
	return b
}

func (b *bench) close() { rig.Check(b.t, b.plugin.(io.Closer).Close()) }

func (b *bench) ask(text string) string {
	return agenttest.Ask(b.t, b.host, agenttest.From("ada", agent.Owner, text))
}

func (b *bench) tools() []agent.Tool { return b.plugin.(agent.ToolProvider).Tools() }

func (b *bench) names() (names []string) {
	for _, tool := range b.tools() {
		names = append(names, tool.Name)
	}
	return names
}

func (b *bench) tool(name string) agent.Tool {
	b.t.Helper()
	for _, tool := range b.tools() {
		if tool.Name == name {
			return tool
		}
	}
	b.t.Fatalf("there is no %s in %v:\n%s", name, b.names(), &b.health)
	return agent.Tool{}
}

// begin makes a call outside any turn.
func (b *bench) begin(ctx context.Context, name, args string) <-chan error {
	done, tool := make(chan error, 1), b.tool(name)
	go func() {
		_, err := tool.Run(ctx, agent.Call{Args: args})
		done <- err
	}()
	return done
}

func contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q lacks %q", text, part)
		}
	}
}
