// Package bus is the house's own connection to an MQTT broker, apart from the
// conversation's, so that nothing a device sends can hold up a reply.
//
// It speaks MQTT 3.1.1 at QoS 0, since a command that comes late or twice is
// worse than one that is known to be lost. It reads the packets itself, to hand
// a list of thousands of devices on as a stream.
//
// Callbacks run one at a time, so a bridge needs no lock. A payload is valid until its handler returns.
package bus

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"

	"example.com/peep/internal/contain"
	"example.com/peep/internal/fanout"
	"example.com/peep/internal/home"
)

// The limits of what is taken in, in bytes.
const (
	MostPayload = 256 << 10
	MostStream  = 32 << 20
	mostTopic   = 512
	mostLevels  = 32

	mostWildcards = 1000 // filters that are tried on every message
)

// ErrDown is the error of a command while there is no connection. None is kept for later.
var ErrDown = errors.New("the broker is not connected: see `peep status`")

// Message is what a handler gets.
type Message struct {
	Topic   string
	Payload []byte
	Body    io.Reader   // in place of Payload, for [Bus.Stream]
	Origin  home.Origin // Retained or Live
}

// Bus routes messages to the bridges of a house.
type Bus struct {
	House *home.House

	calls sync.Mutex // held round each callback, and so over the rest
	stay  int        // counts connections
	wild  []string   // the filters that no lookup of a topic finds
	route map[string][]*handler
	hooks []func()
	asks  []func() (topic, payload string)
	fresh map[string]bool // filters to subscribe to or, if false, to leave
	wake  chan struct{}

	writing sync.Mutex
	session *session
}

type handler struct {
	run    func(Message)
	stream bool
	heard  int // the stay in which it last got a message
}

// New makes a bus. [Bus.Serve] connects it.
func New(house *home.House) *Bus {
	return &Bus{House: house, route: map[string][]*handler{}, fresh: map[string]bool{}, wake: make(chan struct{}, 1)}
}

// Handle subscribes, from a callback or before Serve. A filter that [CheckFilter] refuses gets nothing.
func (b *Bus) Handle(filter string, run func(Message)) (cancel func()) {
	return b.add(filter, &handler{run: run})
}

// Stream is Handle for payloads too large to hold, on a topic with no other handler.
func (b *Bus) Stream(topic string, run func(Message)) (cancel func()) {
	return b.add(topic, &handler{run: run, stream: true})
}

func (b *Bus) add(filter string, h *handler) (cancel func()) {
	if CheckFilter(filter) != nil {
		return func() {}
	}
	if strings.ContainsAny(strings.TrimSuffix(filter, "/+"), "+#") && b.route[filter] == nil {
		if len(b.wild) >= mostWildcards {
			b.House.Complain("wildcards", home.Problem{Source: "mqtt", What: filter, Why: fmt.Sprintf("%d topics with wildcards are the limit", mostWildcards)})
			return func() {}
		}
		b.wild = append(b.wild, filter)
	}
	b.route[filter] = append(b.route[filter], h)
	b.fresh[filter] = true
	fanout.Nudge(b.wake)
	return func() { b.remove(filter, h) }
}

// remove leaves a filter along with its last handler.
func (b *Bus) remove(filter string, h *handler) {
	h.run = nil
	b.route[filter] = slices.DeleteFunc(b.route[filter], func(other *handler) bool { return other == h })
	if len(b.route[filter]) > 0 {
		return
	}
	delete(b.route, filter)
	b.wild = slices.DeleteFunc(b.wild, func(other string) bool { return other == filter })
	b.fresh[filter] = false
	fanout.Nudge(b.wake)
}

// OnSettled adds a callback for when a new connection has brought all that is retained.
func (b *Bus) OnSettled(hook func()) { b.hooks = append(b.hooks, hook) }

// Stay tells one connection from the next. What was heard in an earlier one may be out of date.
func (b *Bus) Stay() int { return b.stay }

// Ask queues a request for a report. These go out slowly, to spare the radio, and
// one that has become needless by then gives no topic.
func (b *Bus) Ask(request func() (topic, payload string)) {
	if len(b.asks) < 2*home.MostDevices {
		b.asks = append(b.asks, request)
		fanout.Nudge(b.wake)
	}
}

// Publish sends a command, never retained. It is not for callbacks.
func (b *Bus) Publish(ctx context.Context, topic, payload string) error {
	if err := CheckTopic(topic); err != nil {
		return err
	}
	b.writing.Lock()
	s := b.session
	b.writing.Unlock()
	if s == nil {
		return ErrDown
	}
	return s.publish(ctx, topic, payload)
}

// handlers needs the lock.
func (b *Bus) handlers(topic string, retained bool) (found []*handler) {
	if reserved(topic) {
		return nil
	}
	for _, h := range b.route[topic] {
		if !retained || h.heard != b.stay { // else it is sent again for another's sake, and may be older than what h knows
			found = append(found, h)
		}
	}
	found = append(found, b.route[topic[:strings.LastIndexByte(topic, '/')+1]+"+"]...)
	for _, filter := range b.wild {
		if matches(filter, topic) {
			found = append(found, b.route[filter]...)
		}
	}
	return found
}

// deliver keeps one device's fault from the others.
func (b *Bus) deliver(h *handler, m Message) {
	h.heard = b.stay
	if h.run == nil {
		return
	}
	if err := contain.Call("its handler", func() error { h.run(m); return nil }); err != nil {
		b.House.Complain("fault "+m.Topic, home.Problem{Source: "mqtt", What: m.Topic, Why: err.Error()})
	}
}
