package rules

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"example.com/peep/agent"
	"example.com/peep/agent/rules/internal/rule"
	"example.com/peep/internal/brief"
	"example.com/peep/internal/errand"
	"example.com/peep/internal/home"
	"example.com/peep/internal/tool"
	"example.com/peep/tape"
)

const (
	// For this long, a step that would change nothing is not taken again.
	lately = 10 * time.Minute
	// A question lasts a minute, and then the device has to answer.
	yesPatience = 70 * time.Second
)

var errNoYes = errors.New("it got no yes, and so went no further")

func session(id string) tape.Session { return tape.Session(name + ":" + id) }

// LoadState takes a step's turn before any prompt is built for it.
func (p *plugin) LoadState(ctx context.Context, t *agent.Turn) error { return errand.Take(ctx, t) }

// repeats keeps a motion sensor from writing to the tape each time that it finds the light on.
// The first time is sent whatever the state, since that may be stale.
func (r *runner) repeats(i int) bool {
	last, taken := r.lastSet[i]
	if !taken || time.Since(last) >= lately {
		return false
	}
	_, idle := r.rule.Effect(r.plugin.world(), r.rule.Do[i], r.Author.Level)
	return idle
}

func (r *runner) take(ctx context.Context, f *firing, i int) error {
	step, origin := r.rule.Do[i], append(chain{r.id}, f.chain...).origin()
	own := agent.Message{Channel: name, Peer: r.id, Session: session(r.id), Level: r.Author.Level, Origin: origin, Text: f.why, Aside: true}
	switch step.Verb {
	case rule.Set:
		r.lastSet[i] = time.Now()
		return r.set(ctx, own, step)
	case rule.Ask:
		return r.ask(ctx, own, step.Text)
	case rule.Say:
		step.To = "voice"
	}
	return r.send(ctx, own, step.To, step.Text)
}

func (r *runner) set(ctx context.Context, msg agent.Message, step rule.Step) error {
	p, args := r.plugin, home.SetArgs{Kind: string(step.Kind), Room: step.Room, Floor: step.Floor, To: step.To}
	if step.Kind == "" {
		args = home.SetArgs{Devices: []string{r.IDs[step.Text]}, To: step.To}
	}
	call := args.Call()
	if r.rule.Targets(p.world(), step, msg.Level) == nil {
		return fmt.Errorf("%q is not in the house", step.Text)
	}
	if risky, _ := r.rule.Effect(p.world(), step, msg.Level); !risky {
		return failure(errand.Call(ctx, p.host, msg, call))
	}

	// The question is asked where its author will meet it, and can answer.
	a := &approval{call: call, done: make(chan error, 1)}
	defer p.expect(a)()
	if err := r.mark(ctx, msg); err != nil {
		return err
	}
	asking := r.Author
	asking.Origin, asking.Text = msg.Origin, msg.Text
	var asked bool
	asking.Watch = func(e agent.Event) {
		if _, ok := e.(agent.Text); ok {
			asked = true
		}
	}
	if err := failure(errand.Call(ctx, p.host, asking, call)); err == nil {
		return nil // the risk has just gone
	} else if !asked {
		return fmt.Errorf("%w: %w", errNoYes, err)
	}
	ctx, cancel := context.WithTimeout(ctx, yesPatience)
	defer cancel()
	if err := await(ctx, r, a.done); err != nil {
		return *err
	}
	return errNoYes
}

func failure(result agent.Result, err error) error {
	if err == nil && result.Failed {
		return errors.New(brief.Clip(brief.Line(result.Text), 300))
	}
	return err
}

// mark notes in the rule's own session a step that is taken in its author's.
func (r *runner) mark(ctx context.Context, own agent.Message) error {
	return errand.Say(ctx, r.plugin.host, own, "")
}

// send falls back on the author, so that no warning is lost for want of a speaker or a phone.
func (r *runner) send(ctx context.Context, own agent.Message, to, text string) (err error) {
	if to == "" {
		err = r.mark(ctx, own)
	} else {
		call := tool.NewCall("message", map[string]any{"to": to, "text": text})
		if err = failure(errand.Call(ctx, r.plugin.host, own, call)); err == nil {
			return nil
		}
	}
	r.plugin.tell(ctx, r.Author, own.Origin, own.Text, text)
	isSpeaker := func(h agent.Health) bool { return h.Part == "speaker" && h.Condition != agent.Off }
	if to == "voice" && !slices.ContainsFunc(r.plugin.host.Status().Health, isSpeaker) {
		return nil // to have no speaker is no fault
	}
	return err
}

// tell gives an author a notice: in their conversation, unless that is busy or the disk is full.
func (p *plugin) tell(ctx context.Context, author agent.Message, origin, why, text string) {
	author.Origin, author.Text = origin, why
	if err := errand.Say(ctx, p.host, author, text); err != nil && ctx.Err() == nil {
		p.host.Deliver(ctx, author, text)
	}
}

// ask does not wait for the model, which may be away, but starts no turn while its last one runs.
func (r *runner) ask(ctx context.Context, own agent.Message, request string) error {
	if r.asking.Swap(true) {
		return errors.New("its last request is still with the model")
	}
	msg := r.Author
	msg.Origin, msg.Text, msg.Background, msg.FollowUp = own.Origin, own.Text+"\n"+request, true, true
	err := r.mark(ctx, own)
	r.work.Go(func() {
		defer r.asking.Store(false)
		if _, err := r.plugin.host.Ask(ctx, msg); err != nil && ctx.Err() == nil {
			r.plugin.setFault(r.entry, err)
		}
	})
	return err
}
