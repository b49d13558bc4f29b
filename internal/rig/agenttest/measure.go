package agenttest

import (
	"encoding/json"
	"testing"

	"example.com/peep/agent"
	"example.com/peep/tape"
)

// Counting is a store that counts its commits.
type Counting struct {
	tape.Store
	Commits int
}

// Commit implements [tape.Store].
func (c *Counting) Commit(b tape.Batch) error {
	c.Commits++
	return c.Store.Commit(b)
}

// ToolFits fails the test if a plugin's first tool adds more than budget bytes to a request.
func ToolFits(t testing.TB, p agent.Plugin, budget int) {
	t.Helper()
	Host(t, p)
	tool := p.(agent.ToolProvider).Tools()[0]
	sent, err := json.Marshal(map[string]any{"type": "function", "function": map[string]any{"name": tool.Name, "description": tool.Description, "parameters": tool.Parameters}})
	if err != nil {
		t.Fatal(err)
	}
	if t.Log(len(sent), "bytes"); len(sent) > budget {
		t.Errorf("the budget is %d bytes", budget)
	}
}
