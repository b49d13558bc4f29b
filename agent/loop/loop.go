// Package loop answers a message by going back and forth between the model and
// its tools until the model has nothing more to call.
package loop

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"example.com/peep/agent"
	"example.com/peep/tape"
)

// New returns the plugin.
func New() agent.Plugin { return &plugin{config{Steps: 12}} }

type config struct {
	Steps int `range:"1,200"` // requests to the model in one turn
}

type plugin struct{ config config }

func (*plugin) Name() string  { return "loop" }
func (p *plugin) Config() any { return &p.config }

func (p *plugin) RunModel(ctx context.Context, t *agent.Turn) error {
	for step := range p.config.Steps {
		tools, err := t.Tools()
		if err != nil {
			return err
		}
		resp, err := t.Complete(ctx, agent.Request{
			System:  strings.Join(t.Prompt.System, "\n\n"),
			Entries: slices.Concat(t.Prompt.History, t.Entries()),
			Tools:   tools,
		}, t.Say)
		if err != nil {
			return err
		}
		if len(resp.Calls) == 0 {
			if t.Record(); step == 0 && t.Reply == "" {
				return errors.New("the model's reply was empty: ask again, or try another model")
			}
			return nil
		}
		if err := runCalls(ctx, t, resp); err != nil {
			return err
		}
	}
	return fmt.Errorf("the model was still calling tools after %d steps: ask for less at once, or raise loop.steps", p.config.Steps)
}

// runCalls stores the calls before any of them acts, then runs them in order.
// Each gets a result even if the commit fails, which cancels them all.
func runCalls(ctx context.Context, t *agent.Turn, resp agent.Response) error {
	for _, call := range resp.Calls {
		t.Record(tape.Entry{Kind: tape.ToolCall, Name: call.Name, Call: call.ID, Text: call.Args, Model: resp.Model})
	}
	err := t.Commit()
	for _, call := range resp.Calls {
		result := t.Call(ctx, call)
		t.Record(tape.Entry{Kind: tape.ToolResult, Name: call.Name, Call: call.ID, Text: result.Text, Failed: result.Failed})
	}
	if err != nil {
		return err
	}
	return t.Commit()
}
