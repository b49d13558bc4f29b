// Package child makes peep a child's toy, on the channels that a parent names
// and for the peers that their own channels say are children's.
//
// A child is a guest. So the kernel and each plugin, also one that is written
// later, keep the household's tools, commands, skills and memory away, and keep
// the child's words out of memory. This plugin adds a persona, quiet hours and
// daily minutes, narrows the tools to a list, and lends two small ones.
package child

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"example.com/peep/agent"
	"example.com/peep/agent/slash"
	"example.com/peep/channels"
	"example.com/peep/internal/config"
	"example.com/peep/internal/hours"
	"example.com/peep/internal/limits"
	"example.com/peep/internal/tool"
	"example.com/peep/tape"
)

const name = "child"

// New returns the plugin. It goes ahead of all that ask for a yes, answer a
// message or read the history, and after steer, so that "stop" always works.
func New() agent.Plugin { return &plugin{} }

type plugin struct {
	section any // as written: to have one at all turns the mode on
	config  settings
	quiet   hours.Span
	host    *agent.Host
	tools   []agent.Tool

	meter  meter
	timing sync.Mutex // over the record of the child's timers
}

func (*plugin) Name() string          { return name }
func (p *plugin) Config() any         { return &p.section }
func (p *plugin) Tools() []agent.Tool { return p.tools }

func (p *plugin) Setup(host *agent.Host) error {
	p.host, p.config = host, defaults()
	p.config.Enabled = p.section != nil
	agent.Provide[channels.ChildMode](host, p)
	if err := config.Decode(p.section, name, &p.config); err != nil || !p.config.Enabled {
		return err
	}
	return p.turnOn()
}

// Cover implements [channels.ChildMode].
func (p *plugin) Cover(channel, peer string) error {
	if !p.config.Enabled {
		p.config.Channels = []string{none}
		if err := p.turnOn(); err != nil {
			return err
		}
	}
	p.config.Channels = append(p.config.Channels, channel+":"+peer)
	p.persona()
	return nil
}

func (p *plugin) turnOn() (err error) {
	if p.quiet, err = p.config.check(); err != nil {
		return err
	}
	p.config.Enabled, p.config.Channels = true, slices.DeleteFunc(p.config.Channels, isNone)
	p.tools = []agent.Tool{p.countdownTool(), p.loudnessTool()}
	agent.Provide[limits.Service](p.host, func(channel, peer string) (limits.Sound, bool) {
		return limits.Sound{Volume: p.config.Volume, Pause: p.config.Pause}, p.config.covers(channel, peer)
	})
	slash.Add(p.host, slash.Command{Name: name, Args: "[+MINUTES]", Help: "show the child's minutes, or add some for today", Run: p.command})
	p.persona()
	return nil
}

// fromChild also goes by the session, which a plugin's turn there has in common
// with the child's own.
func (p *plugin) fromChild(msg agent.Message) bool {
	channel, peer, _ := strings.Cut(string(msg.Session), ":")
	return p.config.Enabled && msg.Level < agent.Owner && (p.config.covers(msg.Channel, msg.Peer) || p.config.covers(channel, peer))
}

// Admit also meets each timer and task when it comes due, whenever it was set.
func (p *plugin) Admit(_ context.Context, msg *agent.Message) error {
	if !p.fromChild(*msg) {
		return nil
	}
	msg.Level = agent.Guest
	if byHand(*msg) {
		if words, _ := p.refusal(); words != "" { // unsaid, or a motion sensor would wake the child to say so
			return errors.New("it is the child's quiet hours, or today's minutes are used")
		}
	}
	return nil
}

// LoadState hides what grown-ups have said in this session, as before the mode
// was on. It hides refused turns too, which a small model would imitate.
func (p *plugin) LoadState(_ context.Context, t *agent.Turn) error {
	if !p.fromChild(t.Message) {
		return nil
	}
	own := map[string]bool{} // by turn, since what closes one after a power cut has no level
	for _, e := range t.Prompt.History {
		own[e.Turn] = own[e.Turn] || e.Level == agent.Guest.String()
		if e.Role == tape.Assistant && isRefusal(e.Text) { // it ends its turn
			own[e.Turn] = false
		}
	}
	t.Prompt.History = slices.DeleteFunc(t.Prompt.History, func(e tape.Entry) bool { return !own[e.Turn] })
	return nil
}

func (p *plugin) BuildPrompt(_ context.Context, t *agent.Turn) error {
	if p.fromChild(t.Message) {
		t.Prompt.System = append(t.Prompt.System, agent.Layer{Name: name, Text: p.persona()})
	}
	return nil
}

// allows is a list of what a child may use, so a tool that comes later is denied.
func (p *plugin) allows(msg agent.Message, name string) bool {
	switch child := p.fromChild(msg); name {
	case countdown:
		return child || !p.config.Enabled
	case loudness:
		return child && msg.Channel == room || !p.config.Enabled
	case "clock", "skill", tool.ReadMore:
		return true
	default:
		return !child
	}
}

func (p *plugin) BeforeModel(_ context.Context, t *agent.Turn, req *agent.Request) error {
	req.Tools = slices.DeleteFunc(req.Tools, func(offered agent.Tool) bool { return !p.allows(t.Message, offered.Name) })
	return nil
}

func (p *plugin) BeforeTool(_ context.Context, t *agent.Turn, call *agent.Call) error {
	switch {
	case p.allows(t.Message, call.Name):
		return nil
	case p.fromChild(t.Message):
		return fmt.Errorf("%s is not for children", call.Name)
	}
	return fmt.Errorf("%s is only for the child: use timer or volume", call.Name)
}
