package agent

import (
	"context"
	"crypto/rand"
	"errors"
	"strings"

	"example.com/peep/tape"
)

// Submit admits a message, finds its session and queues its turn, which ctx
// can cancel. A session's turns run in the order of these calls. An error
// means that the message was refused and left no trace.
func (h *Host) Submit(ctx context.Context, msg Message) (*Ticket, error) {
	k := h.kernel
	if err := k.admit(ctx, &msg); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancelCause(ctx)
	t := k.newTurn(ctx, msg)
	t.Cancel = cancel
	t = all(t, func(h Steerer, t *Turn) error { return h.Steer(ctx, t) })
	place, err := k.lanes.Join(msg.Session, msg.Background)
	if err != nil {
		t.Cancel(err)
		return nil, err
	}
	ticket := &Ticket{turn: t, done: make(chan struct{})}
	go func() {
		defer close(ticket.done)
		defer k.lanes.Leave(place)
		defer t.Cancel(nil)
		if t.Err = place.Wait(ctx); t.Err == nil {
			k.run(ctx, t)
		}
	}()
	return ticket, nil
}

// Ask submits a message and waits for its reply.
func (h *Host) Ask(ctx context.Context, msg Message) (string, error) {
	ticket, err := h.Submit(ctx, msg)
	if err != nil {
		return "", err
	}
	return ticket.Wait()
}

// Deliver dispatches text as a background reply to msg, with nothing on the tape.
func (h *Host) Deliver(ctx context.Context, msg Message, text string) {
	t := h.kernel.newTurn(ctx, msg)
	t.Reply, t.Message.Background = text, true
	all(t, func(h Dispatcher, t *Turn) error { return h.Dispatch(ctx, t) })
}

func (k *Kernel) admit(ctx context.Context, msg *Message) error {
	msg.Level = max(msg.Level, Guest)
	if err := msg.validate(); err != nil {
		return err
	}
	if err := chain(k.outside(ctx), func(h Admitter, _ *Turn) error { return h.Admit(ctx, msg) }); err != nil {
		return err
	}
	if msg.Session == "" {
		err := first(k.outside(ctx), func(h SessionResolver, _ *Turn) (err error) {
			msg.Session, err = h.ResolveSession(ctx, *msg)
			return err
		})
		if errors.Is(err, ErrPass) {
			msg.Session = tape.Session(msg.Channel + ":" + msg.Peer)
		} else if err != nil {
			return err
		}
	}
	return msg.Session.Validate()
}

func (k *Kernel) newTurn(ctx context.Context, msg Message) *Turn {
	t := &Turn{ID: strings.ToLower(rand.Text()[:12]), Message: msg, kernel: k, gate: &gate{decided: make(chan struct{})}, watcher: k.ward.Watch(ctx), state: map[any]any{}}
	if !msg.Unconfirmed {
		t.gate.decide(true)
	}
	t.arm(k.ward.Watch(ctx))
	return t
}

// outside stands in for the turn of hooks that have none.
func (k *Kernel) outside(ctx context.Context) *Turn {
	return &Turn{kernel: k, watch: k.ward.Watch(ctx)}
}

// run is one turn.
func (k *Kernel) run(ctx context.Context, t *Turn) {
	leave := func() {}
	if !t.Message.Background {
		t.gate.pass(func() { leave = k.Host("peep").Enter(Thinking) })
	}
	err := k.answer(ctx, t)
	if t = t.live(); !errors.Is(err, ErrDone) {
		t.Err = err
	}
	if !t.gate.wait(ctx) {
		t.Reply, t.Err = "", ErrDropped
		return
	}
	defer leave()
	k.finish(context.WithoutCancel(ctx), t) // a cancelled turn, too, is closed on the tape
}

func (k *Kernel) answer(ctx context.Context, t *Turn) (err error) {
	t.Record(tape.Entry{Kind: tape.Message, Role: tape.User, Name: t.Message.Origin, Text: t.Message.Text})
	if t.Prompt.History, err = tape.Context(k.opts.Store, t.Message.Session); err != nil {
		return err
	}
	if err := chain(t, func(h StateLoader, t *Turn) error { return h.LoadState(ctx, t) }); err != nil {
		return err
	}
	if err := t.Commit(); err != nil {
		return err
	}
	t.emit(Accepted{t.ID})
	if err := chain(t, func(h PromptBuilder, t *Turn) error { return h.BuildPrompt(ctx, t) }); err != nil {
		return err
	}
	return first(t, func(h Runner, t *Turn) error { return h.RunModel(t.watch.Lend(ctx), t) })
}

func (k *Kernel) finish(ctx context.Context, t *Turn) {
	t.Record() // what was said last
	t.Reply = strings.TrimSpace(t.Reply)
	t = all(t, func(h StateSaver, t *Turn) error { return h.SaveState(ctx, t) })
	if t.Err == nil {
		err := chain(t, func(h Renderer, t *Turn) error { return h.Render(ctx, t) })
		t = t.live()
		t.Err = err
	}
	if t.Err != nil {
		t.Record(tape.Entry{Kind: tape.Event, Name: "error", Text: t.Err.Error()})
	}
	if err := t.Commit(); t.Err == nil {
		t.Err = err
	}
	if t.Err != nil {
		t.Reply = ""
		t = all(t, func(h ErrorObserver, t *Turn) error { return h.OnError(ctx, t) })
	}
	all(t, func(h Dispatcher, t *Turn) error { return h.Dispatch(ctx, t) })
}
