// Package loop answers a message by going back and forth between the model and
// its tools until the model has nothing more to call. It takes every turn that
// reaches it, so it goes last among the plugins that answer.
package loop

import (
	"context"
	"errors"
	"fmt"

	"example.com/peep/agent"
	"example.com/peep/internal/phrase"
	"example.com/peep/internal/tool"
	"example.com/peep/tape"
)

// maxCalls bounds the calls of one step.
const maxCalls = 64

var done = phrase.Phrase{EN: "Done.", ZH: "好了。"}

// New returns the plugin.
func New() agent.Plugin { return &plugin{config: config{Steps: 12}} }

type config struct {
	Steps int `range:"1,200"` // requests to the model in one turn
}

type plugin struct {
	config   config
	language string
	repeats  agent.Key[repeats]
}

func (*plugin) Name() string  { return "loop" }
func (p *plugin) Config() any { return &p.config }

func (p *plugin) Setup(host *agent.Host) error {
	p.language = host.Device.Language
	return nil
}

func (p *plugin) RunModel(ctx context.Context, t *agent.Turn) error {
	for range p.config.Steps {
		calls, err := ask(ctx, t)
		if err != nil {
			return err
		}
		if len(calls) == 0 {
			return p.conclude(t)
		}
		if _, err := tool.Run(ctx, t, calls[:min(len(calls), maxCalls)]...); err != nil {
			return err
		}
		if stuck := p.repeats.Get(t).stuck; stuck != "" {
			t.Say(wentInCircles.In(p.language, stuck))
			return nil
		}
	}
	return fmt.Errorf("the model was still calling tools after %d steps: ask for less at once, or raise loop.steps", p.config.Steps)
}

// conclude sees to it that someone who waits is not met with silence.
func (p *plugin) conclude(t *agent.Turn) error {
	t.Record()
	if t.Reply != "" || t.Message.Background {
		return nil
	}
	if entries := t.Entries(); entries[len(entries)-1].Kind != tape.ToolResult || entries[len(entries)-1].Failed {
		return errors.New("the model's reply was empty: ask again, or try another model")
	}
	t.Say(done.In(p.language))
	return nil
}
