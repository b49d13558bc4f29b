package voice

import (
	"context"
	"errors"

	"example.com/peep/internal/phrase"
)

// A failure is an error with what to tell the room.
type failure struct {
	error
	apology phrase.Phrase
}

func (f failure) Unwrap() error { return f.error }

func (c *conversation) apologise(ctx context.Context, err error) {
	c.host.Log.Warn("no spoken answer", "err", err)
	c.mouth.cue(ctx, cueFailure)
	if f, ok := errors.AsType[failure](err); ok {
		c.say(ctx, f.apology, false)
	}
}

// say speaks a fixed phrase from the disk. One that is not there yet is left to a cue, unless it is needed.
func (c *conversation) say(ctx context.Context, p phrase.Phrase, needed bool) {
	text := p.In(c.host.Device.Language)
	if sound := c.mouth.phrases.open(text); sound != nil || needed {
		_, _ = c.mouth.recite(ctx, sentence{text: text, sound: sound}) // its faults are in the health list
	}
}
