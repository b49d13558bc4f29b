package agent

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

// lanes runs one turn at a time for each session, under a global cap.
type lanes struct {
	mu     sync.Mutex
	queue  []*place // in order of arrival, those running included
	closed bool
	joined sync.WaitGroup
}

type place struct {
	session    tape.Session
	background bool
	running    bool
	start      chan struct{}
}

func (l *lanes) join(session tape.Session, background bool) (*place, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.closed {
		return nil, errors.New("peep is stopping: send it again later")
	}
	own := slices.DeleteFunc(slices.Clone(l.queue), func(p *place) bool { return p.session != session })
	if len(own) >= maxPerSession || len(l.queue) >= maxQueued {
		return nil, fmt.Errorf("too many messages are waiting (the limit is %d for a session, %d in all): wait for the replies", maxPerSession, maxQueued)
	}
	p := &place{session: session, background: background, start: make(chan struct{})}
	l.queue = append(l.queue, p)
	l.joined.Add(1)
	l.advance()
	return p, nil
}

func (p *place) wait(ctx context.Context) error {
	select {
	case <-p.start:
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

func (l *lanes) leave(p *place) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.queue = slices.DeleteFunc(l.queue, func(other *place) bool { return other == p })
	l.advance()
	l.joined.Done()
}

// advance starts all that may start: live talk first, then background work.
func (l *lanes) advance() {
	busy := map[tape.Session]bool{}
	for _, p := range l.queue {
		if p.running {
			busy[p.session] = true
		}
	}
	start := func(background bool, limit int) {
		for _, p := range l.queue {
			if p.background == background && !busy[p.session] && len(busy) < limit {
				p.running, busy[p.session] = true, true
				close(p.start)
			}
		}
	}
	start(false, maxRunning)
	start(true, maxRunning-1)
}

func (l *lanes) close() {
	l.mu.Lock()
	l.closed = true
	l.mu.Unlock()
	l.joined.Wait()
}
