// Package schedule keeps appointments: timers, alarms and reminders, which
// ring with no model, and tasks, whose prompt runs as a turn. [Heartbeat] does
// the standing tasks of HEARTBEAT.md.
//
// The tape's records are the only copy of the jobs. A job stores what was
// asked and when, and its due time is worked out from those at each look, so
// that it follows the time zone and survives a clock that was wrong.
package schedule

import (
	"context"
	"fmt"
	"sync"
	"time"

	"example.com/peep/agent"
	"example.com/peep/agent/cli"
	"example.com/peep/agent/slash"
	"example.com/peep/internal/clockstep"
	"example.com/peep/internal/command"
	"example.com/peep/internal/fanout"
	"example.com/peep/internal/layer"
)

const name = "schedule"

// New returns the plugin. It goes after recovery in the list, and ahead of any
// plugin that needs the network to load a turn's state.
func New() agent.Plugin { return newPlugin(systemClock()) }

type plugin struct {
	host    *agent.Host
	clock   clockstep.Clock
	born    time.Duration // the uptime at Setup
	tools   []agent.Tool
	changed chan struct{} // has the channel look at the jobs again
	warn    func()        // that a new job will not fire in this process

	mu     sync.Mutex         // held from reading a job to committing it
	firing map[string]*firing // by the job's id
}

func newPlugin(c clockstep.Clock) *plugin {
	p := &plugin{clock: c, changed: make(chan struct{}, 1), warn: func() {}, firing: map[string]*firing{}}
	p.tools = []agent.Tool{p.timerTool(), p.scheduleTool()}
	return p
}

func (*plugin) Name() string          { return name }
func (p *plugin) Tools() []agent.Tool { return p.tools }

func (p *plugin) Setup(host *agent.Host) error {
	p.host = host
	if simulated, ok := agent.Lookup[clockstep.Clock](host); ok {
		p.clock = simulated
	}
	_, p.born = p.clock.Uptime()
	slash.Add(host, slash.Command{
		Name: "timers", Help: "list timers, alarms, reminders and scheduled tasks", Level: agent.Household,
		Run: func(context.Context, *agent.Turn, string) (string, error) {
			a, err := p.agenda()
			return a.String(), err
		},
	})
	return nil
}

// ExtendCLI lets `peep ask` and `peep chat` own up when they are all that runs.
func (p *plugin) ExtendCLI(prog *cli.Program) {
	p.warn = func() {
		if prog.Run.CalledAs() == "" {
			fmt.Fprintln(prog.Root.ErrOrStderr(), "peep is not running: start `peep run`, or this will not go off.")
		}
	}
}

func (p *plugin) Channels() ([]agent.Channel, error) {
	return []agent.Channel{{Name: name, Run: p.run}}, nil
}

func (p *plugin) wake() {
	p.host.Publish(command.Changed("timers"))
	fanout.Nudge(p.changed)
}

// report puts a fault in the health list, or with "" takes the last one back.
func report(host *agent.Host, part, fault string) {
	var faults []string
	if fault != "" {
		faults = append(faults, fault)
	}
	layer.Report(host, part, faults, nil)
}
