package control

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"example.com/peep/agent"
	"example.com/peep/internal/command"
	"example.com/peep/internal/limits"
	"example.com/peep/tape"
)

const (
	maxTurns   = 100       // in a page of history
	maxHistory = 128 << 10 // bytes of text, past which a page takes no further turn
)

type historyQuery struct {
	Session tape.Session
	Before  tape.ID
	Limit   int
}

// exchange is a turn as its user saw it.
type exchange struct {
	ID    string    `json:"id"`
	Time  time.Time `json:"time"`
	Asked string    `json:"asked,omitempty"`
	Tools []string  `json:"tools,omitempty"`
	Text  string    `json:"text,omitempty"`
	Error bool      `json:"error,omitempty"`
	Open  bool      `json:"open,omitempty"` // it has no last word, as while it runs
}

type page struct {
	Turns  []exchange `json:"turns"`
	Before tape.ID    `json:"before,omitempty"` // asks for the page before this one
}

// history gives a session's latest turns, oldest first.
func history(ctx context.Context, host *agent.Host, q historyQuery) (page, error) {
	caller := command.Caller(ctx)
	q.Session = cmp.Or(q.Session, caller.Session)
	overseen := q.Session == "voice:room" || limits.Reined(host, q.Session) // nobody's own, or a child's
	if q.Session != caller.Session && (!overseen || caller.Level < agent.Owner) {
		return page{}, errors.New(`that is not your conversation: leave "session" out`)
	}
	limit := min(max(cmp.Or(q.Limit, 30), 1), maxTurns)
	p, size := page{Turns: []exchange{}}, 0
	var turn []tape.Entry // newest first
	add := func() {
		if x := exchangeOf(turn); x.Asked+x.Text != "" {
			p.Turns, size = slices.Insert(p.Turns, 0, x), size+len(x.Asked)+len(x.Text)
		}
		turn = nil
	}
	for before := q.Before; ; {
		entries, err := host.Tape().Read(tape.Query{Session: q.Session, Before: before, Limit: 64, Newest: true})
		if len(entries) == 0 {
			add()
			return p, err
		}
		for _, e := range slices.Backward(entries) {
			if len(turn) > 0 && (e.Turn != turn[0].Turn || e.Turn == "") {
				add()
				if len(p.Turns) >= limit || size > maxHistory {
					p.Before = before
					return p, nil
				}
			}
			turn, before = append(turn, e), e.ID
		}
	}
}

func exchangeOf(newestFirst []tape.Entry) (x exchange) {
	for _, e := range slices.Backward(newestFirst) {
		x.ID, x.Time = e.Turn, cmp.Or(x.Time, e.Time)
		if e.Kind != tape.Anchor && (e.Kind != tape.Event || e.Name == "error") {
			x.Open = e.Role != tape.Assistant && e.Kind != tape.Event
		}
		switch {
		case e.Role == tape.User && e.Name == "":
			x.Asked = e.Text
		case e.Role == tape.Assistant && x.Text != "":
			x.Text += "\n" + e.Text
		case e.Role == tape.Assistant:
			x.Text = e.Text
		case e.Kind == tape.ToolCall:
			x.Tools = append(x.Tools, e.Name)
		case e.Kind == tape.Event && e.Name == "error":
			x.Text, x.Error = e.Text, true
		}
	}
	return x
}
