// Package mqtt is peep's remote API, over the house's broker. docs/mqtt.md
// gives the topics and payloads.
//
// The plugin turns requests into turns, and turns into messages. It leaves
// those in an outbox, so that no turn waits for the network. A link stays
// connected to one broker and empties the outbox into it. A payload belongs to
// whoever was handed it last.
package mqtt

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"time"

	"example.com/peep/agent"
	"example.com/peep/channels"
	"example.com/peep/internal/contain"
)

const (
	name = "mqtt"

	maxInbox  = 256 // requests that the kernel has yet to see
	maxSpeech = 16  // announcements that wait for the speaker
)

// New returns the plugin.
func New() agent.Plugin {
	return &plugin{
		config:  config{Keepalive: 15 * time.Second},
		inbox:   make(chan request, maxInbox),
		speech:  make(chan string, maxSpeech),
		pending: map[requestKey]*request{},
	}
}

type config struct {
	URL       string
	Username  string
	Password  string
	Owners    []string      // peers that are trusted as owners
	Keepalive time.Duration `range:"2s,10m"`
}

type plugin struct {
	config config
	host   *agent.Host
	link   *link // nil with no broker
	inbox  chan request
	speech chan string

	mu      sync.Mutex
	pending map[requestKey]*request // submitted, and not yet ended
}

func (*plugin) Name() string  { return name }
func (p *plugin) Config() any { return &p.config }

func (p *plugin) Setup(host *agent.Host) error {
	p.host = host
	if strings.TrimSpace(p.config.URL) == "" {
		return nil
	}
	for _, peer := range p.config.Owners {
		if err := checkPeer(peer); err != nil {
			return fmt.Errorf("mqtt.owners: %w", err)
		}
	}
	broker, err := parseBroker(p.config)
	if err != nil {
		return err
	}
	p.link = &link{host: host, broker: broker, outbox: newOutbox(), filters: []string{"in/#", "say"}, receive: p.receive}
	return nil
}

func (p *plugin) Channels() ([]agent.Channel, error) {
	if p.link == nil {
		p.host.Report(name, agent.Off, "no broker: set mqtt.url in peep.yaml to use one")
		return nil, nil
	}
	return []agent.Channel{{Name: name, Run: p.serve}}, nil
}

// serve runs turns under ctx, so that they outlast any one connection. The
// link in turn outlasts them, to carry their last words.
func (p *plugin) serve(ctx context.Context) error {
	var workers sync.WaitGroup
	defer workers.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	linked, hangUp := lingering(ctx)
	defer hangUp(nil)

	workers.Go(func() { p.speak(ctx) })
	workers.Go(func() { p.work(ctx); hangUp(nil) })
	p.link.keep(linked)
	return nil
}

// receive sorts what comes from the broker. It never blocks.
func (p *plugin) receive(topic string, payload []byte) {
	req, err := parseRequest(payload)
	if topic == "say" {
		if err != nil {
			p.host.Log.Warn("not announced", "err", err)
		} else {
			p.announce(req.text)
		}
		return
	}
	_, req.peer, _ = strings.Cut(topic, "/")
	if err == nil {
		err = checkPeer(req.peer)
	}
	if err != nil {
		p.refuse(req, err)
		return
	}
	select {
	case p.inbox <- req:
	default:
		p.refuse(req, fmt.Errorf("too many messages came at once (the limit is %d): wait for the replies", maxInbox))
	}
}

func (p *plugin) announce(text string) {
	select {
	case p.speech <- text:
	default:
		p.host.Log.Warn("not announced", "err", fmt.Sprintf("%d announcements are waiting: send fewer", maxSpeech))
	}
}

func (p *plugin) speak(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case text := <-p.speech:
			voice, ok := agent.Lookup[channels.Voice](p.host)
			if !ok {
				p.host.Log.Warn("not announced", "err", "this peep has no voice: see `peep status`")
				continue
			}
			if err := contain.Call("voice", func() error { return voice.Announce(ctx, text) }); err != nil && ctx.Err() == nil {
				p.host.Log.Warn("not announced", "err", err)
			}
		}
	}
}
