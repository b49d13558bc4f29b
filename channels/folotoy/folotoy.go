// Package folotoy makes peep the brain of FoloToy toys. docs/toys.md gives the config.
//
// Only text crosses the link: FoloToy's service does the hearing and speaking.
// Each toy is a channel of its own with its own login at FoloToy's broker, so it
// fails and comes back alone. The package uses only what any plugin can.
package folotoy

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"example.com/peep/agent"
	"example.com/peep/agent/cli"
	"example.com/peep/channels"
)

const name = "folotoy"

// New returns the plugin. List it after child mode.
func New() agent.Plugin {
	return &plugin{config: config{URL: "tcp://f.folotoy.cn:1883", API: "https://api.folotoy.cn"}, now: time.Now}
}

type plugin struct {
	config  config
	host    *agent.Host
	service service
	toys    []*toy
	running atomic.Bool
	now     func() time.Time // not the host's, which steps when the network comes up
}

func (*plugin) Name() string  { return name }
func (p *plugin) Config() any { return &p.config }

func (p *plugin) Setup(host *agent.Host) (err error) {
	p.host = host
	if p.service, err = p.config.parse(); err != nil {
		return err
	}
	for _, settings := range p.config.Toys {
		t := p.newToy(settings)
		if t.isChilds() {
			mode, built := agent.Lookup[channels.ChildMode](host)
			if !built {
				return fmt.Errorf(`the toy %s needs child mode, which this build lacks: list child.New() ahead of folotoy.New(), or give the toy "child: false"`, t.Name)
			}
			if err := mode.Cover(name, t.Name); err != nil {
				return err
			}
		}
		if directory, ok := agent.Lookup[channels.Directory](host); ok {
			directory.List(name, t.Name)
		}
		p.toys = append(p.toys, t)
	}
	return nil
}

func (p *plugin) Channels() (all []agent.Channel, _ error) {
	p.running.Store(true)
	for _, t := range p.toys {
		all = append(all, agent.Channel{Name: t.part(), Run: t.run})
	}
	return all, nil
}

// Dispatch takes the notices. A reply has been streamed by now.
func (p *plugin) Dispatch(_ context.Context, turn *agent.Turn) error {
	msg := turn.Message
	if msg.Channel != name || !msg.Background || turn.Reply == "" {
		return nil
	}
	i := slices.IndexFunc(p.toys, func(t *toy) bool { return t.Name == msg.Peer })
	switch {
	case i < 0:
		return fmt.Errorf("a notice is lost, since folotoy.toys has no toy named %.64q", msg.Peer)
	case !p.running.Load():
		return errors.New("only `peep run` reaches the toys")
	}
	p.toys[i].queue(turn.Reply)
	return nil
}

func (p *plugin) Checks() []cli.Check {
	return []cli.Check{{Part: name, Run: func(ctx context.Context, exam *cli.Exam) {
		if len(p.toys) == 0 {
			exam.Off(name, "no toy: set folotoy.toys in peep.yaml to use one")
		}
		for _, t := range p.toys {
			t.check(ctx, exam)
		}
	}}}
}

// check does not log in beside a running peep, which the broker would throw out.
func (t *toy) check(ctx context.Context, exam *cli.Exam) {
	if exam.Running {
		health := t.host.Status().Health
		if i := slices.IndexFunc(health, func(h agent.Health) bool { return h.Part == t.part() }); i >= 0 {
			exam.Found(t.part(), health[i].Condition, health[i].Detail)
		} else {
			exam.Fail(t.part(), "it is still logging in: try again in a minute")
		}
		return
	}
	link, err := t.service.connect(ctx, t.settings, t.host.Log)
	if err != nil {
		exam.Fail(t.part(), "%v", err)
		return
	}
	link.close()
	exam.OK(t.part(), "logged in at %s", t.service.broker.Host)
}
