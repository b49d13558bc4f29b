package voice

import (
	"context"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"
	"time"

	"example.com/peep/agent"
	"example.com/peep/audio"
	"example.com/peep/internal/aloud"
	"example.com/peep/internal/rig"
	"example.com/peep/internal/rig/speechtest"
)

const humHz = 2000

// hum is a tone without end.
type hum struct{ period []byte }

func (hum) Format() audio.Format         { return audio.Format{Rate: rate, Channels: 1} }
func (hum) Close() error                 { return nil }
func (h hum) Read(p []byte) (int, error) { return copy(p, h.period), nil }

// startSound returns once it plays. The channel gets how it ended.
func (r *room) startSound() chan error {
	service, _ := agent.Lookup[aloud.Service](r.host)
	ended, from := make(chan error, 1), r.air.now()
	go func() {
		ctx, release := service.UntilHushed(r.t.Context())
		defer release()
		_, err := service.Play(ctx, hum{audio.EncodeWAV(sine(humHz, time.Millisecond), rate)[44:]})
		ended <- err
	}()
	r.air.await(func(played []int16) bool { return tone(played[from:], humHz) > 0 })
	return ended
}

func (r *room) awaitLevel(level float64) {
	r.air.await(func(played []int16) bool {
		now := rms(played[len(played)-rate/50:])
		return now > 0.97*level && now < 1.03*level
	})
}

func TestALongSoundDucksAndIsStoppedByAnOrder(t *testing.T) {
	t.Parallel()
	r := furnish(t, heard("hello", "Stop."), nil)
	r.config.Guess = false
	ended := r.open().startSound()
	full := 0.64 * rms(sine(humHz, time.Second)) // at the default volume
	r.awaitLevel(full)
	r.say(silence(time.Second), wakeWord(t))
	r.awaitLevel(full / 10)
	r.say(spokenCommand(t), silence(2*time.Second))
	r.events.Await(t, "agent.Phase idle")
	r.awaitLevel(full)
	r.ask()
	rig.Equal(t, errors.Is(<-ended, aloud.ErrStopped), true)
	r.finish()
}

func TestAnArbiterDecidesAndNoSpeechIsLost(t *testing.T) {
	t.Parallel()
	r, wakes, verdicts := newRoom(t, heard("hello")), make(chan aloud.Wake, 2), make(chan bool, 1)
	r.Arbitrate(func(ctx context.Context, w aloud.Wake) bool {
		defer func() { wakes <- w }()
		select {
		case answer := <-verdicts:
			return answer
		case <-ctx.Done():
			return false
		}
	})
	verdicts <- false
	r.say(silence(time.Second), mix(silence(3*time.Second), wakeWord(t), 0.1), spokenCommand(t), silence(3*time.Second))
	far := <-wakes
	rig.Equal(t, r.stt.Connections(), 0)
	r.ask() // and no verdict comes
	near := <-wakes
	r.finish()

	rig.Equal(t, r.count("agent.Wake"), 1)
	rig.Equal(t, holds(last(r.stt.Requests()).Samples, trim(spokenCommand(t))), true)
	if apart := near.Level - far.Level; apart < 19 || apart > 21 || near.Phrase != "Okay Nabu" || near.Score < 0.9 || near.Noise > far.Level {
		t.Errorf("20 dB apart, they were heard as %+v and %+v", near, far)
	}
}

func TestAHandlerTakesOver(t *testing.T) {
	t.Parallel()
	r := newRoom(t, nil)
	var got []int16
	r.TakeOver(func(context.Context, aloud.Wake, aloud.Utterance) (bool, error) { return false, nil })
	r.TakeOver(func(ctx context.Context, _ aloud.Wake, u aloud.Utterance) (bool, error) {
		for {
			piece, err := u.Next()
			if got = append(got, piece...); errors.Is(err, io.EOF) {
				return true, r.Speak(ctx, audio.Clip(speechtest.Tone(), speechtest.ToneRate), "Hello.")
			} else if err != nil {
				return true, err
			}
		}
	})
	r.ask()
	r.air.await(func(played []int16) bool {
		return tone(played, speechtest.ToneHz) > 0
	})
	r.events.Await(t, "agent.Phase idle")
	before := r.air.now()
	r.say(wakeWord(t), silence(time.Second))
	r.air.await(func(played []int16) bool { return tone(played[before:], cueWake.second) > 0 }) // or the two cues would overlap
	r.say(silence(5 * time.Second))
	played := r.finish()

	rig.Equal(t, holds(got, trim(spokenCommand(t))), true)
	rig.Equal(t, slices.Delete(r.phases(), 3, 4), strings.Fields("listening thinking speaking idle listening idle"))
	rig.Equal(t, tone(played, cueNothing.second) > 0, true)
	rig.Equal(t, r.stt.Connections()+len(r.model.Requests()), 0)
}
