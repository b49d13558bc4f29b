package link

import (
	"slices"
	"sync"

	"example.com/peep/internal/fanout"
)

// Limits on the messages that can be done without.
const (
	maxOfferedPeers = 256
	maxOfferedEach  = 256 << 10 // bytes
	maxOffered      = 4 << 20
)

// message is something to publish.
type message struct {
	topic    string
	payload  []byte
	qos      byte
	retained bool
	letter   *letter // stands for the payload
}

func (l *letter) message() message { return message{topic: "out/" + l.peer, qos: 1, letter: l} }

func (m message) size() int { return len(m.topic) + len(m.payload) + 64 }

// outbox holds messages in order for each peer, and takes the peers in turn,
// so that none waits behind another's flood. Adding one never blocks.
type outbox struct {
	ready chan struct{} // has a value when there may be something to take

	mu     sync.Mutex
	queues []*queue // none of them empty
	size   int
}

type queue struct {
	peer     string
	messages []message
	size     int
}

// offer adds a message if there is room.
func (o *outbox) offer(peer string, m message) {
	o.mu.Lock()
	defer o.mu.Unlock()
	room := len(o.queues) < maxOfferedPeers
	if q := o.find(peer); q != nil {
		room = q.size < maxOfferedEach
	}
	if room && o.size < maxOffered {
		o.insert(peer, m, false)
	}
}

// post adds a letter. The mail has limits of its own.
func (o *outbox) post(l *letter) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.insert(l.peer, l.message(), false)
}

// putBack adds letters ahead of all else, and in one step, so that they leave in order.
func (o *outbox) putBack(letters []*letter) {
	o.mu.Lock()
	defer o.mu.Unlock()
	for _, l := range slices.Backward(letters) {
		o.insert(l.peer, l.message(), true)
	}
}

// recall takes out a letter that has been dropped.
func (o *outbox) recall(l *letter) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if q := o.find(l.peer); q != nil {
		if i := slices.IndexFunc(q.messages, func(m message) bool { return m.letter == l }); i >= 0 {
			o.remove(q, i)
		}
	}
}

// take removes the oldest message of the peer whose turn it is.
func (o *outbox) take() (_ message, ok bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if len(o.queues) == 0 {
		return message{}, false
	}
	q := o.queues[0]
	o.queues = append(o.queues[1:], q)
	fanout.Nudge(o.ready)
	return o.remove(q, 0), true
}

func (o *outbox) find(peer string) *queue {
	if i := slices.IndexFunc(o.queues, func(q *queue) bool { return q.peer == peer }); i >= 0 {
		return o.queues[i]
	}
	return nil
}

func (o *outbox) insert(peer string, m message, first bool) {
	q := o.find(peer)
	if q == nil {
		q = &queue{peer: peer}
		o.queues = append(o.queues, q)
	}
	if first {
		q.messages = slices.Insert(q.messages, 0, m)
	} else {
		q.messages = append(q.messages, m)
	}
	q.size, o.size = q.size+m.size(), o.size+m.size()
	fanout.Nudge(o.ready)
}

func (o *outbox) remove(q *queue, i int) message {
	m := q.messages[i]
	q.size, o.size = q.size-m.size(), o.size-m.size()
	if q.messages = slices.Delete(q.messages, i, i+1); len(q.messages) == 0 {
		o.queues = slices.DeleteFunc(o.queues, func(other *queue) bool { return other == q })
	}
	return m
}
