// Package steer lets a user break in on a running turn: "stop" cancels it, and
// any other message makes it give way.
//
// A turn gives way by skipping the calls that it has not started, and ending.
// The new message's turn finds all that on the tape, and carries on from there.
// So every message keeps its own turn, level and reply.
package steer

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"

	"example.com/peep/agent"
	"example.com/peep/agent/slash"
	"example.com/peep/internal/command"
	"example.com/peep/internal/phrase"
	"example.com/peep/internal/tool"
	"example.com/peep/tape"
)

var (
	errStopped = errors.New("stopped, as asked")
	errSkipped = errors.New("skipped, because the user has sent a new message")

	stopped  = phrase.Phrase{EN: "Stopped.", ZH: "已停止。"}
	nothing  = phrase.Phrase{EN: "Nothing is running.", ZH: "没有正在进行的事。"}
	handedOn = phrase.Phrase{EN: "I'll take that up with your next message.", ZH: "我会和你的下一条消息一起处理。"}
)

// New returns the plugin. It goes ahead of other guards in the list.
func New() agent.Plugin { return &plugin{config: config{Mode: "steer"}} }

type config struct {
	Mode string `oneof:"steer,wait"`
}

type plugin struct {
	config   config
	host     *agent.Host
	language string
	own      agent.Key[*visit]

	mu     sync.Mutex // also over the visits' fields
	visits []*visit   // of the turns that are running or waiting
}

// visit is what other turns may know of one.
type visit struct {
	session    tape.Session
	ctx        context.Context
	cancel     context.CancelCauseFunc
	background bool

	ahead   *visit // the turn that was running when this one came
	steers  bool
	stops   bool
	running bool
	gaveWay agent.Level // its level, once it has
}

func (*plugin) Name() string  { return "steer" }
func (p *plugin) Config() any { return &p.config }

func (p *plugin) Setup(host *agent.Host) error {
	p.host, p.language = host, host.Device.Language
	slash.Add(host, slash.Command{
		Name: "stop", Help: "cancel what this conversation is doing", Level: agent.Guest,
		Run: func(_ context.Context, t *agent.Turn, _ string) (string, error) {
			if p.own.Get(t).stops {
				return stopped.In(p.language), nil
			}
			return nothing.In(p.language), nil
		},
	})
	return nil
}

// Commands has the stop button, which says /stop in its caller's name if there is anything to stop.
func (p *plugin) Commands() []agent.Command {
	return []agent.Command{command.New("stop", agent.Guest, func(ctx context.Context, _ struct{}) (_ any, err error) {
		msg := command.Caller(ctx)
		p.mu.Lock()
		busy := slices.ContainsFunc(p.visits, func(v *visit) bool { return v.session == msg.Session && v.ctx.Err() == nil })
		p.mu.Unlock()
		msg.Text = "/stop"
		if busy {
			_, err = p.host.Ask(ctx, msg)
		}
		return nil, err
	})}
}

func (p *plugin) isStop(msg agent.Message) bool {
	more, ok := agent.Lookup[tool.Stop](p.host)
	return msg.Origin == "" && !msg.Unconfirmed && (phrase.IsStop(msg.Text) || ok && more(msg.Text))
}

func (p *plugin) Steer(ctx context.Context, t *agent.Turn) error {
	msg, stop := &t.Message, p.isStop(t.Message)
	v := &visit{session: msg.Session, ctx: ctx, cancel: t.Cancel, background: msg.Background}
	v.stops = stop && msg.Spoken // the wake word has done the cancelling
	v.steers = p.config.Mode == "steer" && !msg.FollowUp && !msg.Background && !msg.Unconfirmed && !msg.Aside
	p.own.Set(t, v)

	p.mu.Lock()
	defer p.mu.Unlock()
	p.visits = slices.DeleteFunc(p.visits, func(other *visit) bool { return other.ctx.Err() != nil })
	for _, other := range p.visits {
		switch {
		case other.session != v.session:
		case stop && (other.running || !other.background): // a reminder that waits is still wanted
			other.cancel(errStopped)
			v.stops, msg.Aside = true, false // the model must learn that the request was called off
		case other.running && !other.background:
			v.ahead = other
		}
	}
	p.visits = append(p.visits, v)
	return nil
}

// LoadState gives a steered turn the lower level.
func (p *plugin) LoadState(_ context.Context, t *agent.Turn) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	v := p.own.Get(t)
	if v.ahead != nil {
		t.Message.Level = min(t.Message.Level, cmp.Or(v.ahead.gaveWay, agent.Owner))
	}
	v.running, v.ahead = true, nil
	return nil
}

func (p *plugin) RunModel(_ context.Context, t *agent.Turn) error {
	if !p.own.Get(t).stops {
		return agent.ErrPass
	}
	t.Say(stopped.In(p.language))
	return nil
}

func (p *plugin) givesWay(t *agent.Turn) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	v := p.own.Get(t)
	if slices.ContainsFunc(p.visits, func(next *visit) bool { return next.ahead == v && next.steers && next.ctx.Err() == nil }) {
		v.gaveWay = t.Message.Level
	}
	return v.gaveWay != 0
}

func (p *plugin) BeforeTool(_ context.Context, t *agent.Turn, _ *agent.Call) error {
	if !t.Message.Aside && p.givesWay(t) {
		return errSkipped
	}
	return nil
}

// BeforeModel lets a turn's first request through: if that is all it needs, the
// new message is simply the next.
func (p *plugin) BeforeModel(_ context.Context, t *agent.Turn, req *agent.Request) error {
	calledTools := slices.ContainsFunc(t.Entries(), func(e tape.Entry) bool { return e.Kind == tape.ToolResult })
	if req.Purpose == "" && calledTools && p.givesWay(t) {
		return agent.ErrDone
	}
	return nil
}

func (p *plugin) Render(_ context.Context, t *agent.Turn) error {
	if p.own.Get(t).gaveWay != 0 && t.Reply == "" {
		t.Say(handedOn.In(p.language)) // too late for the tape, where the next turn carries on
	}
	return nil
}
