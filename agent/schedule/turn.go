package schedule

import (
	"context"
	"encoding/json"
	"time"

	"example.com/peep/agent"
	"example.com/peep/internal/jobs"
)

const owedKey = "owed/" // + the job's id

// owed is a reply that is on the tape, and that its channel may not have had.
type owed struct {
	To   agent.Message `json:"to"`
	Due  time.Time     `json:"due"`
	Text string        `json:"text"`
	Kind kind          `json:"kind,omitempty"`
}

// firingOf is nil for any turn but a job's own: one that its tools start inherits the context.
func firingOf(ctx context.Context, t *agent.Turn) *firing {
	if f, ok := ctx.Value(firingKey{}).(*firing); ok && f.msg.Origin == t.Message.Origin {
		return f
	}
	return nil
}

// LoadState moves a task on in the commit of its request, so that its tools
// never run twice. A ring ends its turn here, before that commit and before any
// prompt is built: all of it lands at once, and leaves recovery nothing to close.
func (p *plugin) LoadState(ctx context.Context, t *agent.Turn) error {
	f := firingOf(ctx, t)
	if f == nil {
		return nil
	}
	if f.job.Kind != task {
		f.ran = f.take()
		t.Say(f.job.ring(f.due, p.host.Device.Language))
		return agent.ErrDone
	}
	if !f.take() {
		return agent.ErrDone
	}
	jobs.Task.Set(t, f.job.Text)
	err := p.advance(f, func(key string, v any) error {
		err := p.commit(t, key, v)
		f.ran = err == nil
		return err
	})
	if err == nil && !f.ran {
		return agent.ErrDone
	}
	return err
}

// SaveState notes the reply as owed, and moves a ring on.
func (p *plugin) SaveState(ctx context.Context, t *agent.Turn) error {
	f := firingOf(ctx, t)
	if f == nil || !f.ran || t.Err != nil || t.Reply == "" {
		return nil
	}
	f.owed = true
	if err := p.host.Stage(t, owedKey+f.job.id, owed{f.msg, f.due, t.Reply, f.job.Kind}); err != nil || f.job.Kind == task {
		return err
	}
	return p.advance(f, func(key string, v any) error { return p.commit(t, key, v) })
}

func (p *plugin) commit(t *agent.Turn, key string, v any) error {
	if err := p.host.Stage(t, key, v); err != nil {
		return err
	}
	return t.Commit()
}

// Render marks a reply that is late, and silences a ring that has been heard.
func (p *plugin) Render(ctx context.Context, t *agent.Turn) error {
	if f := firingOf(ctx, t); f != nil && !f.ran {
		t.Reply = ""
	} else if f != nil && t.Reply != "" {
		t.Reply = p.late(f.due) + t.Reply
	}
	return nil
}

// repay delivers the replies that reached the tape just before peep was killed.
func (p *plugin) repay(ctx context.Context) error {
	records, err := p.host.Tape().Records(name, owedKey)
	for _, r := range records {
		var o owed
		if json.Unmarshal(r.Value, &o) == nil {
			p.host.Deliver(p.notice(ctx, o.Kind, o.Due), o.To, p.late(o.Due)+o.Text)
		}
		if cutShort(ctx, o.To) {
			break
		}
		p.paid(r.Key)
	}
	return err
}

// cutShort reports whether peep stopped while a notice may have been on its
// way to the speaker. If so, it is said again at the next start.
func cutShort(ctx context.Context, to agent.Message) bool { return to.Spoken && ctx.Err() != nil }

func (p *plugin) paid(key string) {
	if err := p.host.Save(key, nil); err != nil {
		p.host.Log.Error("a notice was delivered, and may be again at the next start", "err", err)
	}
}
