package handoff

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"example.com/peep/agent"
	"example.com/peep/internal/layer"
	"example.com/peep/internal/tokens"
	"example.com/peep/tape"
)

const (
	ceilingKey  = "ceiling"
	ceilingLife = 24 * time.Hour // the server may be changed, or may have been a fallback
	leastTalk   = 1000           // tokens that a conversation gets under any ceiling: a summary, and a little more
	elided      = "[the rest is left out to save room]"
)

// ceiling is a budget learnt from a server that takes less than peep was told.
type ceiling struct {
	Tokens  int       `json:"tokens"`
	Context int       `json:"context"` // what peep was told
	Time    time.Time `json:"time"`
}

// size is a request's, in tokens: the conversation, and all that cannot be shortened.
type size struct {
	talk, fixed int
	side        bool
}

func sizeOf(req agent.Request) size {
	whole := tokens.Request(req)
	req.Entries = nil
	fixed := tokens.Request(req)
	return size{talk: whole - fixed, fixed: fixed, side: req.Purpose != ""}
}

// budget is what no request may pass.
func (p *plugin) budget() int { return tokens.Budget(layer.Context(p.host)) }

func (p *plugin) holds(c ceiling) bool {
	return c.Context == layer.Context(p.host) && p.host.Now().Sub(c.Time).Abs() < ceilingLife
}

// show tells `peep status` of a ceiling, since it makes handoffs more frequent.
func (p *plugin) show(c ceiling) {
	var notes []string
	if p.holds(c) {
		notes = append(notes, fmt.Sprintf("the server refused a request as too long, so for a day they are kept to about %d tokens: set model.context to its true size", c.Tokens))
	}
	layer.Report(p.host, "context", nil, notes)
}

// room is how many tokens of conversation may go with a request's fixed part.
func (p *plugin) room(t *agent.Turn, fixed int) int {
	room, c := p.budget()-fixed, p.state.Get(t).ceiling
	if p.holds(c) {
		return min(room, max(c.Tokens-fixed, leastTalk))
	}
	return room
}

func (p *plugin) BeforeModel(ctx context.Context, t *agent.Turn, req *agent.Request) error {
	if req.Purpose == "" {
		if err := p.fit(ctx, t, req); err != nil {
			return err
		}
	} else if err := p.check(*req); err != nil {
		return err
	}
	p.state.Get(t).sent = sizeOf(*req)
	return nil
}

// AfterModel learns from an overflow. A server does not say by how much a
// request was too long, so the conversation's room is halved.
func (p *plugin) AfterModel(_ context.Context, t *agent.Turn, _ agent.Response, err error) error {
	if !errors.Is(err, agent.ErrOverflow) {
		return nil
	}
	s := p.state.Get(t)
	s.overflowed = s.overflowed || !s.sent.side
	if s.sent.fixed+s.sent.talk > p.budget() {
		return nil // the model's plugin has just learnt the true size
	}
	if s.sent.talk <= leastTalk {
		return nil // a shorter conversation would not have helped, so the refusal teaches nothing
	}
	s.ceiling = ceiling{s.sent.fixed + s.sent.talk/2, layer.Context(p.host), p.host.Now()}
	return p.host.Stage(t, ceilingKey, s.ceiling)
}

// fit gives up, as far as it must: the history for a summary, the turn's oldest
// tool traffic, and the summary too.
func (p *plugin) fit(ctx context.Context, t *agent.Turn, req *agent.Request) error {
	s := p.state.Get(t)
	why, most := "budget", math.MaxInt
	excess := func() int {
		size := sizeOf(*req)
		return size.talk - min(most, p.room(t, size.fixed))
	}
	if s.overflowed { // there is one more try, and the true limit may be far below the new ceiling
		why, most, s.overflowed = "overflow", leastTalk, false
	} else if excess() <= 0 && len(t.Prompt.History) < maxHistory {
		return nil
	}

	own := req.Entries
	for len(own) > 0 && (own[0].Turn != t.ID || own[0].Kind == tape.Anchor) {
		own = own[1:]
	}
	least := *req
	least.Entries = elide(own, tokens.Request(*req))
	if err := p.check(least); err != nil {
		return err // the history is not given up in vain
	}

	if hasTalk(t.Prompt.History) {
		if err := p.handOff(ctx, t, why); err != nil {
			return err
		}
		if memory := p.memory(); memory != nil {
			req.Facts = layer.AddFact(req.Facts, memory.Recall(t))
		}
	}
	req.Entries = slices.Concat(t.Prompt.History, own)
	req.Entries = elide(req.Entries, excess())
	if p.check(*req) != nil {
		*req = least
	}
	return nil
}

func (p *plugin) check(req agent.Request) error {
	if size := sizeOf(req); size.fixed+size.talk > p.budget() {
		return fmt.Errorf("the message needs about %d tokens and the rest of the request %d, but the model has room for %d: send less at once, or raise model.context",
			size.talk, size.fixed, p.budget())
	}
	return nil
}

// elide tries to save excess tokens, oldest first: in tools' results, then in their arguments.
func elide(entries []tape.Entry, excess int) []tape.Entry {
	entries = slices.Clone(entries)
	for _, kind := range []tape.Kind{tape.ToolResult, tape.ToolCall} {
		for i, e := range entries {
			if e.Kind != kind || excess <= 0 {
				continue
			}
			had, short := tokens.Text(e.Text), "{}"
			if kind == tape.ToolResult {
				short = layer.Clip(e.Text, max(0, had-excess-tokens.Text(elided))) + elided
			}
			if saved := had - tokens.Text(short); saved > 0 {
				entries[i].Text, excess = short, excess-saved
			}
		}
	}
	return entries
}
