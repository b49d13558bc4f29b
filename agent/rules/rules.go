// Package rules runs a house's automations, with no model.
//
// A model or a person writes a rule, and peep reads it back before it is kept.
// One goroutine matches changes, signals and times against the triggers, and
// never touches the disk. Each rule has another that takes its steps, each as a
// turn at the author's level, through the tools that a model would use.
package rules

import (
	"context"
	"sync"

	"example.com/peep/agent"
	"example.com/peep/agent/rules/internal/rule"
	"example.com/peep/internal/clockstep"
	"example.com/peep/internal/fanout"
	"example.com/peep/internal/home"
	"example.com/peep/internal/signals"
	"example.com/peep/internal/tool"
)

const name = "rules"

// New returns the plugin. It goes after trust in the list, and ahead of any
// plugin that needs the network to load a turn's state.
func New() agent.Plugin { return newPlugin(clockstep.Watch) }

type plugin struct {
	host       *agent.Host
	house      *home.House
	watchClock func(ctx context.Context, stepped func()) error
	changed    chan struct{} // has the engine look at the rules and the clock again

	editing sync.Mutex // held from reading the rules to committing one

	mu      sync.Mutex
	rules   []*entry // in the order of their names; replaced, never changed
	moves   map[string]move
	pending map[*approval]bool
}

func newPlugin(watchClock func(context.Context, func()) error) *plugin {
	return &plugin{watchClock: watchClock, changed: make(chan struct{}, 1), moves: map[string]move{}, pending: map[*approval]bool{}}
}

func (*plugin) Name() string { return name }

func (p *plugin) Setup(host *agent.Host) error {
	p.host, p.house = host, home.Of(host)
	agent.Provide(host, tool.ReadBack{toolName})
	p.addSlash()
	_, err := p.reload()
	return err
}

func (p *plugin) Channels() ([]agent.Channel, error) {
	return []agent.Channel{{Name: name, Run: p.run}}, nil
}

func (p *plugin) world() rule.World {
	inputs, _ := agent.Lookup[signals.Inputs](p.host)
	return rule.World{House: p.house, Inputs: inputs, Location: p.host.Device.Location, Language: p.host.Device.Language}
}

func (p *plugin) awaitHouse(ctx context.Context) {
	if ready, ok := agent.Lookup[home.Ready](p.host); ok {
		ready(ctx)
	}
}

func (p *plugin) wake() {
	fanout.Nudge(p.changed)
}
