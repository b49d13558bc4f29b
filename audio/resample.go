package audio

import (
	"math"

	"example.com/peep/internal/audio/simd"
)

// The low-pass filter, in terms of the lower of the two rates. It is flat to
// 0.44 of that rate and 78 dB down from 0.525, so at 16 kHz nothing folds into
// the band that wake models hear, which ends at 7.5 kHz.
const (
	filterSpan   = 64   // samples
	filterCutoff = 0.48 // of the rate
	filterShape  = 7.8  // more trades a wider transition for a deeper stop band

	// Every pair of usual rates fits in this many phases exactly. Other pairs
	// use the phase just before, so the table never outgrows 170 KB.
	maxPhases = 640
)

// A resampler is a streaming polyphase windowed-sinc filter. It adds no delay:
// output k is the signal at input position k*down/up.
type resampler struct {
	up, down     int
	taps, phases int
	table        []float32 // a row of taps for each phase

	in   []float32 // in[pos:] is the input still needed
	pos  int
	frac int // the next output lies frac/up of a sample past the window's centre
}

// newResampler makes a resampler that takes up to chunk samples between pulls.
func newResampler(from, to, chunk int) *resampler {
	g := gcd(from, to)
	r := &resampler{up: to / g, down: from / g, taps: 1, phases: 1, table: []float32{1}}
	if from != to {
		r.design(min(1, float64(to)/float64(from)))
	}
	r.in = make([]float32, (r.taps-1)/2, r.taps+chunk+r.taps/2) // with room to flush
	return r
}

// design fills the table for a band that is the given part of the input's.
func (r *resampler) design(band float64) {
	half := int(math.Ceil(filterSpan / 2 / band))
	r.taps = 2 * half
	r.phases = min(r.up, int(maxPhases*band))
	r.table = make([]float32, r.phases*r.taps)
	for phase := range r.phases {
		row := r.table[phase*r.taps:][:r.taps]
		var sum float32
		for i := range row {
			t := float64(i-half+1) - float64(phase)/float64(r.phases)
			row[i] = float32(sinc(2*filterCutoff*band*t) * window(t/float64(half)))
			sum += row[i]
		}
		for i := range row {
			row[i] /= sum
		}
	}
}

// push adds a sample. Pull until it runs dry before pushing the next chunk.
func (r *resampler) push(v float32) {
	if len(r.in) == cap(r.in) {
		r.in = r.in[:copy(r.in, r.in[r.pos:])]
		r.pos = 0
	}
	r.in = append(r.in, v)
}

// flush ends the input, so that pull gives the rest of the output.
func (r *resampler) flush() {
	for range r.taps / 2 {
		r.push(0)
	}
}

// need is how many more samples must be pushed to pull n.
func (r *resampler) need(n int) int {
	ahead := (int64(r.frac) + int64(n-1)*int64(r.down)) / int64(r.up)
	return r.pos + int(ahead) + r.taps - len(r.in)
}

// pull fills out as far as the input allows and says how far that was.
func (r *resampler) pull(out []int16) int {
	whole, part := r.down/r.up, r.down%r.up // here, as 32-bit ARM divides in software
	for n := range out {
		if r.pos+r.taps > len(r.in) {
			return n
		}
		phase := r.frac
		if r.phases < r.up {
			phase = phase * r.phases / r.up
		}
		out[n] = round(simd.Dot(r.table[phase*r.taps:][:r.taps], r.in[r.pos:]))
		if r.pos, r.frac = r.pos+whole, r.frac+part; r.frac >= r.up {
			r.pos, r.frac = r.pos+1, r.frac-r.up
		}
	}
	return len(out)
}

func sinc(x float64) float64 {
	if x == 0 {
		return 1
	}
	return math.Sin(math.Pi*x) / (math.Pi * x)
}

// window is the exponential of a semicircle over -1 to 1: close to Kaiser's
// window, with no Bessel series to sum before each sentence can play.
func window(x float64) float64 {
	return math.Exp(filterShape * (math.Sqrt(max(0, 1-x*x)) - 1))
}

func gcd(a, b int) int {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}
