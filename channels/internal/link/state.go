package link

import (
	"bytes"
	"time"

	paho "github.com/eclipse/paho.mqtt.golang"

	"example.com/peep/agent"
	"example.com/peep/channels"
	"example.com/peep/internal/fanout"
	"example.com/peep/internal/lazy"
)

// countDelay is how long a new count of tokens may wait for other news: the state goes to every phone.
const countDelay = time.Second

// quoted finds a server's own words in a fault, where they may repeat the conversation.
var quoted = lazy.Regexp(`(?s) \(.*\)`)

// greet publishes what is retained: the greeting, the state and the status. The
// greeting's topic is not among peep's own, so a broker that keeps hanging up on it is spared it.
func (c *connection) greet() error {
	if c.opts.Greeting != nil && c.snubs < maxTries {
		topic, payload := c.opts.Greeting()
		if err := c.send(func() paho.Token { return c.client.Publish(topic, 1, true, payload) }); err != nil {
			if c.snubs++; c.snubs == maxTries {
				c.host.Log.Warn("the broker will not take a message: allow it in the broker's access list", "topic", topic)
			}
			return err
		}
		c.snubs = 0
	}
	if err := c.publishState(); err != nil {
		return err
	}
	return c.publishStatus("online")
}

// watch passes signals on, and tells of events that may change the state.
func (c *connection) watch() <-chan struct{} {
	changed, events := make(chan struct{}, 1), c.host.Subscribe(c.alive)
	go func() {
		counted := time.AfterFunc(countDelay, func() { fanout.Nudge(changed) })
		defer counted.Stop()
		for e := range events {
			if wake, ok := e.(agent.Wake); ok {
				e = channels.Signal{Type: "wake", Name: wake.Word}
			}
			switch e.(type) {
			case channels.Signal:
				c.outbox.offer("", message{topic: "event", payload: encode(e)})
			case agent.Usage:
				counted.Reset(countDelay)
			case agent.Phase, agent.Mood, agent.Volume, agent.Muted, agent.Health:
				fanout.Nudge(changed)
			}
		}
	}()
	return changed
}

func (c *connection) publishStatus(status string) error {
	return c.publish(message{topic: "status", payload: []byte(status), qos: 1, retained: true})
}

// publishState reads the whole status, since events can be lost.
func (c *connection) publishState() error {
	status := c.host.Status()
	for i, h := range status.Health {
		status.Health[i].Detail = quoted().ReplaceAllString(h.Detail, "")
	}
	state := encode(status)
	if bytes.Equal(state, c.state) {
		return nil
	}
	c.state = state
	return c.publish(message{topic: "state", payload: state, qos: 1, retained: true})
}
