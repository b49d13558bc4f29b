package cmd

import (
	"context"

	"example.com/peep/agent"
)

const yieldCommand = "chat.yield"

// yielder is the plugin by which `peep run` asks a chat for the tape. Any other
// command ends by itself.
type yielder struct{ asked func() }

func (yielder) Name() string { return yieldCommand }

func (y yielder) Commands() []agent.Command {
	return []agent.Command{{Name: yieldCommand, Run: func(context.Context, func(any) error, func(any)) (any, error) {
		y.asked()
		return nil, nil
	}}}
}

// offerTape has this process, if it takes the tape, let go of it for `peep run` once no turn is under way.
func (a *app) offerTape() {
	wanted, asked := context.WithCancel(context.Background())
	a.wanted, a.opts.Plugins = wanted, append(a.opts.Plugins, yielder{asked})
}
