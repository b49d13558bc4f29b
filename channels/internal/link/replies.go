package link

import (
	"context"
	"time"

	"example.com/peep/agent"
	"example.com/peep/internal/tool"
)

// staged is the reply that goes on the tape with a turn's last commit.
type staged struct {
	key string
	envelope
}

func (l *Link) owns(t *agent.Turn) bool { return l.host != nil && t.Message.Channel == l.opts.Channel }

// SaveState stages the reply, so that no crash can come between it and its place in the mail.
func (l *Link) SaveState(ctx context.Context, t *agent.Turn) error {
	return l.write(ctx, t, func(key string, v any) error { return l.host.Stage(t, key, v) })
}

// Render stages it again, if an earlier plugin has changed it.
func (l *Link) Render(ctx context.Context, t *agent.Turn) error { return l.SaveState(ctx, t) }

// Dispatch sends the reply. One that had no turn, or has changed since the commit, is stored first.
func (l *Link) Dispatch(ctx context.Context, t *agent.Turn) error {
	if !l.owns(t) {
		return nil
	}
	if err := CheckPeer(t.Message.Peer); err != nil {
		return err
	}
	if t.Err != nil { // the commit may be what failed
		l.staged.Set(t, staged{key: l.staged.Get(t).key})
	}
	err := l.write(ctx, t, l.host.Save)
	if s := l.staged.Get(t); s.ID != "" {
		if l.answer(requestKey{s.Peer, s.ReplyTo}) && t.Reply != "" {
			l.announce(t.Reply)
		}
		l.mail.post(s.key, s.envelope, err == nil)
	}
	return err
}

// write stores the turn's reply, unless it is stored as it now stands.
func (l *Link) write(ctx context.Context, t *agent.Turn, store func(key string, v any) error) (err error) {
	if !l.owns(t) || CheckPeer(t.Message.Peer) != nil {
		return nil
	}
	s := l.staged.Get(t)
	e, ok := l.envelope(ctx, t, s.Time)
	if e == s.envelope {
		return nil
	}
	if s.key == "" {
		s.key, err = l.mail.newKey()
	}
	l.staged.Set(t, staged{s.key, e})
	switch {
	case err != nil:
		return err
	case !ok:
		return store(s.key, nil)
	}
	return store(s.key, e)
}

// envelope holds a turn's reply, dated now unless written says otherwise.
// A notice that says nothing has none, nor has a peer who was dismissed.
func (l *Link) envelope(ctx context.Context, t *agent.Turn, written time.Time) (e envelope, ok bool) {
	msg := t.Message
	silent := msg.Background && t.Reply == "" && t.Err == nil
	if silent || l.dismissed(requestKey{msg.Peer, id(msg.ID)}) {
		return e, false
	}
	if written.IsZero() {
		written = l.host.Now().Truncate(time.Millisecond)
	}
	r := reply{ID: tool.ReplyID(ctx, t), ReplyTo: id(msg.ID), Text: t.Reply, Question: tool.Question.Get(t), Time: written}
	if t.Err != nil {
		r.fail(t.Err)
	}
	return envelope{r, msg.Session, msg.Peer}, true
}

// refuse tells a sender why its request did not run.
func (l *Link) refuse(key requestKey, why error) {
	out := reply{ID: randomText(), ReplyTo: key.id, Time: l.host.Now().Truncate(time.Millisecond)}
	out.fail(why)
	l.outbox.offer(key.peer, message{topic: "out/" + key.peer, payload: encode(out), qos: 1})
}

func (l *Link) stream(key requestKey, e agent.Event) {
	switch e := e.(type) {
	case agent.Accepted:
		l.note(key.peer, progress{Accepted: key.id})
	case agent.Text:
		l.note(key.peer, progress{ReplyTo: key.id, Delta: e.Delta})
	case agent.ToolUse:
		l.note(key.peer, progress{ReplyTo: key.id, Tool: e.Name, Done: e.Done, Error: e.Failed})
	}
}

func (l *Link) note(peer string, p progress) {
	l.outbox.offer(peer, message{topic: "stream/" + peer, payload: encode(p)})
}
