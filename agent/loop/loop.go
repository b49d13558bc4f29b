// Package loop answers a message by going back and forth between the model and
// its tools until the model has nothing more to call.
package loop

import (
	"context"
	"errors"
	"fmt"

	"example.com/peep/agent"
	"example.com/peep/internal/tool"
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
		resp, err := ask(ctx, t)
		if err != nil {
			return err
		}
		if len(resp.Calls) == 0 {
			if t.Record(); step == 0 && t.Reply == "" && !t.Message.Background {
				return errors.New("the model's reply was empty: ask again, or try another model")
			}
			return nil
		}
		if _, err := tool.Run(ctx, t, resp.Calls...); err != nil {
			return err
		}
	}
	return fmt.Errorf("the model was still calling tools after %d steps: ask for less at once, or raise loop.steps", p.config.Steps)
}
