package voice

import (
	"context"
	"errors"
	"slices"

	"example.com/peep/agent"
	"example.com/peep/internal/aloud"
)

// backlog is how many sentences the model may be ahead of the speaker.
const backlog = 256

// answer runs the turn, and speaks each sentence as soon as it is whole.
func (g *guess) answer(text string) (asks bool, _ error) {
	g.awaitPrevious() // the model must know how much of that was heard
	ctx, cancel := context.WithCancelCause(g.ctx)
	defer cancel(nil)
	var turn turnNote
	lines := script{out: make(chan sentence, backlog)}
	msg := agent.Message{
		Channel: g.Name(), Peer: "room", Level: agent.Household, Spoken: true, Text: text,
		Watch: lines.watch, Paced: true, Unconfirmed: true,
	}
	heard := func() { g.host.Publish(agent.Heard{Text: text}) }
	select {
	case <-g.sure:
		msg.Unconfirmed = false
		heard()
	default:
	}
	ticket, failed := g.host.Submit(context.WithValue(ctx, noteKey{}, &turn), msg)
	if msg.Unconfirmed && !g.confirmed() {
		if failed == nil {
			ticket.Drop()
			_, _ = ticket.Wait() // so that the next guess does not find it in its way
		}
		return false, context.Cause(g.ctx)
	} else if msg.Unconfirmed {
		heard()
	}
	if failed != nil {
		return false, failure{failed, cannotAnswer}
	}
	go func() {
		defer close(lines.out)
		ticket.Confirm() // which plays the held events into lines
		if _, failed = ticket.Wait(); failed == nil {
			lines.end()
		}
	}()
	said, unspoken := g.mouth.speak(ctx, lines.out, func() { g.show(agent.Speaking) })

	g.stages.worded, g.stages.sounded = lines.first, said.began
	interrupted := errors.Is(unspoken, aloud.ErrStopped)
	g.account(turn, said, interrupted, &g.stages)
	switch {
	case interrupted:
		return false, unspoken
	case failed != nil:
		return false, failure{failed, cannotAnswer}
	case unspoken != nil:
		return false, failure{unspoken, cannotSpeak}
	}
	return lines.asks, nil
}

// report tells the health list how a request to a speech server went. One that is off stays so.
func report(ctx context.Context, host *agent.Host, part string, err error) {
	off := func(h agent.Health) bool { return h.Part == part && h.Condition == agent.Off }
	if err == nil {
		host.Report(part, agent.OK, "")
	} else if ctx.Err() == nil && !slices.ContainsFunc(host.Status().Health, off) {
		host.Report(part, agent.Failed, err.Error())
	}
}
