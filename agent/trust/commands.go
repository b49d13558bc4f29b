package trust

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"time"

	"example.com/peep/agent"
	"example.com/peep/channels"
	"example.com/peep/internal/command"
	"example.com/peep/tape"
)

func (p *plugin) Commands() []agent.Command {
	return []agent.Command{command.New("questions", agent.Owner, p.list), p.button("yes"), p.button("no")}
}

// Dispatch lets owners elsewhere know that there is something to answer.
func (p *plugin) Dispatch(_ context.Context, t *agent.Turn) error {
	if p.asks.Get(t) != nil && t.Err == nil {
		p.host.Publish(channels.Signal{Type: "question"})
	}
	return nil
}

// questions are those on the tape, some of which may have run out.
func (p *plugin) questions() ([]question, error) {
	records, err := p.host.Tape().Records(p.Name(), prefix)
	all := make([]question, len(records))
	for i, r := range records {
		err = errors.Join(err, json.Unmarshal(r.Value, &all[i]))
	}
	return all, err
}

func (p *plugin) list(context.Context, struct{}) (any, error) {
	type row struct {
		Code    string       `json:"code"`
		Text    string       `json:"text"`
		Session tape.Session `json:"session"`
		Left    int          `json:"left"` // seconds
	}
	all, err := p.questions()
	rows, now := []row{}, p.host.Now()
	for _, q := range all {
		if q.open(now) {
			left := patience - now.Sub(q.Asked)
			rows = append(rows, row{q.Code, mayI.In(p.host.Device.Language, q.risk()), q.From.Session, int(left / time.Second)})
		}
	}
	return rows, err
}

// button answers by a code, so that a stale button cannot allow a later call.
// The answer is a turn of the caller's, and its channel shows the outcome.
func (p *plugin) button(word string) agent.Command {
	return command.New(word, agent.Owner, func(ctx context.Context, args struct{ Code json.Number }) (any, error) {
		all, err := p.questions()
		i := slices.IndexFunc(all, func(q question) bool { return q.Code == args.Code.String() })
		if i < 0 {
			return nil, errors.Join(err, errors.New("that question has been answered or dropped: ask again if you still want it"))
		}
		msg := command.Caller(ctx)
		msg.Text, msg.Background = "/"+word+" "+all[i].Code, msg.Spoken // only a notice is said aloud
		if all[i].Direct && all[i].From.Session == msg.Session && !msg.Spoken {
			msg.Text = word // which lets the model go on from the result
		}
		_, err = p.host.Submit(context.WithValue(context.WithoutCancel(ctx), codeKey{}, all[i].Code), msg)
		return nil, err
	})
}

// codeKey marks the context of a plain yes or no that is meant for one question alone.
type codeKey struct{}
