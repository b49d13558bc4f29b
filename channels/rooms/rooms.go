// Package rooms makes one assistant of the boards on the house's broker.
// docs/rooms.md gives the topics and payloads.
//
// Each board retains a [card], and the others keep it as a [neighbour]. Those that
// hear the same wake word settle in a [round] which of them answers. A [telling]
// is text for other rooms' speakers. A board publishes only under its own name, and
// times everything by its own monotonic clock.
package rooms

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"example.com/peep/agent"
	"example.com/peep/channels/internal/link"
	"example.com/peep/internal/aloud"
	"example.com/peep/internal/fanout"
	"example.com/peep/internal/hours"
	"example.com/peep/internal/intercom"
)

const name = "rooms"

// The topics, under peep/NAME/.
const (
	statusTopic = "status"
	cardTopic   = "room"
	claimTopic  = "room/claim"
	takeTopic   = "room/take"
	sayingTopic = "room/saying"
	tellTopic   = "room/tell"
	toldTopic   = "room/told/" // + the sender
)

// New returns the plugin. It goes after voice and mqtt.
func New() agent.Plugin {
	return &plugin{
		config: config{Enabled: true, Wait: 200 * time.Millisecond},
		now:    time.Now, receipts: patience{2 * time.Second, 4 * time.Second},
		neighbours: map[string]*neighbour{}, rounds: map[string]*round{}, tellings: map[string]*telling{},
		moved: make(chan struct{}, 1), speech: make(chan speech, maxWaiting),
		tells: rate.NewLimiter(rate.Every(time.Minute/tellsAMinute), tellsAMinute),
	}
}

type config struct {
	Enabled bool          `bare:""`
	Group   string        // only boards of one group vie for a wake word
	Gain    float64       `range:"-40,40"`     // dB, added to the level at which this board hears one
	Wait    time.Duration `range:"50ms,300ms"` // for the others' claims
	Quiet   string        // hours in which a broadcast is not spoken here
}

type plugin struct {
	config   config
	host     *agent.Host
	me       string
	quiet    hours.Span
	seated   bool // there is a broker
	now      func() time.Time
	receipts patience

	moved  chan struct{} // a neighbour has come, gone or changed
	speech chan speech

	mu         sync.Mutex
	send       link.Send // nil while the broker is away
	own        neighbour
	neighbours map[string]*neighbour
	rounds     map[string]*round // the latest, by wake word
	unechoed   time.Time         // when a claim or take went out that has not come back
	spoke      time.Time         // when this board fell silent
	phase      agent.Phase
	entered    *round              // this board's latest, until it has its command
	tellings   map[string]*telling // of this board, by id
	seen       []string            // the latest ids of others'
	tells      *rate.Limiter
}

func (*plugin) Name() string  { return name }
func (p *plugin) Config() any { return &p.config }

func (p *plugin) Setup(host *agent.Host) (err error) {
	p.host, p.me = host, host.Device.Name
	if p.quiet, err = hours.Parse("rooms.quiet", p.config.Quiet); err != nil {
		return err
	}
	if !plain(p.config.Group) {
		return fmt.Errorf("rooms.group is %.70q: give a name of at most %d bytes", p.config.Group, maxName)
	}
	p.own = neighbour{name: p.me, online: true, card: p.describe()}
	seat, ok := agent.Lookup[link.Seat](host)
	if !ok {
		return nil
	}
	if !p.config.Enabled {
		seat(absentee{})
		return nil
	}
	p.seated = true
	seat(p)
	agent.Provide[intercom.Service](host, p)
	if voice, ok := agent.Lookup[aloud.Service](host); ok {
		voice.Arbitrate(p.arbitrate)
	}
	return nil
}

func (p *plugin) Channels() ([]agent.Channel, error) {
	if !p.seated {
		return nil, nil
	}
	return []agent.Channel{{Name: name, Run: func(ctx context.Context) error {
		var announcer sync.WaitGroup
		defer announcer.Wait()
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		announcer.Go(func() { p.announce(ctx) })
		p.follow(ctx)
		return nil
	}}}, nil
}

// follow keeps the others told of this board, and the health list of the others.
func (p *plugin) follow(ctx context.Context) {
	const gather = 250 * time.Millisecond // a house that starts up makes one line of the log
	events := p.host.Subscribe(ctx)
	p.refresh()
	p.report()
	var due <-chan time.Time
	for {
		select {
		case <-ctx.Done():
			return
		case <-p.moved:
			if due == nil {
				due = time.After(gather)
			}
		case <-due:
			due = nil
			p.report()
		case e := <-events:
			switch e := e.(type) {
			case agent.Health, agent.Muted:
				p.refresh()
			case agent.Phase:
				p.notePhase(e)
			case agent.Saying:
				p.noteSaying(e.Text)
			}
		}
	}
}

// Filters implements [link.Rider].
func (p *plugin) Filters() []string {
	const anyone = "peep/+/"
	return []string{anyone + statusTopic, anyone + cardTopic, anyone + cardTopic + "/+", anyone + toldTopic + p.me}
}

// Connected implements [link.Rider]. Who is online is known only while the broker is there.
func (p *plugin) Connected(send link.Send) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.send, p.unechoed = send, time.Time{}
	for _, n := range p.neighbours {
		n.online = false
	}
	for _, r := range p.rounds {
		fanout.Nudge(r.changed)
	}
	fanout.Nudge(p.moved)
	p.publish(cardTopic, p.own.card)
}

// Receive implements [link.Rider].
func (p *plugin) Receive(topic string, payload []byte, retained bool) {
	from, topic, _ := strings.Cut(strings.TrimPrefix(topic, "peep/"), "/")
	if from == "" || !plain(from) {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	switch {
	case topic == statusTopic || topic == cardTopic:
		p.meet(from, topic, payload)
	case retained: // an old one
	case topic == claimTopic || topic == takeTopic || topic == sayingTopic:
		p.overhear(from, topic, payload)
	case topic == tellTopic && from != p.me:
		p.take(from, payload)
	case topic == toldTopic+p.me:
		p.settle(from, payload)
	}
}

// publish needs the lock. Only the card is retained.
func (p *plugin) publish(topic string, message any) {
	if p.send != nil {
		payload, _ := json.Marshal(message) // texts and finite numbers
		p.send(topic, payload, topic == cardTopic)
	}
}

// absentee withdraws the card of a board that takes no part, so that none waits for it.
type absentee struct{}

func (absentee) Filters() []string            { return nil }
func (absentee) Receive(string, []byte, bool) {}

func (absentee) Connected(send link.Send) {
	if send != nil {
		send(cardTopic, nil, true)
	}
}
