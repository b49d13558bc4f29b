package agent

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"example.com/peep/internal/contain"
	"example.com/peep/internal/tags"
	"example.com/peep/tape"
)

// Turn is one message on its way to a reply.
type Turn struct {
	ID      string
	Message Message
	Prompt  Prompt
	Reply   string                  // all that was said so far
	Err     error                   // why the turn failed; set before the state is saved
	Cancel  context.CancelCauseFunc // ends the turn; safe from any goroutine

	kernel  *Kernel
	gate    *gate
	watch   *contain.Watch // times the hooks
	watcher *contain.Watch // times Message.Watch
	spare   *Turn          // as it was before the hook that is running
	state   map[any]any
	filter  tags.Filter
	unsaved string       // said, and not yet recorded
	answer  Response     // the model's last, until it is recorded
	entries []tape.Entry // recorded by this turn
	staged  tape.Batch   // recorded, and not yet committed
}

// arm readies a turn for hooks. A spare shares nothing with it that either can change.
func (t *Turn) arm(w *contain.Watch) {
	t.watch, t.spare, t.Prompt = w, new(Turn), Prompt{}
	t.filter = tags.Filter{Text: t.said, Mood: func(name string) { t.emit(Mood(name)) }}
	t.entries, t.staged.Entries, t.staged.Records = slices.Clip(t.entries), slices.Clip(t.staged.Entries), slices.Clip(t.staged.Records)
	w.Keep, w.Resume = func() { *t.spare = *t }, t.spare.arm
}

// live is t, or its spare if a hook hung. That hook keeps t, with which it can no longer act.
func (t *Turn) live() *Turn {
	for t.watch.Lost() {
		t = t.spare
	}
	return t
}

// Say adds to the reply and streams it. <think> blocks and mood tags are taken
// out here, however they are split, so that no channel meets them.
func (t *Turn) Say(delta string) { t.filter.Write(delta) }

func (t *Turn) said(text string) {
	t.unsaved += text
	if t.unsaved == text && t.Reply != "" && !strings.HasSuffix(t.Reply, "\n") {
		text = "\n" + text // the model goes on after a tool call
	}
	t.Reply += text
	t.emit(Text{t.ID, text})
}

// Record stages entries for the tape, stamped with the turn's session, id, level
// and time. Whatever was said since the last call goes ahead of them as a message.
func (t *Turn) Record(entries ...tape.Entry) {
	t.filter.Flush()
	if text := strings.TrimSpace(t.unsaved); text != "" {
		said := tape.Entry{Kind: tape.Message, Role: tape.Assistant, Text: text, Failed: t.Err != nil}
		entries = slices.Concat([]tape.Entry{said}, entries)
	}
	t.unsaved = ""
	for _, e := range entries {
		e.Session, e.Turn, e.Time = t.Message.Session, t.ID, t.kernel.now()
		e.Level, e.Aside = t.Message.Level.String(), t.Message.Aside && e.Kind != tape.Anchor
		if e.Role == tape.Assistant || e.Kind == tape.ToolCall {
			e.Model, e.Opaque, t.answer.Opaque = t.answer.Model, t.answer.Opaque, nil
		}
		t.entries = append(t.entries, e)
		t.staged.Entries = append(t.staged.Entries, e)
	}
}

// Entries are those that the turn has recorded, starting with the request.
func (t *Turn) Entries() []tape.Entry { return slices.Clone(t.entries) }

// Commit puts what is staged on the tape: at once, or for an unconfirmed turn
// when it is confirmed. A failure cancels the turn.
func (t *Turn) Commit() (err error) {
	lost := t.watch.Pause(func() {
		batch, failed := t.staged, make(chan error, 1)
		t.gate.pass(func() {
			if err := t.kernel.opts.Store.Commit(batch); err != nil {
				t.Cancel(err)
				failed <- err
			}
		})
		select {
		case err = <-failed: // it stays staged, and the turn's last commit tries again
		default:
			t.staged = tape.Batch{}
		}
	})
	return cmp.Or(lost, err)
}

func (t *Turn) emit(e Event) {
	watch, paced, at := t.Message.Watch, t.Message.Paced, contain.Site{Plugin: t.Message.Channel, Hook: "Message.Watch"}
	send := func() {
		if _, mood := e.(Mood); !mood || !paced {
			t.kernel.bus.publish(e)
		}
		if watch == nil {
			return
		}
		if err := t.watcher.Call(at, contain.Long, func() error { watch(e); return nil }); err != nil {
			t.Cancel(err)
		}
	}
	_ = t.watch.Pause(func() { t.gate.pass(send) }) // a hook that was left behind is not heard
}

// Key holds a plugin's state in a turn. Each key is a slot of its own, which
// only those who have the key can reach. Use it by pointer.
type Key[T any] struct{ _ byte } // not empty, so that no two share an address

// Get returns the turn's value, or T's zero value.
func (k *Key[T]) Get(t *Turn) T {
	v, _ := t.state[k].(T)
	return v
}

// Set stores a value for the rest of the turn.
func (k *Key[T]) Set(t *Turn, v T) {
	t.state = maps.Clone(t.state) // the spare has the old map
	t.state[k] = v
}
