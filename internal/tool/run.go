package tool

import (
	"context"
	"crypto/rand"
	"encoding/json"

	"example.com/peep/agent"
	"example.com/peep/tape"
)

// NewID makes a call's id, in the one form that every provider takes.
func NewID() string { return rand.Text()[:9] }

// NewCall makes a call of peep's own. Its arguments are texts, numbers and lists of those.
func NewCall(name string, args map[string]any) agent.Call {
	encoded, _ := json.Marshal(args) // those always have a JSON form
	return agent.Call{ID: NewID(), Name: name, Args: string(encoded)}
}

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
