// Package ntfy pushes text to phones through an ntfy server. docs/push.md gives
// the config.
//
// Each topic has a queue and a sender of its own, so that neither a turn nor
// another topic waits for it.
package ntfy

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"time"

	"example.com/peep/agent"
	"example.com/peep/channels"
	"example.com/peep/internal/brief"
	"example.com/peep/internal/layer"
	"example.com/peep/internal/pause"
	"example.com/peep/internal/remote"
	"example.com/peep/tape"
)

const (
	name   = "ntfy"
	phones = "phone:" // starts the sessions whose own channel calls Push

	maxText    = 4095 // bytes: from 4096 on, ntfy makes an attachment of a message
	maxWaiting = 32   // for one topic

	longestPause = 5 * time.Minute
)

// New returns the plugin.
func New() agent.Plugin { return &plugin{firstPause: time.Second} }

type plugin struct {
	config     config
	host       *agent.Host
	topics     []*topic
	firstPause time.Duration

	mu sync.Mutex // over adding to a topic's queue, and its fault
}

func (*plugin) Name() string  { return name }
func (p *plugin) Config() any { return &p.config }

func (p *plugin) Setup(host *agent.Host) (err error) {
	p.host = host
	if p.topics, err = p.config.parse(); len(p.topics) > 0 {
		agent.Provide[channels.Push](host, p)
	}
	return err
}

func (p *plugin) Channels() ([]agent.Channel, error) {
	if len(p.topics) == 0 {
		return nil, nil
	}
	p.host.Report(name, agent.OK, "")
	return []agent.Channel{{Name: name, Run: func(ctx context.Context) error {
		var senders sync.WaitGroup
		for _, t := range p.topics {
			senders.Go(func() { p.serve(ctx, t) })
		}
		senders.Wait()
		return nil
	}}}, nil
}

// Dispatch pushes the notices of a peer whose channel cannot tell whether it is there.
func (p *plugin) Dispatch(_ context.Context, t *agent.Turn) error {
	to := t.Message.Channel + ":" + t.Message.Peer
	switch {
	case !t.Message.Background || strings.HasPrefix(to, phones):
	case t.Err != nil:
		p.Push(tape.Session(to), t.Err.Error())
	default:
		p.Push(tape.Session(to), t.Reply)
	}
	return nil
}

// Push implements [channels.Push].
func (p *plugin) Push(session tape.Session, text string) {
	text = strings.TrimSpace(strings.ToValidUTF8(text, "\uFFFD")) // or ntfy would take it for a file
	if len(text) > maxText {
		text = brief.Clip(text, maxText-len("…"))
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, t := range p.topics {
		if t.serves(session) && text != "" && !t.add(text) {
			p.host.Log.Warn("too many pushes wait, so the oldest is dropped", "to", session, "limit", maxWaiting)
		}
	}
}

// serve sends a topic's messages in order.
func (p *plugin) serve(ctx context.Context, t *topic) {
	client := remote.Private(30 * time.Second)
	defer client.CloseIdleConnections()
	for ctx.Err() == nil {
		select {
		case <-ctx.Done():
		case text := <-t.queue:
			p.deliver(ctx, client, t, text)
		}
	}
}

// deliver tries until a message is taken or refused for good.
func (p *plugin) deliver(ctx context.Context, client *http.Client, t *topic, text string) {
	for wait := p.firstPause; ; wait = min(2*wait, longestPause) {
		err := t.publish(ctx, client, p.host.Device.Name, text)
		if ctx.Err() != nil {
			return
		}
		p.report(t, err)
		atLeast, again := worthRetrying(err)
		if !again || !pause.For(ctx, max(wait, atLeast)) {
			return
		}
	}
}

func (p *plugin) report(of *topic, fault error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	of.fault = fault
	var faults []string
	for _, t := range p.topics {
		if t.fault != nil {
			faults = append(faults, fmt.Sprintf("no push for %s: %v", t.session, t.fault))
		}
	}
	layer.Report(p.host, name, faults, nil)
}
