// Package notify lets the model send a message to another channel, or another room.
//
// The message is the reply of a background turn in the target's session. So its
// channel shows it as a notice, and an answer to it has its context.
package notify

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"example.com/peep/agent"
	"example.com/peep/channels"
	"example.com/peep/internal/intercom"
	"example.com/peep/internal/tool"
)

const (
	name   = "notify"
	origin = name + "/message"

	maxText      = intercom.MaxText
	maxPerMinute = 10
)

// New returns the plugin. List it ahead of the loop.
func New() agent.Plugin { return &plugin{} }

type plugin struct {
	host           *agent.Host
	alone, inHouse []agent.Tool // the one tool, as it is described without other rooms and with them
	listed         []target     // by their own channels
	running        atomic.Bool

	mu   sync.Mutex
	sent []time.Time // within the last minute
}

func (*plugin) Name() string { return name }

func (p *plugin) Tools() []agent.Tool {
	if rooms, ok := agent.Lookup[intercom.Service](p.host); ok && rooms.Has(intercom.Everyone) {
		return p.inHouse
	}
	return p.alone
}

func (p *plugin) Setup(host *agent.Host) error {
	p.host = host
	agent.Provide[channels.Directory](host, p)
	p.alone = []agent.Tool{tool.New("message", "Send text to another channel. Not for your reply.", agent.Household, p.send)}
	p.inHouse = []agent.Tool{tool.New("message", "Say text in another room, announce it, or send it to another channel. Not for your reply.", agent.Household,
		func(ctx context.Context, call agent.Call, args houseArguments) (string, error) {
			return p.send(ctx, call, arguments(args))
		})}
	return nil
}

// Channels has none to give, but is called only when the others are about to run.
func (p *plugin) Channels() ([]agent.Channel, error) {
	p.running.Store(true)
	return nil, nil
}

type arguments struct {
	To   string `help:"voice (aloud), term, or a peer like mqtt:ada" need:""`
	Text string `need:""`
}

// houseArguments name no room, so that the request stays the same as boards come and go.
type houseArguments struct {
	To   string `help:"a room's name, everyone (all rooms), voice (this room), term, or a peer like mqtt:ada" need:""`
	Text string `need:""`
}

func (p *plugin) send(ctx context.Context, call agent.Call, args arguments) (string, error) {
	switch {
	case strings.TrimSpace(args.Text) == "":
		return "", errors.New("the text is empty: say something")
	case len(args.Text) > maxText:
		return "", fmt.Errorf("the text has %d bytes and the limit is %d: shorten it", len(args.Text), maxText)
	case !p.running.Load():
		return "", errors.New("not sent: the other channels are open only under `peep run`")
	}
	to, err := p.resolve(args.To)
	if err != nil {
		return "", err
	}
	if !p.allow() {
		return "", fmt.Errorf("not sent: the limit is %d messages a minute: say it all in one, later", maxPerMinute)
	}
	if rooms, ok := agent.Lookup[intercom.Service](p.host); ok && to.Channel == elsewhere {
		return rooms.Tell(ctx, to.Peer, args.Text, call.From.Channel == room.Channel && !call.From.Background)
	}
	// There is no waiting for the turn: it may be queued behind the caller's own.
	_, err = p.host.Submit(context.WithoutCancel(ctx), agent.Message{
		Channel: to.Channel, Peer: to.Peer, Level: call.From.Level, Origin: origin, Background: true, FollowUp: true,
		Text: fmt.Sprintf("[Pass on this message from %q]\n%s", target{Channel: call.From.Channel, Peer: call.From.Peer}, args.Text),
	})
	if err != nil {
		return "", fmt.Errorf("not sent: %w", err)
	}
	return fmt.Sprintf("It is on its way to %s.", to), nil
}

// RunModel passes a message on, with no model.
func (*plugin) RunModel(_ context.Context, t *agent.Turn) error {
	if t.Message.Origin != origin {
		return agent.ErrPass
	}
	_, text, _ := strings.Cut(t.Message.Text, "\n")
	t.Say(text)
	return nil
}

func (p *plugin) allow() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	now := p.host.Now()
	p.sent = slices.DeleteFunc(p.sent, func(then time.Time) bool { return now.Sub(then).Abs() >= time.Minute }) // the clock may step back
	if len(p.sent) >= maxPerMinute {
		return false
	}
	p.sent = append(p.sent, now)
	return true
}
