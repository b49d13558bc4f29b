package vad

import (
	"math"
	"slices"

	"example.com/peep/audio"
)

// Pitch and the first formant lie in this band. DC and rumble lie below it, and
// the ring of plates and cutlery above.
const (
	bandLow  = 120 // Hz
	bandHigh = 900

	decimation = 4
	bandRate   = audio.SpeechRate / decimation
	hop        = Frame / decimation
	window     = 3 * hop
	minLag     = bandRate / 400 // the highest pitch, in Hz
	maxLag     = bandRate / 70  // the lowest
)

const (
	minPeriodicity = 0.7  // of a voice
	maxMisfit      = 0.02 // of a tone
)

// band holds the last 45 ms of the band that a voice is judged on.
type band struct {
	filters [3]biquad
	samples [maxLag + window]float32
}

func newBand() band {
	return band{filters: [...]biquad{highPass(bandLow), lowPass(bandHigh), lowPass(bandHigh)}}
}

func (b *band) push(frame []int16) {
	copy(b.samples[:], b.samples[hop:])
	fresh := b.samples[len(b.samples)-hop:]
	clear(fresh)
	for i, sample := range frame[:min(len(frame), Frame)] {
		// In digital silence the filters would decay into denormal numbers, which are slow.
		x := float32(sample) + float32(i&1)/1024
		for f := range b.filters {
			x = b.filters[f].next(x)
		}
		fresh[i/decimation] = x
	}
}

// level is the power in the window, in decibels above one step of a sample.
func (b *band) level() float64 {
	now := b.samples[maxLag:]
	return 10 * math.Log10(1+float64(dot(now, now))/window)
}

// voiced reports whether the window has the pitch of a voice.
func (b *band) voiced() bool { return b.periodicity() > minPeriodicity && !b.rings() }

// rings reports whether the window is one tone, higher than a voice's pitch: a
// chime, a beep, a struck glass. In a tone of angular frequency w, the two
// neighbours of every sample add up to 2 cos(w) times that sample.
func (b *band) rings() bool {
	var sums [window]float32
	mid := b.samples[maxLag-1:][:window]
	for i := range sums {
		sums[i] = b.samples[maxLag-2+i] + b.samples[maxLag+i]
	}
	power := 1 + dot(mid, mid)
	twoCos := dot(sums[:], mid) / power
	misfit := dot(sums[:], sums[:])/power - twoCos*twoCos
	return misfit < maxMisfit && float64(twoCos) < 2*math.Cos(2*math.Pi/minLag)
}

// periodicity is how well the window matches itself one pitch period earlier:
// near 1 for a vowel, under 0.5 for most noise.
func (b *band) periodicity() float64 {
	now := b.samples[maxLag:]
	var match [maxLag - minLag + 1]float32
	for i := range match {
		then := b.samples[i:][:window]
		cross := max(dot(now, then), 0)
		match[i] = cross / (1 + dot(then, then)) * cross
	}
	return math.Sqrt(float64(slices.Max(match[:]) / (1 + dot(now, now))))
}

func dot(a, b []float32) (sum float32) {
	b = b[:len(a)]
	for i, x := range a {
		sum += x * b[i]
	}
	return sum
}

// biquad is a second-order Butterworth filter.
type biquad struct{ b0, b1, a1, a2, z1, z2 float32 }

func lowPass(hz float64) biquad  { return butterworth(hz, 1) }
func highPass(hz float64) biquad { return butterworth(hz, -1) }

func butterworth(hz, sign float64) biquad {
	sin, cos := math.Sincos(2 * math.Pi * hz / audio.SpeechRate)
	alpha := sin / math.Sqrt2
	a0 := 1 + alpha
	b0 := (1 - sign*cos) / 2 / a0
	return biquad{b0: float32(b0), b1: float32(2 * sign * b0), a1: float32(-2 * cos / a0), a2: float32((1 - alpha) / a0)}
}

func (f *biquad) next(x float32) float32 {
	y := f.b0*x + f.z1
	f.z1 = f.b1*x - f.a1*y + f.z2
	f.z2 = f.b0*x - f.a2*y
	return y
}
