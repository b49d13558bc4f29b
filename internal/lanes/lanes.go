// Package lanes is the queue in which turns wait.
package lanes

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"example.com/peep/tape"
)

const (
	maxRunning    = 4   // turns at once, of which one place is kept for live talk
	maxPerSession = 32  // turns of one session, running or waiting
	maxQueued     = 256 // turns in all
)

// Queue runs one turn at a time for each session, under a global cap.
type Queue struct {
	mu     sync.Mutex
	places []*Place // in order of arrival, those running included
	closed bool
	joined sync.WaitGroup
}

// Place is one turn's.
type Place struct {
	session    tape.Session
	background bool
	running    bool
	start      chan struct{}
}

// ErrStopping is why turns are cancelled or refused when the device stops in good order.
var ErrStopping = errors.New("peep is stopping: ask again when it is back")

// Join takes a place, which must be left again.
func (q *Queue) Join(session tape.Session, background bool) (*Place, error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.closed {
		return nil, ErrStopping
	}
	own := slices.DeleteFunc(slices.Clone(q.places), func(p *Place) bool { return p.session != session })
	if len(own) >= maxPerSession || len(q.places) >= maxQueued {
		return nil, fmt.Errorf("too many messages are waiting (the limit is %d for a session, %d in all): wait for the replies", maxPerSession, maxQueued)
	}
	p := &Place{session: session, background: background, start: make(chan struct{})}
	q.places = append(q.places, p)
	q.joined.Add(1)
	q.advance()
	return p, nil
}

// Wait returns when the turn may start.
func (p *Place) Wait(ctx context.Context) error {
	select {
	case <-p.start:
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// Leave gives up a place, whether its turn ran or not.
func (q *Queue) Leave(p *Place) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.places = slices.DeleteFunc(q.places, func(other *Place) bool { return other == p })
	q.advance()
	q.joined.Done()
}

// advance starts all that may start: live talk first, then background work.
func (q *Queue) advance() {
	busy := map[tape.Session]bool{}
	for _, p := range q.places {
		if p.running {
			busy[p.session] = true
		}
	}
	start := func(background bool, limit int) {
		for _, p := range q.places {
			if p.background == background && !busy[p.session] && len(busy) < limit {
				p.running, busy[p.session] = true, true
				close(p.start)
			}
		}
	}
	start(false, maxRunning)
	start(true, maxRunning-1)
}

// Close refuses new turns, and waits for all to leave.
func (q *Queue) Close() {
	q.mu.Lock()
	q.closed = true
	q.mu.Unlock()
	q.joined.Wait()
}
