package tool

import (
	"context"
	"crypto/rand"

	"example.com/peep/agent"
	"example.com/peep/tape"
)

// NewID makes a call's id, in the one form that every provider takes.
func NewID() string { return rand.Text()[:9] }

// Run stores calls before any of them acts, then runs them in order. Each gets
// a result even if the commit fails, which cancels them all.
func Run(ctx context.Context, t *agent.Turn, calls ...agent.Call) (results []agent.Result, err error) {
	for _, call := range calls {
		t.Record(tape.Entry{Kind: tape.ToolCall, Name: call.Name, Call: call.ID, Text: call.Args})
	}
	err = t.Commit()
	for _, call := range calls {
		result := t.Call(ctx, call)
		t.Record(tape.Entry{Kind: tape.ToolResult, Name: call.Name, Call: call.ID, Text: result.Text, Failed: result.Failed})
		results = append(results, result)
	}
	if err != nil {
		return results, err
	}
	return results, t.Commit()
}
