package agent

import (
	"context"
	"errors"
	"sync"
)

// ErrDropped ends an unconfirmed turn that was dropped or cancelled.
var ErrDropped = errors.New("the turn was dropped")

// Ticket is the submitter's hold on a turn.
type Ticket struct {
	turn *Turn
	done chan struct{}
}

// Wait returns the reply, once the turn is on the tape and dispatched.
func (t *Ticket) Wait() (string, error) {
	<-t.done
	turn := t.turn.live()
	return turn.Reply, turn.Err
}

// Confirm lets an unconfirmed turn act. Before it returns it makes the writes
// and sends the events that were held, in their order.
func (t *Ticket) Confirm() { t.turn.gate.decide(true) }

// Drop ends an unconfirmed turn as if it had never been. Once the turn is
// confirmed it does nothing.
func (t *Ticket) Drop() {
	if !t.turn.gate.decide(false) {
		t.turn.Cancel(ErrDropped)
	}
}

// gate stands between a turn and the world. Writes and events pass through it,
// tools wait at it, and sound is made from the events.
type gate struct {
	decided chan struct{}

	mu   sync.Mutex
	open bool
	held []func()
}

// pass does act now if the gate is open, or else when it opens.
func (g *gate) pass(act func()) {
	g.mu.Lock()
	open := g.open
	if !open {
		g.held = append(g.held, act)
	}
	g.mu.Unlock()
	if open {
		act()
	}
}

// decide opens or shuts the gate for good, and returns the decision that stands.
func (g *gate) decide(open bool) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	select {
	case <-g.decided:
		return g.open
	default:
	}
	if g.open = open; open {
		for _, act := range g.held {
			act()
		}
	}
	g.held = nil
	close(g.decided)
	return open
}

// wait reports whether the gate opened. If ctx ends first, it is shut.
func (g *gate) wait(ctx context.Context) bool {
	select {
	case <-g.decided:
	case <-ctx.Done():
	}
	return g.decide(false)
}
