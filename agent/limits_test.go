package agent_test

import (
	"strings"
	"testing"

	"example.com/peep/agent"
	"example.com/peep/internal/rig"
	"example.com/peep/internal/rig/agenttest"
)

func TestTheLimitOfAResult(t *testing.T) {
	var text string
	long := agent.Tool{Name: "long", Run: func(ctx, agent.Call) (string, error) { return text, nil }}
	host := agenttest.Host(t, toolbox{long}, runner(func(c ctx, t *agent.Turn) error {
		t.Reply = t.Call(c, agent.Call{Name: "long", Args: "{}"}).Text
		return nil
	}))
	whole := strings.Repeat("x", 64<<10)
	for more, want := range map[string]string{"": "", "y": "\n[cut at 65536 bytes]"} {
		text = whole + more
		rig.Equal(t, strings.TrimPrefix(agenttest.Ask(t, host, agenttest.From("ada", agent.Owner, "go")), whole), want)
	}
}
