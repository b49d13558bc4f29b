// Package aloud is what the voice plugin lends to others: the speaker, for long
// sounds and for speech from elsewhere, and a say in what follows a wake word.
//
// Find the [Service] with agent.Lookup, in the Setup of a plugin listed after
// voice. It closes every source that it is given.
package aloud

import (
	"context"
	"errors"
	"time"

	"example.com/peep/audio"
)

// Patience is the longest that an [Arbiter] is waited for.
const Patience = 600 * time.Millisecond

var (
	// ErrStopped is in the chain of an error if a user put an end to the sound.
	ErrStopped = errors.New("stopped, as asked")
	// ErrSilence says that nobody spoke after the wake word.
	ErrSilence = errors.New("nobody spoke")
)

// Service is the room's microphone and speaker. It is safe for concurrent use.
type Service interface {
	// HasSpeaker reports whether there is one, though it may be unplugged just now.
	HasSpeaker() bool
	// UntilHushed gives a context that the hush command ends, and so does "stop"
	// after the wake word. The stop word alone does not: music would set it off.
	UntilHushed(ctx context.Context) (_ context.Context, release func())
	// Play plays a long sound, under a context from UntilHushed. It is turned down while
	// peep listens, thinks, speaks or rings. Up to a second less is heard than was read.
	Play(ctx context.Context, src audio.Source) (heard time.Duration, err error)
	// Ring rings until any word or key stops it, or until nobody seems to be there.
	Ring(ctx context.Context) error
	// Speak plays src as peep's own speech: after whatever is being said by it or to it, in the
	// speaking phase, until the wake word or the stop word. The text, if known,
	// is shown, and keeps a wake word in it from waking peep.
	Speak(ctx context.Context, src audio.Source, text string) error
	// Arbitrate has a asked about each wake word. A key press is not put to it.
	Arbitrate(a Arbiter)
	// TakeOver offers h each wake word or key press that is to be answered.
	TakeOver(h Handler)
}

// Words is a service that gives the wake words being listened for: each model's name, and its phrase.
type Words func() map[string]string

// Wake is how a wake word was heard.
type Wake struct {
	Word   string  // its model's name, such as "okay_nabu"; empty for a key press
	Phrase string  // as it is said: "Okay Nabu"
	Score  float64 // the model's, 0 to 1
	Level  float64 // of its loudest vowel, in dBFS, before any gain control
	Noise  float64 // the room's, likewise
}

// An Arbiter says whether this peep should answer. Meanwhile peep falls silent
// and records, but shows nothing. ctx ends after [Patience], and peep then answers.
type Arbiter func(ctx context.Context, w Wake) (answer bool)

// A Handler returns false at once to leave a wake word to peep. Otherwise the
// conversation lasts until it returns, and an error is played as the cue of
// failure. ctx ends when the user interrupts.
type Handler func(ctx context.Context, w Wake, u Utterance) (taken bool, err error)

// Utterance is what is said after a wake word.
type Utterance interface {
	// Next waits for more of it, from just before the wake word was detected and
	// not before somebody speaks: 16 kHz mono, without echo, at a good level, the
	// caller's own. It ends with io.EOF or [ErrSilence].
	Next() ([]int16, error)
	// End stops listening and shows the thinking phase, as the end of speech does.
	// It may be called from any goroutine.
	End()
}
