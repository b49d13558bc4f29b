package mqtt

import "sync"

const (
	maxKept    = 2 << 20 // bytes in an outbox
	maxOffered = maxKept / 4
)

// message is something to publish, under the device's prefix.
type message struct {
	topic    string
	payload  []byte
	qos      byte
	retained bool
	tries    int // connections that ended while it was on its way
}

func (m message) size() int { return len(m.topic) + len(m.payload) + 64 }

// outbox holds messages for a link, in order. Adding one never blocks.
type outbox struct {
	ready chan struct{} // has a value when there may be something to take

	mu    sync.Mutex
	queue []message
	size  int
}

func newOutbox() *outbox { return &outbox{ready: make(chan struct{}, 1)} }

// offer adds a message that can be done without, if there is plenty of room.
// So neither deltas nor a flood of refusals can crowd out a reply.
func (o *outbox) offer(m message) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.size+m.size() <= maxOffered {
		o.push(m)
	}
}

// keep adds a message, and reports whether it fitted without the loss of the oldest.
func (o *outbox) keep(m message) (fitted bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	fitted = true
	for o.size+m.size() > maxKept && len(o.queue) > 0 {
		o.pop()
		fitted = false
	}
	o.push(m)
	return fitted
}

// take removes the oldest message.
func (o *outbox) take() (_ message, ok bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if len(o.queue) == 0 {
		return message{}, false
	}
	o.signal()
	return o.pop(), true
}

// putBack undoes take.
func (o *outbox) putBack(m message) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.queue, o.size = append([]message{m}, o.queue...), o.size+m.size()
	o.signal()
}

func (o *outbox) push(m message) {
	o.queue, o.size = append(o.queue, m), o.size+m.size()
	o.signal()
}

func (o *outbox) pop() message {
	m := o.queue[0]
	o.queue[0] = message{} // lets the payload go
	o.queue, o.size = o.queue[1:], o.size-m.size()
	return m
}

func (o *outbox) signal() {
	select {
	case o.ready <- struct{}{}:
	default:
	}
}
