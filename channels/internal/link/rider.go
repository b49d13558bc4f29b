package link

import "context"

const (
	maxRiderPayload = 32 << 10
	maxRiderQueue   = 64
)

// A Rider is another plugin that talks over a link's connection, and so shares
// its login, its will and its reconnection. Its messages are of the moment: they
// pass the outbox by, at QoS 0, and none is kept for the next connection.
// Its methods must not block.
type Rider interface {
	// Filters are whole ones, which may reach other devices' topics.
	Filters() []string
	// Connected gives the way to send before anything is received, and nil once that is lost.
	Connected(Send)
	// Receive gets all that comes on the connection, up to 32 KiB, in the broker's order.
	Receive(topic string, payload []byte, retained bool)
}

// Send queues a message on one of the device's own topics, given without its [Prefix].
// It drops the message if the connection is far behind.
type Send func(topic string, payload []byte, retained bool)

// Seat is the service that takes the one rider of the link to the house's broker, during Setup.
type Seat func(Rider)

// Seat implements [Seat].
func (l *Link) Seat(r Rider) { l.rider = r }

// carry sends the rider's messages, in their order, until stop is called.
func (c *connection) carry() (stop func()) {
	if c.rider == nil {
		return func() {}
	}
	ctx, cancel := context.WithCancel(c.alive)
	queue := make(chan message, maxRiderQueue)
	go func() {
		for {
			select {
			case m := <-queue:
				_ = c.publish(m) // serve meets the same fault
			case <-ctx.Done():
				return
			}
		}
	}()
	c.rider.Connected(func(topic string, payload []byte, retained bool) {
		select {
		case queue <- message{topic: topic, payload: payload, retained: retained}:
		default:
		}
	})
	return func() {
		c.rider.Connected(nil)
		cancel()
	}
}
