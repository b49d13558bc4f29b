package rooms

import (
	"context"
	"encoding/json"
	"math"
	"slices"
	"strings"
	"time"

	"example.com/peep/agent"
	"example.com/peep/internal/aloud"
	"example.com/peep/internal/fanout"
)

const (
	// After a round's last message, a wake word is still the same one, heard late.
	// Nobody can say it again in less.
	lateness = 800 * time.Millisecond
	// In dB, for a board that is interrupted: it has the conversation, and its
	// echo canceller takes something off the voice.
	incumbency = 6
	justSpoke  = 200 * time.Millisecond // the wake word silences it before it claims

	maxLevel     = 200 // dB either way
	wakesASecond = 1   // of a neighbour's claims, takes and sayings
	wakesAtOnce  = 30
)

// claim is the payload of a claim and, with no level, of a take.
type claim struct {
	Word  string  `json:"word"`
	Level float64 `json:"level,omitempty"` // dBFS
}

// wordOf goes by the phrase, since boards may have different models of it.
func wordOf(phrase string) string { return clip(strings.ToLower(phrase)) }

// A round is one utterance of a wake word, as this board learns of it.
//
// Each board that hears the word claims it. The loudest takes it once all have
// claimed or the wait is over, and the rest would a little later, in case that one
// has died. The first take wins. The broker gives all boards the takes in the same
// order, their own too, so they agree even if they have seen different claims.
type round struct {
	opened, touched time.Time
	levels          map[string]float64 // by board
	winner          string
	changed         chan struct{}
}

// leads breaks a tie by name.
func (r *round) leads(board string) bool {
	for other, level := range r.levels {
		if level > r.levels[board] || level == r.levels[board] && other < board {
			return false
		}
	}
	return true
}

// join adds a claim to its round. A board's second claim is of a new utterance. It needs the lock.
func (p *plugin) join(n *neighbour, c claim) *round {
	now, r := p.now(), p.rounds[c.Word]
	if r == nil || now.Sub(r.touched) > lateness || r.has(n.name) {
		r = &round{opened: now, levels: map[string]float64{}, changed: make(chan struct{}, 1)}
		p.rounds[c.Word] = r
	}
	r.levels[n.name], r.touched = c.Level, now
	n.level, n.claimed = c.Level, now
	fanout.Nudge(r.changed)
	return r
}

func (r *round) has(board string) bool {
	_, claimed := r.levels[board]
	return claimed
}

// rivals are the boards that may have heard a word too. It needs the lock.
func (p *plugin) rivals(word string) (rivals []*neighbour) {
	for _, n := range p.neighbours {
		if n.online && n.Group == p.own.Group && slices.Contains(n.Hears, word) {
			rivals = append(rivals, n)
		}
	}
	return rivals
}

// arbitrate implements [aloud.Arbiter]. In doubt it answers: two replies are better than none.
func (p *plugin) arbitrate(ctx context.Context, w aloud.Wake) (answer bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	c := claim{wordOf(w.Phrase), p.loudness(w)}
	if p.isBeingSaid(c.Word) {
		return false
	} else if p.rivals(c.Word) == nil {
		return true
	}
	r := p.join(&p.own, c)
	p.entered = r
	p.put(claimTopic, c)
	for taken := false; r.winner == "" && ctx.Err() == nil; {
		turn, echo := p.untilTurn(r, c.Word), p.untilEchoIsOverdue()
		if !taken && (turn <= 0 || echo <= 0) {
			taken = true
			p.put(takeTopic, claim{Word: c.Word})
			continue
		}
		if echo <= 0 {
			return true
		} else if taken {
			turn = echo
		}
		p.await(ctx, r.changed, min(turn, echo))
	}
	return r.winner == "" || r.winner == p.me
}

// await lets go of the lock meanwhile.
func (p *plugin) await(ctx context.Context, changed <-chan struct{}, limit time.Duration) {
	p.mu.Unlock()
	defer p.mu.Lock()
	select {
	case <-changed:
	case <-time.After(limit):
	case <-ctx.Done():
	}
}

func (p *plugin) loudness(w aloud.Wake) float64 {
	level := w.Level + p.config.Gain
	if p.phase == agent.Speaking || p.now().Sub(p.spoke) < justSpoke {
		level += incumbency
	}
	return math.Round(10*level) / 10
}

// untilTurn is how long this board should hold its take back.
func (p *plugin) untilTurn(r *round, word string) time.Duration {
	wait := p.config.Wait
	if !r.leads(p.me) {
		wait *= 2
	} else if !slices.ContainsFunc(p.rivals(word), func(n *neighbour) bool { return !r.has(n.name) }) {
		wait = 0
	}
	return r.opened.Add(wait).Sub(p.now())
}

// put publishes what the broker should send straight back.
func (p *plugin) put(topic string, c claim) {
	if p.unechoed.IsZero() {
		p.unechoed = p.now()
	}
	p.publish(topic, c)
}

// untilEchoIsOverdue finds a dead link long before its keepalive does. It stays
// overdue until one comes, so only the first wake word waits.
func (p *plugin) untilEchoIsOverdue() time.Duration {
	switch {
	case p.send == nil:
		return 0
	case p.unechoed.IsZero():
		return p.config.Wait
	}
	return p.unechoed.Add(p.config.Wait).Sub(p.now())
}

// overhear takes a claim, a take or a saying. It needs the lock.
func (p *plugin) overhear(from, topic string, payload []byte) {
	n := p.neighbours[from]
	if from == p.me {
		p.unechoed = time.Time{}
	} else if n == nil || n.Room == "" || n.Group != p.own.Group || !n.pace.AllowN(p.now(), 1) {
		return
	}
	var c claim
	switch {
	case topic == sayingTopic && n != nil:
		n.noteSaying(payload, p.now())
	case json.Unmarshal(payload, &c) != nil || math.Abs(c.Level) > maxLevel || !slices.Contains(p.own.Hears, c.Word):
	case topic == claimTopic && n != nil:
		p.defend(p.join(n, c), n, c)
	case topic == takeTopic:
		if r := p.rounds[c.Word]; r != nil && r.winner == "" && r.has(from) {
			r.winner, r.touched = from, p.now()
			fanout.Nudge(r.changed)
		}
	}
}

// defend keeps the floor if the wake word is said again while this board records
// the command, and so is deaf to it. Only boards that heard it the first time are within earshot.
func (p *plugin) defend(r *round, n *neighbour, c claim) {
	if last := p.entered; p.phase == agent.Listening && last != nil && last.winner == p.me && last.has(n.name) && !r.has(p.me) {
		c.Level = max(p.own.level, c.Level+1)
		p.join(&p.own, c)
		p.put(claimTopic, c)
		p.put(takeTopic, claim{Word: c.Word})
	}
}

func (p *plugin) notePhase(phase agent.Phase) {
	if phase != agent.Speaking {
		defer p.noteSaying("")
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	switch p.phase {
	case agent.Speaking:
		p.spoke = p.now()
	case agent.Listening: // a follow-up does hear the wake word
		p.entered = nil
	}
	p.phase = phase
}
