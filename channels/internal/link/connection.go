package link

import (
	"context"
	"errors"
	"fmt"
	"math"
	"net"
	"net/url"
	"slices"
	"strings"
	"time"

	paho "github.com/eclipse/paho.mqtt.golang"

	"example.com/peep/internal/contain"
	"example.com/peep/internal/pause"
)

const (
	firstPause   = 250 * time.Millisecond
	longestPause = 4 * time.Second
	grace        = 2 * time.Second // on a stop: for turns to end, and again for their replies to go out
	maxTries     = 4               // connections that one message may cost
	maxTopic     = math.MaxUint16 - len("result/")
	subRefused   = 0x80
)

// ErrHandshake is wrapped by the fault of a connection that never came up.
var ErrHandshake = errors.New("no handshake")

// RefusedFilter is the error of a subscription that the broker turned down.
type RefusedFilter string

func (f RefusedFilter) Error() string { return "refused the subscription to " + string(f) }

// A broker's access list must allow the first filters. Without the others, only their topics are lost.
var (
	vitalFilters = []string{"in/#", "say"}
	otherFilters = []string{"call/+", "media/+/in", "set/+"}
)

// keep connects, again and again, until ctx ends.
//
// Each connection gets a new paho client with a clean session. paho's own
// reconnection is slow, forgets subscriptions and reorders what it resends.
func (l *Link) keep(ctx context.Context) {
	pause.Reconnect(ctx, firstPause, longestPause, func() error { return l.connect(ctx) }, func(err error) {
		l.opts.Report(err)
		l.mail.resend(func(*letter) bool { return true })
	})
}

// lingering derives a context that ends a grace period after ctx does.
func lingering(ctx context.Context) (context.Context, context.CancelCauseFunc) {
	late, cancel := context.WithCancelCause(context.WithoutCancel(ctx))
	stop := context.AfterFunc(ctx, func() { time.AfterFunc(grace, func() { cancel(nil) }) })
	return late, func(cause error) { stop(); cancel(cause) }
}

// connection is one stay on the broker.
type connection struct {
	*Link
	alive  context.Context // its cause is why the connection was lost
	wire   *wire
	client paho.Client
	state  []byte // as last published
	unsure bool   // the broker has acknowledged letters, and has not been heard from since
}

// connect serves one connection until it is lost or ctx ends.
func (l *Link) connect(ctx context.Context) error {
	conn, err := l.opts.Dial(ctx)
	if err != nil {
		return fmt.Errorf("%w: %w", ErrHandshake, err)
	}
	alive, cut := lingering(ctx)
	defer cut(nil)
	context.AfterFunc(alive, func() { conn.Close() }) // frees a write that is stuck

	c := &connection{Link: l, alive: alive, wire: newWire(conn, l.prefix, 2*l.opts.Keepalive)}
	c.client = paho.NewClient(c.options().SetConnectionLostHandler(func(_ paho.Client, err error) { cut(err) }))
	defer c.client.Disconnect(uint(grace.Milliseconds() / 4))
	if err = c.serve(ctx); err != nil {
		conn.Close() // with no goodbye, so that the broker publishes the will
	}
	return err
}

// login has a client log in over conn, and over no other.
func (l *Link) login(conn net.Conn) *paho.ClientOptions {
	return paho.NewClientOptions().
		AddBroker("tcp://unused").
		SetCustomOpenConnectionFn(func(*url.URL, paho.ClientOptions) (net.Conn, error) { return conn, nil }).
		SetAutoReconnect(false).
		SetProtocolVersion(4).
		SetUsername(l.opts.Username).
		SetPassword(l.opts.Password)
}

func (c *connection) options() *paho.ClientOptions {
	return c.login(c.wire).
		SetClientID("peep-"+c.host.Device.Name).
		SetWill(c.prefix+"status", "offline", 1, true).
		SetKeepAlive(c.opts.Keepalive).
		SetPingTimeout(math.MaxInt64). // the wire notices silence, and can tell it from a long packet
		SetDefaultPublishHandler(c.handle)
}

func (c *connection) handle(_ paho.Client, m paho.Message) {
	if c.rider != nil && len(m.Payload()) <= maxRiderPayload {
		if err := contain.Call("a rider", func() error { c.rider.Receive(m.Topic(), m.Payload(), m.Retained()); return nil }); err != nil {
			c.warn("a message is lost", err)
		}
	}
	// A retained message is an old one, and an empty one only clears such. The
	// longest topics leave no room for the topic of an answer.
	if m.Retained() || len(m.Payload()) == 0 || len(m.Topic()) > maxTopic {
		return
	}
	if topic, ok := strings.CutPrefix(m.Topic(), c.prefix); ok {
		if err := contain.Call(c.opts.Channel, func() error { c.receive(topic, m.Payload()); return nil }); err != nil {
			c.warn("a message is lost", err)
		}
	}
}

func (c *connection) serve(ctx context.Context) error {
	if err := c.await(c.client.Connect(), min(c.patience(), 10*time.Second)); err != nil {
		return fmt.Errorf("%w: %w", ErrHandshake, err)
	}
	defer c.carry()()
	if err := c.subscribe(); err != nil {
		return err
	}
	changed := c.watch()
	if err := c.greet(); err != nil {
		return err
	}
	c.opts.Report(nil)
	var err error
	for err == nil {
		select {
		case <-changed:
			err = c.publishState()
		case <-c.outbox.ready:
			_, err = c.sendNext()
		case <-c.alive.Done():
			err = context.Cause(c.alive)
		case <-ctx.Done():
			return c.leave()
		}
	}
	return err
}

func (c *connection) subscribe() error {
	var all []string
	qos := map[string]byte{}
	for _, filter := range slices.Concat(vitalFilters, otherFilters) {
		all = append(all, c.prefix+filter)
		qos[c.prefix+filter] = 1
	}
	if c.rider != nil {
		for _, filter := range c.rider.Filters() {
			all = append(all, filter)
			qos[filter] = 0
		}
	}
	token := c.client.SubscribeMultiple(qos, nil)
	if err := c.await(token, c.patience()); err != nil {
		return err
	}
	granted := token.(*paho.SubscribeToken).Result()
	for i, filter := range all {
		if granted[filter] != subRefused {
			continue
		}
		if i < len(vitalFilters) {
			return RefusedFilter(filter)
		}
		c.host.Log.Warn("the broker " + RefusedFilter(filter).Error() + ": allow it in the broker's access list")
	}
	return nil
}

func (c *connection) leave() (err error) {
	for more := true; more; {
		if more, err = c.sendNext(); err != nil {
			return err
		}
	}
	if err := c.publishState(); err != nil {
		return err
	}
	return c.publishStatus("offline")
}
