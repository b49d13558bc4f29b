package voice

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"

	"example.com/peep/audio"
	"example.com/peep/internal/aloud"
	"example.com/peep/internal/audio/echo"
	"example.com/peep/internal/audio/vad"
	"example.com/peep/internal/audio/wake"
	"example.com/peep/internal/pulse"
)

const (
	// A model fires a little after its word, and the command may have begun by then.
	lookBack = 20 // frames
	// How long the chime, or the end of the wake word or of a question, may still be in the air.
	chimeEcho = 250 * time.Millisecond
)

// listen hears a microphone until it fails, or a file until its last turn is over.
func (p *plugin) listen(ctx context.Context, mic audio.Source) error {
	defer p.hearing.Store(false)
	samples, err := audio.NewReader(mic, audio.SpeechRate, p.config.Channel)
	if err != nil {
		return fmt.Errorf("voice.channel: %w", err)
	}
	defer context.AfterFunc(ctx, func() { mic.Close() })()
	e := p.newEars()
	defer e.close()
	p.reportServers()
	alive := pulse.Of(p.host, "microphone", time.Minute)
	alive.Begin()
	defer alive.End()

	frame := make([]int16, vad.Frame)
	for ; err == nil; alive.Beat() {
		var n int
		n, err = samples.Read(frame)
		if clear(frame[n:]); !p.muted.Load() {
			e.hear(ctx, frame)
			p.tap.Load().hear(frame, p.words.Load())
		} else if e.abandon(); !p.micIsFile {
			mic.Close() // now, and not when the reply under way is over
			return errMuted
		}
	}
	if ctx.Err() != nil {
		return nil
	} else if !errors.Is(err, io.EOF) {
		return err
	}
	for e.recording != nil { // a file may end on its last word
		clear(frame)
		e.hear(ctx, frame)
	}
	return nil
}

// ears is the state of one open microphone.
type ears struct {
	*plugin
	canceller *echo.Canceller // nil if it is turned off
	played    [vad.Frame]int16
	spotter   spotter
	vad       *vad.Detector

	recording *recording      // nil while waiting for the wake word
	again     chan *recording // for a follow-up
	closed    chan struct{}
	talking   sync.WaitGroup // all that was started from here
	last      chan struct{}  // closed once the latest conversation is over
}

func (p *plugin) newEars() *ears {
	e := &ears{plugin: p, spotter: spotter{mouth: &p.mouth}, vad: vad.New(), again: make(chan *recording), closed: make(chan struct{})}
	if p.config.Echo {
		e.canceller = echo.New()
	}
	e.vad.AllowPause(max(p.limits.Pause, p.config.Pause))
	p.loopback.Skip()
	return e
}

func (e *ears) close() {
	e.abandon()
	close(e.closed)
	e.talking.Wait()
}

// hear takes 10 ms of sound, and cleans it in place. While peep waits, it allocates nothing.
func (e *ears) hear(ctx context.Context, frame []int16) {
	e.clean(frame)
	// Also while recording, to keep the models' state true.
	hit, woken, stopped := e.spotter.hear(e.words.Load(), frame, e.played[:], e.mouth.speaking() || e.rings.any())
	if stopped && !woken {
		e.hush(aloud.ErrStopped)
	}
	switch {
	case e.recording == nil:
		e.vad.Observe(frame)
	case !e.recording.add(frame, e.vad):
		e.recording = nil
	case !e.recording.followUp:
		return
	}
	if woken {
		e.begin(ctx, hit)
		return
	}
	select {
	case <-e.press:
		e.begin(ctx, wake.Hit{})
	case r := <-e.again:
		e.vad.Resume(chimeEcho)
		e.record(r)
	default:
	}
}

func (e *ears) clean(frame []int16) {
	if e.loopback.Read(&e.played); e.canceller == nil {
		return
	}
	switch heard := e.canceller.Cancel(frame, e.played[:]); {
	case heard.Near:
		e.vad.Expect(vad.SomeEcho)
	case heard.Echo:
		e.vad.Expect(vad.OnlyEcho)
	default:
		e.vad.Expect(vad.NoEcho)
	}
}

// begin records and falls silent, and leaves the rest to a conversation.
func (e *ears) begin(ctx context.Context, hit wake.Hit) {
	unduck := e.mouth.mixer.Duck()
	e.vad.Begin(chimeEcho)
	r := newRecording(e.spotter.recent(lookBack))
	e.record(r) // first, or a notice that waits would take the floor
	e.hush(errInterrupted)

	c := &conversation{ears: e, previous: e.last, wake: aloud.Wake{Word: hit.Word, Score: hit.Score}}
	if c.wake.Level, c.wake.Noise = e.vad.Levels(); hit.Word != "" {
		c.wake.Phrase = e.spotter.words.phrases[hit.Word]
	}
	ctx, cancel := context.WithCancelCause(ctx)
	done := make(chan struct{})
	e.last = done
	e.interrupt.Store(&cancel)
	e.talking.Go(func() {
		defer close(done)
		defer c.awaitPrevious()
		defer unduck()
		defer cancel(nil)
		c.run(ctx, r)
	})
}

func (e *ears) record(r *recording) {
	if e.recording != nil {
		e.recording.abandon()
	}
	e.recording = r
	e.mouth.latest.Store(r)
}

// abandon ends the recording under way, and refuses a follow-up.
func (e *ears) abandon() {
	select {
	case r := <-e.again:
		r.abandon()
	default:
	}
	e.record(nil)
}

// followUp starts a recording without the wake word.
func (e *ears) followUp(ctx context.Context) *recording {
	r := newRecording(nil)
	r.followUp = true
	select {
	case e.again <- r:
		return r
	case <-e.closed:
	case <-ctx.Done():
	}
	return nil
}
