package vad

import (
	"math"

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
	minCorrelation = 0.7  // of a voice
	maxMisfit      = 0.02 // of a tone
)

// band holds the last 45 ms of the band that a voice is judged on.
type band struct {
	filters [3]biquad
	samples [maxLag + window]float32

	hiss, quietHiss float64 // the level above the band: of the last frame, and of the room
}

func newBand() band {
	return band{filters: [...]biquad{highPass(bandLow), lowPass(bandHigh), lowPass(bandHigh)}, quietHiss: math.Inf(1)}
}

func (b *band) push(frame []int16) {
	var x [Frame]float32
	for i, sample := range frame[:min(len(frame), Frame)] {
		// In digital silence the filters would decay into denormal numbers, which are slow.
		x[i] = float32(sample) + float32(i&1)/1024
	}
	b.hearHiss(&x)
	for i := range b.filters {
		b.filters[i].run(x[:])
	}
	kept := copy(b.samples[:], b.samples[hop:])
	for i := range hop {
		b.samples[kept+i] = x[i*decimation]
	}
}

// hearHiss uses the steps between samples, which are as large as a sound at 2.7 kHz.
func (b *band) hearHiss(x *[Frame]float32) {
	const rise = 0.05 // decibels a frame
	var power float32
	for i := 1; i < Frame; i++ {
		step := x[i] - x[i-1]
		power += step * step
	}
	b.hiss = 10 * math.Log10(1+float64(power)/Frame)
	b.quietHiss = min(b.quietHiss+rise, b.hiss)
}

// level is the power in the window, in decibels above one step of a sample.
func (b *band) level() float64 {
	now := b.samples[maxLag:]
	return 10 * math.Log10(1+float64(dot(now, now))/window)
}

// voiced reports whether the window has the pitch of a voice.
func (b *band) voiced() bool { return b.periodic() && !b.rings() }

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

// bass is the level of the window under about 500 Hz, where a voice has its
// pitch. A room lets a chime's notes overlap, and they then have a pitch but no bass.
func (b *band) bass() float64 {
	lowPass := [...]float32{1, 2, 3, 4, 3, 2, 1} // a gain of 16, and none at 1 kHz
	var low [window]float32
	for i := range low {
		low[i] = dot(lowPass[:], b.samples[maxLag+i+1-len(lowPass):]) / 16
	}
	return 10 * math.Log10(1+float64(dot(low[:], low[:]))/window)
}

// periodic reports whether the window resembles itself one pitch period earlier.
// The correlation is near 1 for a vowel and under 0.5 for most noise.
func (b *band) periodic() bool {
	now := b.samples[maxLag:]
	power := dot(now, now)
	earlier := power
	for lag := 1; lag <= maxLag; lag++ {
		then := b.samples[maxLag-lag:]
		earlier += then[0]*then[0] - then[window]*then[window]
		if lag < minLag {
			continue
		}
		if cross := dot(now, then); cross > 0 && cross*cross > minCorrelation*minCorrelation*power*earlier {
			return true
		}
	}
	return false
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

// run filters samples in place.
func (f *biquad) run(samples []float32) {
	b0, b1, a1, a2, z1, z2 := f.b0, f.b1, f.a1, f.a2, f.z1, f.z2 // in registers
	for i, x := range samples {
		y := b0*x + z1
		z1 = b1*x - a1*y + z2
		z2 = b0*x - a2*y
		samples[i] = y
	}
	f.z1, f.z2 = z1, z2
}
