// Package echo takes the sound of peep's own speaker out of its microphone.
//
// A [Canceller] has four parts. The finder looks for the echo's delay. The
// clock follows that delay to a fraction of a sample, as two devices drift
// apart. The filter models the room and subtracts the echo that it predicts.
// The suppressor turns down what is left, and tells a person from an echo.
package echo

import (
	"math"

	"example.com/peep/internal/audio/fft"
	"example.com/peep/internal/audio/simd"
)

const (
	// Frame is the number of samples that [Canceller.Cancel] takes: 10 ms at 16 kHz.
	Frame = 160
	// Latency is how many samples the cleaned sound lags the microphone by.
	Latency = lookahead + overlap

	// The microphone is held back, so that the filter has room before an echo with no delay.
	lookahead = 64
	// Both signals are tilted by this much. Speech is then nearly white, and its bass does not leak over its treble.
	emphasis = 0.9
	// A reference that stays within this is dither.
	silence = 2
	// The frames after the last sound in which its echo may still come.
	ringing = (maxDelay + partitions*partition) / Frame

	bins = simd.Bins
)

type (
	row      = simd.Row
	spectrum = simd.Spectrum
	block    = [fft.Size]float32
	frame    = [Frame]float32
)

// Heard says what a cleaned frame held.
type Heard struct {
	Echo bool // the speaker may have been audible
	Near bool // it was, and so was something more than steady noise, such as a person
}

// A Canceller is the state of one microphone and speaker, for one goroutine.
type Canceller struct {
	held  [Latency + Frame]int16 // the microphone, as it came
	quiet int                    // frames since the speaker's last sound, up to ringing
	rest  int                    // frames since then
	*room                        // nil until the first sound
}

// room is all that only works while the speaker does.
type room struct {
	mic, ref   line
	finder     finder
	clock      clock
	filter     filter
	suppressor suppressor
	found      bool    // the delay
	removed    float32 // from the last sample
}

// New makes a canceller that knows nothing of the room yet.
func New() *Canceller {
	c := &Canceller{quiet: ringing, room: new(room)}
	plan := fft.New()
	c.mic.samples, c.ref.samples = make([]float32, 1<<10), make([]float32, 1<<14)
	c.finder.plan, c.filter.plan = plan, plan
	c.suppressor.init(plan)
	return c
}

// Cancel cleans a [Frame] of mic in place, and allocates nothing. ref is the
// frame that went to the speaker, or nil for silence. It may lead its echo by
// up to 500 ms, and must not lag it.
func (c *Canceller) Cancel(mic, ref []int16) Heard {
	copy(c.held[copy(c.held[:], c.held[Frame:]):], mic[:Frame])
	c.mic.write(mic)
	copy(mic, c.held[:Frame])
	switch {
	case audible(ref):
		if c.quiet == ringing {
			c.resume(c.rest)
		}
		c.quiet, c.rest = 0, 0
	case c.quiet == ringing:
		if c.rest = min(c.rest+1, math.MaxInt32-1); c.rest%8 == 0 {
			c.suppressor.rest(&c.mic)
		}
		return Heard{}
	default:
		c.quiet++
	}
	c.ref.write(ref)

	var remove frame
	heard := c.process(&remove)
	for i, v := range &remove {
		c.removed = v + emphasis*c.removed + tiny
		mic[i] = round(float32(mic[i]) - c.removed)
	}
	return heard
}

// tiny keeps values that decay from becoming denormal, which some processors are slow at.
const tiny = 1e-12

func audible(ref []int16) bool {
	for _, v := range ref {
		if v > silence || v < -silence {
			return true
		}
	}
	return false
}

func round(v float32) int16 {
	return int16(min(max(int32(v+(1<<15+0.5)), 0), math.MaxUint16) - 1<<15)
}

// resume prepares for sound after so many frames without.
func (r *room) resume(frames int) {
	r.finder.forget()
	r.clock.coast(frames)
	r.suppressor.resume()
	r.filter.resume()
}

// process works out what to remove from the frame that is due.
func (r *room) process(remove *frame) Heard {
	if lag, ok := r.finder.hear(&r.mic, &r.ref, !r.found || r.filter.misfit() > 0.2 || r.filter.good == 0); ok {
		r.align(lag)
	}
	var mic, echo frame
	r.mic.read(mic[:], lookahead)
	if !r.found {
		return r.suppressor.blind(remove, &mic, &r.ref, r.finder.suspicion())
	}
	r.clock.tick()
	r.filter.cancel(&echo, &mic, &r.ref, r.clock.delay)
	s := &r.suppressor
	s.analyse(&mic, &echo)
	if r.filter.judge(&s.left, &s.echo) {
		r.finder.forget()
	}
	r.clock.correct(&s.left, &s.echo)
	return s.suppress(remove, &r.filter.predicted.Variance, r.filter.doubt(), r.filter.drive)
}

// align moves the filter to an echo that is strongest at lag. A path that has only shifted is kept.
func (r *room) align(lag int) {
	if r.found {
		delay, ok := r.filter.match(&r.finder, lag)
		if ok && math.Abs(delay-r.clock.delay) < 2+math.Abs(r.clock.rate)*memory {
			return
		}
		if ok {
			r.clock.jump(delay)
			r.filter.restore(&r.ref, delay)
			return
		}
		if at := float64(lag) - r.clock.delay; at > 0 && at < partition {
			return
		}
	}
	r.found = true
	r.clock.start(float64(max(lag-lead, guard)))
	r.filter.start(&r.ref, r.clock.delay, r.finder.gain(lag))
}
