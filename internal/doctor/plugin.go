package doctor

import (
	"context"
	"sync/atomic"

	"example.com/peep/agent"
	"example.com/peep/internal/command"
)

// Plugin serves [Command] for the other plugins.
func Plugin(others []agent.Plugin) agent.Plugin {
	return &plugin{others: others, turn: make(chan struct{}, 1)}
}

type plugin struct {
	others  []agent.Plugin
	running atomic.Bool
	turn    chan struct{} // full while a part is checked
}

func (*plugin) Name() string { return "doctor" }

// Channels has none to give, but only `peep run` asks.
func (p *plugin) Channels() ([]agent.Channel, error) {
	p.running.Store(true)
	return nil, nil
}

func (p *plugin) Commands() []agent.Command {
	return []agent.Command{command.Streaming(Command, command.Local, func(ctx context.Context, req Request, progress func(any)) (any, error) {
		select {
		case p.turn <- struct{}{}:
			defer func() { <-p.turn }()
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
		Run(ctx, Checks(p.others), req, p.running.Load(), func(f Finding) { progress(f) })
		return nil, context.Cause(ctx)
	})}
}
