// Package xiaoai answers through XiaoAi speakers on stock firmware, by way of
// Xiaomi's unofficial MiNA API. docs/toys.md gives the config.
//
// A speaker tells nobody what it hears, so peep polls its history in the cloud.
// Each speaker is a channel of its own, and all share one login. The package
// uses only what any plugin can.
package xiaoai

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"example.com/peep/agent"
	"example.com/peep/agent/cli"
	"example.com/peep/channels"
)

const name = "xiaoai"

// New returns the plugin. List it after child mode.
func New() agent.Plugin { return &plugin{config: defaults(), now: time.Now, sleep: sleep} }

type plugin struct {
	config   config
	host     *agent.Host
	cloud    *cloud
	speakers []*speaker
	claims   sync.Map // a device's id → the speaker that serves it
	running  atomic.Bool

	now   func() time.Time // only for how long ago: the board's date may be anything
	sleep func(context.Context, time.Duration) bool
}

func (*plugin) Name() string  { return name }
func (p *plugin) Config() any { return &p.config }

func (p *plugin) Setup(host *agent.Host) (err error) {
	p.host = host
	if p.config.isEmpty() {
		return nil
	}
	if err := p.config.check(); err != nil {
		return err
	}
	if p.cloud, err = newCloud(p.config, host, p.now); err != nil {
		return err
	}
	for _, settings := range p.config.Speakers {
		s := p.newSpeaker(settings)
		if settings.Child {
			mode, built := agent.Lookup[channels.ChildMode](host)
			if !built {
				return fmt.Errorf("the speaker %s needs child mode, which this build lacks: list child.New() ahead of xiaoai.New()", s.peer)
			}
			if err := mode.Cover(name, s.peer); err != nil {
				return err
			}
		}
		if directory, ok := agent.Lookup[channels.Directory](host); ok {
			directory.List(name, s.peer)
		}
		p.speakers = append(p.speakers, s)
	}
	return nil
}

func (p *plugin) Channels() (all []agent.Channel, _ error) {
	p.running.Store(true)
	for _, s := range p.speakers {
		all = append(all, agent.Channel{Name: s.part(), Run: s.run})
	}
	return all, nil
}

// Dispatch takes the notices. A reply is being spoken by now.
func (p *plugin) Dispatch(_ context.Context, t *agent.Turn) error {
	msg := t.Message
	if msg.Channel != name || !msg.Background || t.Reply == "" {
		return nil
	}
	i := slices.IndexFunc(p.speakers, func(s *speaker) bool { return s.peer == msg.Peer })
	switch {
	case i < 0:
		return fmt.Errorf("a notice is lost, since xiaoai.speakers has no %.64q", msg.Peer)
	case !p.running.Load():
		return errors.New("only `peep run` reaches the speakers")
	}
	p.speakers[i].queue(t.Reply)
	return nil
}

// Checks makes no sound.
func (p *plugin) Checks() []cli.Check {
	return []cli.Check{{Part: name, Run: func(ctx context.Context, exam *cli.Exam) {
		if len(p.speakers) == 0 {
			exam.Off(name, "no login: set xiaoai.cookie, or xiaoai.user and xiaoai.password, in peep.yaml to use a speaker")
		}
		for _, s := range p.speakers {
			d, err := s.find(ctx)
			if err == nil {
				_, _, err = p.cloud.history(ctx, d)
			}
			switch {
			case err != nil:
				exam.Fail(s.part(), "%v", err)
			case d.Presence == "offline":
				exam.Fail(s.part(), "%s is offline: check its power and Wi-Fi", d)
			default:
				exam.OK(s.part(), "%s", s.describe(d))
			}
		}
	}}}
}

// sleep reports whether all of the time has passed.
func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}
