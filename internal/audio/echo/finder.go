package echo

import (
	"math"

	"example.com/peep/internal/audio/fft"
	"example.com/peep/internal/audio/simd"
)

const (
	stride   = fft.Size / 2 // samples in one of the finder's steps, and lags in one of its spans
	spans    = 36
	maxDelay = spans * stride // 576 ms
	memory   = 32             // steps that the correlation is averaged over

	hissPower = 10 // of a sample; whitening does not lift what is fainter

	// What the square of a peak must exceed.
	minPeak    = 0.1
	minCrest   = 14  // times the mean of its span
	minOverFar = 2.5 // times any peak that is far from it

	blindGain     = 10 // the power of an echo that is not found yet, over the reference's
	blindEvidence = 25 // after which that fades
)

// A finder correlates the microphone with the reference at every lag. Both are
// whitened first, so the peak is sharp and a loud talker counts for no more than a quiet one.
type finder struct {
	plan    *fft.Plan
	past    [spans]spectrum // of the reference: a ring
	sums    [spans]spectrum
	steps   int
	pending int // samples towards the next step
	last    int // the lag of the last search's peak

	micPower float32
	refPower [spans]float32
	evidence float32 // how many steps' worth of broad sound has been played
}

func (f *finder) forget() {
	clear(f.sums[:])
	f.last = -1
}

// hear takes the newest frame. Now and then, and more often if eager, it gives the lag of a clear echo.
func (f *finder) hear(mic, ref *line, eager bool) (lag int, ok bool) {
	if f.pending += Frame; f.pending < stride {
		return 0, false
	}
	f.pending -= stride
	f.steps = (f.steps + 1) % (spans * memory)

	var b block
	var heard spectrum
	const keep = 1 - 1.0/memory
	mic.read(b[stride:], f.pending+lookahead)
	power, _ := f.whiten(&heard, &b)
	f.micPower = tiny + .9*f.micPower + 2*power
	ref.read(b[:], f.pending)
	power, breadth := f.whiten(&f.past[f.steps%spans], &b)
	f.refPower[f.steps%spans] = .9*f.refPower[(f.steps+spans-1)%spans] + power + tiny
	f.evidence += breadth * breadth
	for s := range f.sums {
		simd.Correlate(&f.sums[s], &f.past[(f.steps+spans-s)%spans], &heard, keep)
	}
	if f.steps%memory != 0 && (!eager || f.steps%4 != 0) {
		return 0, false
	}
	lag, ok = f.search()
	before := f.last
	if f.last = -1; ok {
		f.last = lag
	}
	return lag, ok && before >= 0 && max(lag-before, before-lag) < lead/2
}

// whiten gives all but the weak bins of b's spectrum the same size. It returns
// their mean power before, and after.
func (f *finder) whiten(s *spectrum, b *block) (power, breadth float32) {
	f.plan.Forward(s, b)
	for k := range bins {
		power += s.Power(k) / bins
	}
	floor := power/100 + fft.Size*hissPower
	for k := range bins {
		scale := 1 / sqrt(s.Power(k)+floor)
		s.Re[k] *= scale
		s.Im[k] *= scale
		breadth += s.Power(k) / bins
	}
	return power, breadth
}

// search finds the highest peak, and says whether it stands clear of those in
// other spans. A tone has peaks in all of them.
func (f *finder) search() (lag int, ok bool) {
	var b block
	var peaks [spans]float32
	var best, energy float32
	for s := range f.sums {
		f.plan.Inverse(&b, &f.sums[s])
		var sum, peak float32
		for i, v := range b[:stride] {
			if sum += v * v; v*v > peak {
				if peak = v * v; peak > best {
					best, lag, energy = peak, s*stride+i, 0
				}
			}
		}
		if peaks[s] = peak; lag/stride == s {
			energy = sum / stride
		}
	}
	for s, peak := range peaks {
		if away := s - lag/stride; (away < -1 || away > 2) && peak*minOverFar > best {
			return 0, false
		}
	}
	return lag, best > minCrest*energy && best > minPeak
}

// correlation fills out, from the given lag on.
func (f *finder) correlation(out []float32, lag int) {
	var b block
	for s := max(lag, 0) / stride; s < spans && s*stride < lag+len(out); s++ {
		f.plan.Inverse(&b, &f.sums[s])
		at := s*stride - lag
		copy(out[max(at, 0):], b[max(-at, 0):stride])
	}
}

// gain is the most that the echo's power can be, as a multiple of the reference's.
func (f *finder) gain(lag int) float32 {
	return f.micPower / (f.refPower[(f.steps+spans-lag/stride)%spans] + 1)
}

// suspicion is the gain to assume for an echo that has not been found. It fades
// as sound is played in which one would have been.
func (f *finder) suspicion() float32 {
	return blindGain * float32(math.Exp(-float64(min(max(f.evidence-blindEvidence, 0), 100))/3))
}

func sqrt(v float32) float32 { return float32(math.Sqrt(float64(v))) }
