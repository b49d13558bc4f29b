package link

import (
	"cmp"
	"context"
	"errors"
	"os"
	"time"

	paho "github.com/eclipse/paho.mqtt.golang"
)

// sendNext publishes a message of the outbox, or else makes sure of the last.
func (c *connection) sendNext() (more bool, err error) {
	m, ok := c.outbox.take()
	switch {
	case ok && m.letter != nil:
		return true, c.sendLetter(m)
	case ok:
		return true, c.publish(m)
	case !c.unsure:
		return false, nil
	}
	// Any round trip would do, and this one changes nothing.
	if err = c.send(func() paho.Token { return c.client.Unsubscribe(c.prefix + "status") }); err == nil {
		c.confirm(nil)
	}
	return false, err
}

// sendLetter gives a letter up after a few tries: a broker may answer one that it dislikes by hanging up.
func (c *connection) sendLetter(m message) (err error) {
	if m.payload, err = c.mail.open(m.letter); m.payload == nil {
		return err
	}
	switch err = c.publish(m); {
	case err == nil && !c.opts.Receipts:
		c.confirm(m.letter)
	case err != nil && !errors.Is(err, os.ErrDeadlineExceeded):
		m.letter.tries++
		if m.letter.tries >= maxTries {
			c.mail.settle(func(l *letter) bool { return l == m.letter })
			c.host.Log.Error("the broker will not take a message, so it is dropped: check its access list and size limit",
				"topic", c.prefix+m.topic, "bytes", len(m.payload))
		}
	}
	return err
}

// confirm settles what was sent before the latest round trip. A broker
// acknowledges a message before it has passed it on or stored it, and may die in between.
func (c *connection) confirm(latest *letter) {
	c.mail.settle(func(l *letter) bool { return l.state == sent && l != latest })
	c.unsure = latest != nil
}

func (c *connection) publish(m message) error {
	return c.send(func() paho.Token { return c.client.Publish(c.prefix+m.topic, m.qos, m.retained, m.payload) })
}

// send is for paho's calls, which can block for half a minute on a connection that has just been lost.
func (c *connection) send(start func() paho.Token) error {
	queued := make(chan paho.Token, 1)
	go func() { queued <- start() }()
	select {
	case token := <-queued:
		return c.await(token, c.patience())
	case <-c.alive.Done():
		return context.Cause(c.alive)
	}
}

// patience is how long the broker may take to answer.
func (c *connection) patience() time.Duration { return cmp.Or(2*c.opts.Keepalive, time.Minute) }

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
