package rooms

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"example.com/peep/internal/fanout"
	"example.com/peep/internal/intercom"
)

// tell is text for the boards of a room, or with no To for all.
type tell struct {
	ID   string `json:"id"`
	To   string `json:"to,omitempty"`
	Text string `json:"text"`
}

// outcome is a code, so that no neighbour's words reach the model.
type outcome string

const (
	said       outcome = "said"
	accepted   outcome = "accepted"
	offline    outcome = "offline"
	unlinked   outcome = "unlinked"
	unanswered outcome = "unanswered"
	speechless outcome = "speechless"
	quiet      outcome = "quiet"
	busy       outcome = "busy"
	stopped    outcome = "stopped"
	failed     outcome = "failed"
)

type wording struct {
	outcome
	sentence string
}

// wordings are in the order in which they are told.
var wordings = []wording{
	{said, "Said in %s."},
	{accepted, "It is being said in %s."},
	{stopped, "Somebody cut it short in %s."},
	{offline, "Not said in %s: offline."},
	{unlinked, "Not said in %s: the broker is not connected."},
	{speechless, "Not said in %s: no speaker."},
	{quiet, "Not said in %s: quiet hours."},
	{busy, "Not said in %s: too many messages."},
	{failed, "Not said in %s: speech failed."},
	{unanswered, "No answer from %s."},
}

// receipt says what has become of a tell. Accepted is followed by another.
type receipt struct {
	ID      string  `json:"id"`
	Outcome outcome `json:"outcome"`
}

// patience is how long a sender waits for a first receipt, and for the last.
type patience struct{ first, last time.Duration }

// A telling is a tell of this board's, on its way.
type telling struct {
	outcomes map[string]outcome // by board
	changed  chan struct{}
}

func (t *telling) has(wanted ...outcome) bool {
	for _, o := range t.outcomes {
		if slices.Contains(wanted, o) {
			return true
		}
	}
	return false
}

// Rooms implements [intercom.Service].
func (p *plugin) Rooms() (rooms []string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	boards := p.boards()
	if len(boards) == 1 {
		return nil
	}
	for _, n := range boards {
		if !slices.Contains(rooms, n.Room) {
			rooms = append(rooms, n.Room)
		}
	}
	return rooms
}

// Has implements [intercom.Service].
func (p *plugin) Has(to string) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return len(p.boards()) > 1 && len(p.audience(to, false)) > 0
}

// isEveryone also takes what a model may write in its place.
func isEveryone(to string) bool {
	return slices.Contains([]string{intercom.Everyone, "everybody", "everywhere", "all", "allrooms", "broadcast"}, spelling(to))
}

// audience needs the lock.
func (p *plugin) audience(to string, fromHere bool) []*neighbour {
	if isEveryone(to) {
		return slices.DeleteFunc(p.boards(), func(n *neighbour) bool { return n == &p.own && (fromHere || !n.Speaks) })
	}
	return slices.DeleteFunc(p.boards(), func(n *neighbour) bool { return !n.goesBy(to) })
}

// Tell implements [intercom.Service]. Nothing is kept for a room that is away:
// "dinner is ready" is no use an hour later.
func (p *plugin) Tell(ctx context.Context, to, text string, fromHere bool) (string, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	audience := p.audience(to, fromHere)
	if len(audience) == 0 {
		return "", fmt.Errorf("there is no room %.40q: see `peep rooms`", to)
	}
	m, t := tell{ID: rand.Text(), Text: text}, &telling{map[string]outcome{}, make(chan struct{}, 1)}
	if !isEveryone(to) {
		m.To = to
	}
	for _, n := range audience {
		switch {
		case n == &p.own:
			t.outcomes[n.name] = p.admit(p.me, m)
		case p.send == nil:
			t.outcomes[n.name] = unlinked
		case !n.online:
			t.outcomes[n.name] = offline
		default:
			t.outcomes[n.name] = unanswered
		}
	}
	p.tellings[m.ID] = t
	defer delete(p.tellings, m.ID)
	if t.has(unanswered) {
		p.publish(tellTopic, m)
	}
	for began := p.now(); t.has(unanswered, accepted) && ctx.Err() == nil; {
		limit := p.receipts.first
		if t.has(accepted) {
			limit = p.receipts.last
		}
		if limit -= p.now().Sub(began); limit <= 0 {
			break
		}
		p.await(ctx, t.changed, limit)
	}
	if !t.has(said, accepted, stopped) {
		return "", errors.New(t.account(audience))
	}
	return t.account(audience), nil
}

// account names a board too, if another in its room fared differently.
func (t *telling) account(audience []*neighbour) string {
	var sentences []string
	for _, w := range wordings {
		var rooms []string
		for _, n := range audience {
			differs := func(other *neighbour) bool { return other.Room == n.Room && t.outcomes[other.name] != w.outcome }
			switch {
			case t.outcomes[n.name] != w.outcome:
			case slices.ContainsFunc(audience, differs):
				rooms = append(rooms, fmt.Sprintf("%s (%s)", n.Room, n.name))
			default:
				rooms = append(rooms, n.Room)
			}
		}
		if rooms != nil {
			sentences = append(sentences, fmt.Sprintf(w.sentence, few(rooms)))
		}
	}
	return strings.Join(sentences, " ")
}

// settle takes a receipt. It needs the lock.
func (p *plugin) settle(from string, payload []byte) {
	var r receipt
	if json.Unmarshal(payload, &r) == nil && slices.ContainsFunc(wordings, func(w wording) bool { return w.outcome == r.Outcome }) {
		p.tellings[r.ID].note(from, r.Outcome)
	}
}

// note does nothing to a nil telling, which is one that is over.
func (t *telling) note(board string, o outcome) {
	if t != nil && (t.outcomes[board] == unanswered || t.outcomes[board] == accepted) {
		t.outcomes[board] = o
		fanout.Nudge(t.changed)
	}
}
