package voice

import (
	"context"
	"math"
	"slices"
	"sync"
	"time"

	"example.com/peep/audio"
	"example.com/peep/internal/audio/vad"
)

// A recording is one utterance. The microphone's goroutine adds to it and never
// waits; any other may follow it from its start, however late it comes.
type recording struct {
	followUp bool

	mu      sync.Mutex
	changed sync.Cond
	now     moment
	asks    []func(*vad.Detector) // for the goroutine that owns the detector
}

// A moment is how far a recording had come.
type moment struct {
	samples   []int16
	state     vad.State
	abandoned bool
	paused    bool      // for long enough to guess that it is over
	spoke     int       // samples up to the last word, which changes if speech resumes
	spokeAt   time.Time // when that was
	talker    float64   // dBFS
}

func (m moment) over() bool { return m.abandoned || m.state == vad.Ended || m.state == vad.NoSpeech }

func newRecording(start []int16) *recording {
	r := &recording{now: moment{samples: start}}
	r.changed.L = &r.mu
	return r
}

// add takes a frame, and reports whether more are wanted.
func (r *recording) add(frame []int16, d *vad.Detector) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	defer r.changed.Broadcast()
	for _, ask := range r.asks {
		ask(d)
	}
	m := &r.now
	if r.asks = nil; m.over() {
		return false
	}
	m.samples, m.state = append(m.samples, frame...), d.Feed(frame)
	if m.talker, _ = d.Levels(); m.state == vad.Speaking || m.state == vad.Ended {
		var pause time.Duration
		pause, m.paused = d.Pause()
		if spoke := len(m.samples) - int(pause*audio.SpeechRate/time.Second); spoke != m.spoke {
			m.spoke, m.spokeAt = spoke, time.Now()
		}
	}
	return !m.over()
}

// ask has the detector told something before the next frame.
func (r *recording) ask(tell func(*vad.Detector)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.asks = append(r.asks, tell)
}

func (r *recording) abandon() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.now.abandoned = r.now.abandoned || !r.now.over()
	r.changed.Broadcast()
}

func (r *recording) over() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.now.over()
}

// await gives the first moment that is ready or the last, or an abandoned one if ctx ends.
func (r *recording) await(ctx context.Context, ready func(moment) bool) moment {
	defer context.AfterFunc(ctx, func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.changed.Broadcast()
	})()
	r.mu.Lock()
	defer r.mu.Unlock()
	for ctx.Err() == nil {
		if r.now.over() || ready(r.now) {
			return r.now
		}
		r.changed.Wait()
	}
	return moment{abandoned: true}
}

// A cursor reads a recording in pieces, at a level that suits a recogniser.
type cursor struct {
	*recording
	at moment // of the last piece
}

// piece is the least that a cursor waits for, unless the talker pauses.
const piece = 8 * vad.Frame

// next gives nothing before somebody speaks, so noise never leaves the board.
// It is empty once there is no more.
func (c *cursor) next(ctx context.Context) []int16 {
	from, paused := len(c.at.samples), c.at.paused
	c.at = c.await(ctx, func(m moment) bool {
		return m.state == vad.Speaking && (len(m.samples) >= from+piece || m.paused && !paused)
	})
	if c.at.abandoned || c.at.state == vad.NoSpeech {
		return nil
	}
	return amplify(c.at.samples[from:], c.at.talker)
}

// amplify brings a far talker up to a near one's level, and leaves a near one as
// they are. The gain follows the talker's loudest vowel, not the moment, so the
// noise does not swell in a pause. It gives way to whatever would clip.
func amplify(samples []int16, talker float64) []int16 {
	const target, most = -24, 30 // dBFS, dB
	gain, out := math.Pow(10, min(max(target-talker, 0), most)/20), slices.Clone(samples)
	for frame := range slices.Chunk(out, vad.Frame) {
		peak := max(float64(slices.Max(frame)), -float64(slices.Min(frame)), 1)
		gain := max(min(gain, math.MaxInt16/peak), 1)
		for i, v := range frame {
			frame[i] = int16(float64(v) * gain)
		}
	}
	return out
}
