// Package trust holds tools to the user's allow and deny lists, and gets an
// owner's yes for a risky call.
//
// No turn waits for that yes. It ends with a question, in peep's words and not
// the model's, and the turn that says yes makes the call.
package trust

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"example.com/peep/agent"
	"example.com/peep/agent/slash"
	"example.com/peep/internal/layer"
	"example.com/peep/internal/phrase"
	"example.com/peep/internal/tool"
)

// New returns the plugin.
func New() agent.Plugin { return &plugin{} }

type plugin struct {
	config config
	host   *agent.Host

	arrived  agent.Key[time.Time]
	asks     agent.Key[*question]     // what the turn will end with
	approved agent.Key[agent.Call]    // what the turn said yes to
	made     agent.Key[*agent.Result] // and how that ended
	taking   sync.Mutex               // so that two answers cannot both take a question
}

func (*plugin) Name() string  { return "trust" }
func (p *plugin) Config() any { return &p.config }

func (p *plugin) Setup(host *agent.Host) error {
	p.host = host
	agent.Provide[tool.Policy](host, p.config.permits)
	slash.Add(host,
		slash.Command{Name: "yes", Args: "[CODE]", Help: "allow the call that peep asked about", Run: p.command(true)},
		slash.Command{Name: "no", Args: "[CODE]", Help: "refuse it", Run: p.command(false)})
	return p.config.check()
}

func (p *plugin) BeforeTool(_ context.Context, t *agent.Turn, call *agent.Call) error {
	approved := p.approved.Get(t)
	switch {
	case !p.config.permits(t.Message.Level, call.Name):
		return tool.Forbidden(call.Name)
	case p.asks.Get(t) != nil:
		return errors.New("an earlier call waits for a yes: make this one again afterwards")
	case call.Risk == "":
		return nil
	case call.ID == approved.ID && call.Name == approved.Name && call.Args == approved.Args:
		call.Risk = ""
		p.approved.Set(t, agent.Call{})
		return nil
	}
	readBack, _ := agent.Lookup[tool.ReadBack](p.host)
	p.asks.Set(t, newQuestion(t.Message, *call, slices.Contains(readBack, call.Name)))
	tool.Waits.Set(t, true)
	return errors.New("it waits for an owner's yes")
}

func (p *plugin) BeforeModel(_ context.Context, t *agent.Turn, req *agent.Request) error {
	if req.Purpose == "" && p.asks.Get(t) != nil {
		return agent.ErrDone
	}
	req.Tools = slices.DeleteFunc(req.Tools, func(tool agent.Tool) bool { return !p.config.permits(t.Message.Level, tool.Name) })
	return nil
}

// SaveState puts the question last, whoever ran the turn.
func (p *plugin) SaveState(_ context.Context, t *agent.Turn) error {
	p.reportIdle(t)
	if result := p.made.Get(t); result != nil && t.Err != nil { // "try again" would have it made twice
		t.Err = nil
		t.Say(madeOnly.In(p.host.Device.Language, result.Text))
		t.Record()
	}
	q := p.asks.Get(t)
	if q == nil || t.Err != nil && !tool.ByName(t.Message) { // a call by name fails only for want of the yes
		return nil
	}
	t.Err, q.Asked, q.Done = nil, p.host.Now(), tool.Afterwards.Get(t)
	tool.Question.Set(t, q.Code)
	t.Say(q.text(p.host.Device.Language))
	if how, ok := agent.Lookup[tool.Gesture](p.host); ok && !q.Own && q.From.Session == "voice:room" {
		t.Say(" " + phrase.Phrase(how).In(p.host.Device.Language))
	}
	t.Record()
	return p.host.Stage(t, keyOf(t.Message.Session), q)
}

// reportIdle needs an owner's turn, since only that is offered every tool.
func (p *plugin) reportIdle(t *agent.Turn) {
	if t.Message.Level < agent.Owner || len(p.config.patterns()) == 0 {
		return
	}
	if tools, err := t.Tools(); err == nil {
		layer.Report(p.host, p.Name(), nil, p.config.idle(tools))
	}
}

// Steer notes when a message came: a yes that was sent before the question answers nothing.
func (p *plugin) Steer(_ context.Context, t *agent.Turn) error {
	p.arrived.Set(t, p.host.Now())
	if _, answers := phrase.Verdict(t.Message.Text); !answers || t.Message.Origin != "" {
		return nil
	}
	var q question
	err := p.host.Load(keyOf(t.Message.Session), &q)
	t.Message.Aside = t.Message.Aside || q.ByName && q.open(p.host.Now()) // like the command that it answers
	return err
}
