package voice

import (
	"context"
	"errors"
	"sync"

	"example.com/peep/agent"
	"example.com/peep/internal/aloud"
	"example.com/peep/internal/audio/speechapi"
	"example.com/peep/internal/audio/vad"
	"example.com/peep/internal/contain"
	"example.com/peep/internal/lanes"
	"example.com/peep/internal/remote"
)

const (
	maxFailures  = 2  // in a row, that end a dialogue
	maxFollowUps = 20 // so that a television and a curious model cannot go on for ever
)

var (
	errNoWords  = errors.New("the recogniser found no words")
	errOutvoted = errors.New("another peep answers")
)

// A conversation is all that follows one wake word.
type conversation struct {
	*ears    // of which it uses only what is safe from another goroutine
	wake     aloud.Wake
	previous <-chan struct{} // closed once the one before is on the tape

	mu    sync.Mutex
	leave func() // the phase that it holds
}

// show moves to a phase with no idle moment between.
func (c *conversation) show(phase agent.Phase) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.leave != nil {
		defer c.leave()
	}
	if c.leave = nil; phase != agent.Idle {
		c.leave = c.host.Enter(phase)
	}
}

func (c *conversation) awaitPrevious() {
	if c.previous != nil {
		<-c.previous
	}
}

func (c *conversation) run(ctx context.Context, r *recording) {
	defer r.abandon()
	if !c.wins(ctx, r) {
		return
	}
	defer c.show(agent.Idle)
	c.show(agent.Listening)
	c.host.Publish(agent.Wake{Word: c.wake.Word})
	c.talking.Go(func() { c.mouth.cue(context.WithoutCancel(ctx), cueWake) })
	err := contain.Call(c.Name(), func() error {
		if taken, err := c.handOver(ctx, r); taken || err != nil {
			return err
		}
		return c.dialogue(ctx, r)
	})
	switch {
	case err != nil && errors.Is(context.Cause(ctx), lanes.ErrStopping):
		c.noteCut()
	case err == nil || ctx.Err() != nil || errors.Is(err, aloud.ErrStopped) || errors.Is(err, errAbandoned):
	case errors.Is(err, aloud.ErrSilence) || errors.Is(err, errNoWords):
		c.mouth.cue(ctx, cueNothing)
	default:
		c.apologise(ctx, err)
	}
}

// dialogue answers an utterance, and then listens again for as long as the replies ask something.
func (c *conversation) dialogue(ctx context.Context, r *recording) error {
	for failures, turns := 0, 0; ; turns++ {
		asks, err := c.exchange(ctx, r)
		_, broke := errors.AsType[failure](err)
		switch {
		case err == nil && (!asks || !c.config.FollowUp || turns >= maxFollowUps):
			return nil
		case err == nil:
			failures = 0
		case ctx.Err() != nil || !r.followUp || !broke && !errors.Is(err, errNoWords):
			return err
		default:
			if failures++; failures == maxFailures {
				return err
			}
			c.say(ctx, sayAgain, true)
		}
		c.show(agent.Listening)
		if r = c.followUp(ctx); r == nil {
			return nil
		}
		defer r.abandon() // there are few, and each must end with the dialogue
	}
}

// exchange takes one utterance to its spoken reply, and reports whether that asks something.
func (c *conversation) exchange(ctx context.Context, r *recording) (asks bool, err error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	for dropped := 0; ; dropped++ {
		c.connect(ctx, dropped == 0)
		halting := dropped >= maxGuesses || c.limits.Pause > 0 // as a child is
		g := newGuess(ctx, c, r, c.config.Guess && !halting)
		if asks, err = g.run(); !errors.Is(err, errResumed) {
			return asks, err
		}
	}
}

// connect shakes hands with the servers while the user speaks. Dropping a guess closes HTTP's connections.
func (c *conversation) connect(ctx context.Context, first bool) {
	if d, ok := c.mouth.synthesiser.(speechapi.Dialer); ok && first && !c.mouth.absent.Load() {
		d.Dial(ctx)
	}
	remote.Connect(c.servers...)
}

// wins asks the arbiters whether this peep is the one to answer.
func (c *conversation) wins(ctx context.Context, r *recording) bool {
	arbiters, _ := c.list()
	if len(arbiters) == 0 || c.wake.Word == "" {
		return true
	}
	_, err := contain.Within(ctx, "an arbiter", aloud.Patience, func(ctx context.Context) (string, error) {
		for _, a := range arbiters {
			if !a(ctx, c.wake) && ctx.Err() == nil {
				return "", errOutvoted
			}
		}
		return "", nil
	})
	r.ask(func(d *vad.Detector) { d.Ignore(chimeEcho) }) // the chime comes late
	return ctx.Err() == nil && !errors.Is(err, errOutvoted)
}
