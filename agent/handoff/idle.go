package handoff

import (
	"context"
	"encoding/json"
	"errors"
	"strings"
	"time"

	"example.com/peep/agent"
	"example.com/peep/internal/fanout"
	"example.com/peep/tape"
)

const (
	talkKey = "talk/" // + session: a spoken conversation is open there
	idle    = name + "/idle"
)

var errSpoken = errors.New("someone spoke")

// talk is when a spoken conversation last moved. As a record it outlasts a restart.
type talk struct {
	Time  time.Time   `json:"time"`
	Level agent.Level `json:"level"`
}

func spoken(msg agent.Message) bool { return msg.Channel == "voice" && !msg.Background && !msg.Aside }

func keyOf(t *agent.Turn) string { return talkKey + string(t.Message.Session) }

func (p *plugin) markTalk(t *agent.Turn) error {
	if !spoken(t.Message) {
		return nil
	}
	return p.host.Stage(t, keyOf(t), talk{p.host.Now(), t.Message.Level})
}

// left is how long a conversation stays open. A clock that was set back counts as time gone by.
func (p *plugin) left(last talk) time.Duration {
	return p.config.Idle - p.host.Now().Sub(last.Time).Abs()
}

func (p *plugin) overdue(t *agent.Turn) (bool, error) {
	var last talk
	err := p.host.Load(keyOf(t), &last)
	return last.Level != 0 && p.left(last) <= 0, err
}

// closeIfOverdue is for someone who speaks before the summary is made, as when
// peep has just come on. They do not wait for one.
func (p *plugin) closeIfOverdue(t *agent.Turn) error {
	if !spoken(t.Message) {
		return nil
	}
	overdue, err := p.overdue(t)
	if overdue && hasTalk(t.Prompt.History) {
		anchor(t, "idle", lastSummary(t.Prompt.History))
	}
	return err
}

// Steer takes a summary that is under way out of a person's path.
func (p *plugin) Steer(_ context.Context, t *agent.Turn) error {
	if t.Message.Origin == idle {
		p.closing.Store(t)
	} else if closing := p.closing.Load(); closing != nil && !t.Message.Background && closing.Message.Session == t.Message.Session {
		closing.Cancel(errSpoken)
	}
	return nil
}

func (p *plugin) RunModel(ctx context.Context, t *agent.Turn) error {
	if t.Message.Origin != idle {
		return agent.ErrPass
	}
	if overdue, err := p.overdue(t); !overdue { // it waited behind a new turn
		return err
	}
	if hasTalk(t.Prompt.History) {
		if err := p.handOff(ctx, t, "idle"); err != nil {
			return err
		}
	}
	return p.host.Stage(t, keyOf(t), nil)
}

func (p *plugin) Dispatch(_ context.Context, t *agent.Turn) error {
	if spoken(t.Message) {
		fanout.Nudge(p.spoke)
	}
	return nil
}

func (p *plugin) Channels() ([]agent.Channel, error) {
	return []agent.Channel{{Name: name, Run: p.watch}}, nil
}

// watch closes each spoken conversation when its time is up. With none open it sleeps.
func (p *plugin) watch(ctx context.Context) error {
	for ctx.Err() == nil {
		session, last, err := p.soonest()
		if err != nil {
			return err
		}
		var due <-chan time.Time
		if session != "" {
			due = time.After(p.left(last))
		}
		select {
		case <-ctx.Done():
		case <-p.spoke:
		case <-due:
			// The channel is the plugin's own, so that not even a failure is heard.
			_, err := p.host.Ask(ctx, agent.Message{
				Channel: name, Peer: "idle", Session: session, Level: last.Level, Origin: idle,
				Text: "The conversation is over.", Background: true, FollowUp: true, Aside: true,
			})
			if err != nil && !errors.Is(err, errSpoken) && ctx.Err() == nil {
				return err
			}
		}
	}
	return nil
}

func (p *plugin) soonest() (session tape.Session, first talk, err error) {
	records, err := p.host.Tape().Records(name, talkKey)
	for _, r := range records {
		var last talk
		if err := json.Unmarshal(r.Value, &last); err != nil {
			return "", first, err
		}
		if session == "" || p.left(last) < p.left(first) {
			session, first = tape.Session(strings.TrimPrefix(r.Key, talkKey)), last
		}
	}
	return session, first, err
}
