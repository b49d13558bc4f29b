package mqtt

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math"
	"net"
	"net/url"
	"os"
	"regexp"
	"strings"
	"time"

	paho "github.com/eclipse/paho.mqtt.golang"

	"example.com/peep/agent"
	"example.com/peep/internal/pause"
)

const (
	firstPause   = 250 * time.Millisecond
	longestPause = 4 * time.Second
	grace        = 2 * time.Second // on a stop: for turns to end, and again for their replies to go out
	maxTries     = 4               // connections that one message may cost
	subRefused   = 0x80
)

var errHandshake = errors.New("no handshake")

// quoted finds a server's own words in a fault, where they may repeat the conversation.
var quoted = regexp.MustCompile(`(?s) \(.*\)`)

// link keeps the device on one broker, and its status and state true there.
//
// Each connection gets a new paho client with a clean session. paho's own
// reconnection is slow, forgets subscriptions and reorders what it resends.
type link struct {
	host    *agent.Host
	broker  broker
	outbox  *outbox
	filters []string
	// receive gets messages in order, and must not block. Like all topics
	// here, its own are without the prefix.
	receive func(topic string, payload []byte)
}

func (l *link) prefix() string { return "peep/" + l.host.Device.Name + "/" }

// keep connects, again and again, until ctx ends.
func (l *link) keep(ctx context.Context) {
	for wait := firstPause; ; wait = min(2*wait, longestPause) {
		began := time.Now()
		err := l.connect(ctx)
		if ctx.Err() != nil {
			return
		}
		l.host.Report(name, agent.Failed, l.broker.explain(err))
		if time.Since(began) > longestPause {
			wait = firstPause
		}
		if !pause.For(ctx, wait) {
			return
		}
	}
}

// lingering derives a context that ends a grace period after ctx does.
func lingering(ctx context.Context) (context.Context, context.CancelCauseFunc) {
	late, cancel := context.WithCancelCause(context.WithoutCancel(ctx))
	stop := context.AfterFunc(ctx, func() { time.AfterFunc(grace, func() { cancel(nil) }) })
	return late, func(cause error) { stop(); cancel(cause) }
}

// connection is one stay on the broker.
type connection struct {
	*link
	alive  context.Context // its cause is why the connection was lost
	wire   *wire
	client paho.Client
	state  []byte // as last published
}

// connect serves one connection until it is lost or ctx ends.
func (l *link) connect(ctx context.Context) error {
	conn, err := l.broker.dial(ctx)
	if err != nil {
		return fmt.Errorf("%w: %w", errHandshake, err)
	}
	alive, cut := lingering(ctx)
	defer cut(nil)
	context.AfterFunc(alive, func() { conn.Close() }) // frees a write that is stuck

	c := &connection{link: l, alive: alive, wire: newWire(conn, l.broker.patience())}
	c.client = paho.NewClient(c.options().SetConnectionLostHandler(func(_ paho.Client, err error) { cut(err) }))
	defer c.client.Disconnect(uint(grace.Milliseconds() / 4))
	if err = c.serve(ctx); err != nil {
		conn.Close() // with no goodbye, so that the broker publishes the will
	}
	return err
}

func (c *connection) options() *paho.ClientOptions {
	return paho.NewClientOptions().
		AddBroker("tcp://unused").
		SetCustomOpenConnectionFn(func(*url.URL, paho.ClientOptions) (net.Conn, error) { return c.wire, nil }).
		SetProtocolVersion(4).
		SetClientID("peep-"+c.host.Device.Name).
		SetUsername(c.broker.username).
		SetPassword(c.broker.password).
		SetWill(c.prefix()+"status", "offline", 1, true).
		SetAutoReconnect(false).
		SetKeepAlive(c.broker.keepalive).
		SetPingTimeout(math.MaxInt64). // the wire notices silence, and can tell it from a long packet
		SetDefaultPublishHandler(c.handle)
}

func (c *connection) handle(_ paho.Client, m paho.Message) {
	// A retained message is an old one, and an empty one only clears such. The
	// longest topic leaves no room for the topic of an answer.
	if m.Retained() || len(m.Payload()) == 0 || len(m.Topic()) == maxTopic {
		return
	}
	if topic, ok := strings.CutPrefix(m.Topic(), c.prefix()); ok {
		c.receive(topic, m.Payload())
	}
}

func (c *connection) serve(ctx context.Context) error {
	if err := c.await(c.client.Connect(), c.broker.connectTimeout()); err != nil {
		return fmt.Errorf("%w: %w", errHandshake, err)
	}
	if err := c.subscribe(); err != nil {
		return err
	}
	if err := c.publishStatus("online"); err != nil {
		return err
	}
	events := c.host.Subscribe(c.alive)
	c.host.Report(name, agent.OK, "connected to "+c.broker.url.Host)
	err := c.publishState()
	for err == nil {
		select {
		case <-events:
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
	filters := map[string]byte{}
	for _, filter := range c.filters {
		filters[c.prefix()+filter] = 1
	}
	token := c.client.SubscribeMultiple(filters, nil)
	if err := c.await(token, c.broker.patience()); err != nil {
		return err
	}
	granted := token.(*paho.SubscribeToken).Result()
	for _, filter := range c.filters {
		if granted[c.prefix()+filter] == subRefused {
			return refusedFilter(c.prefix() + filter)
		}
	}
	return nil
}

func (c *connection) leave() (err error) {
	for sent := true; sent; {
		if sent, err = c.sendNext(); err != nil {
			return err
		}
	}
	if err := c.publishState(); err != nil {
		return err
	}
	return c.publishStatus("offline")
}

// sendNext publishes the oldest message of the outbox. A broker may answer one
// that it dislikes by hanging up, so none is tried for ever.
func (c *connection) sendNext() (sent bool, err error) {
	m, ok := c.outbox.take()
	if !ok {
		return false, nil
	}
	if err = c.publish(m); err == nil {
		return true, nil
	}
	if m.tries++; m.tries < maxTries {
		c.outbox.putBack(m)
	} else {
		c.host.Log.Error("the broker will not take a message, so it is dropped: check its access list and size limit",
			"topic", c.prefix()+m.topic, "bytes", len(m.payload))
	}
	return false, err
}

func (c *connection) publishStatus(status string) error {
	return c.publish(message{topic: "status", payload: []byte(status), qos: 1, retained: true})
}

// publishState reads the whole status, since events can be lost.
func (c *connection) publishState() error {
	status := c.host.Status()
	for i, h := range status.Health {
		status.Health[i].Detail = quoted.ReplaceAllString(h.Detail, "")
	}
	state := encode(status)
	if bytes.Equal(state, c.state) {
		return nil
	}
	c.state = state
	return c.publish(message{topic: "state", payload: state, qos: 1, retained: true})
}

func (c *connection) publish(m message) error {
	// Publish can block for half a minute on a connection that has just been lost.
	queued := make(chan paho.Token, 1)
	go func() { queued <- c.client.Publish(c.prefix()+m.topic, m.qos, m.retained, m.payload) }()
	select {
	case token := <-queued:
		return c.await(token, c.broker.patience())
	case <-c.alive.Done():
		return context.Cause(c.alive)
	}
}

func (c *connection) await(token paho.Token, limit time.Duration) error {
	for {
		select {
		case <-token.Done():
			return token.Error()
		case <-c.alive.Done():
			return context.Cause(c.alive)
		case <-time.After(limit):
			if !c.wire.skipping.Load() {
				return os.ErrDeadlineExceeded
			}
		}
	}
}
