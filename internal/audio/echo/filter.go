package echo

import (
	"math"

	"example.com/peep/internal/audio/fft"
	"example.com/peep/internal/audio/simd"
)

const (
	partition  = 2 * Frame // taps
	partitions = 12        // 240 ms in all
	lead       = 80        // taps before the echo's peak

	// A block has room for a partition, a frame and a guard at each end, which
	// takes the ripple of a shift by part of a sample.
	guard = (fft.Size - partition - Frame) / 2
	valid = guard + partition
	share = float32(Frame) / fft.Size
)

// How the filter learns.
const (
	// The variance of an unknown room's weights.
	priorFirst = 0.5 // in the first partition, as a part of the echo's gain
	priorDecay = 0.6 // from each partition to the next
	priorDrop  = 0.4 // and again after the first, which holds the direct sound

	noiseRate      = 0.3  // at which the error's power is followed
	noiseWeight    = 1.6  // of that power, in slowing a step
	varianceWeight = 0.7  // and of the prediction's variance
	varianceShrink = 0.5  // the part of its due by which a step makes the weights surer
	pathWander     = 1e-4 // the variance that each frame adds, as a part of a weight's power
)

// How it notices that the room has changed.
const (
	neighbourShare   = 0.33 // of each of three bins, in the error round the middle one
	varianceDiscount = 4    // a bin counts for half when its echo is this many times its variance
	fitMemory        = 100  // the weight of evidence that the fit is averaged over
	fitFade          = 0.03 // the part of it that each frame loses besides
	fitPrior         = 15   // the weight of the belief that the path fits
	sureAfter        = 50   // the weight of evidence over which the doubt after a silence fades
	misfitDoubt      = 4    // doubt for the square of the misfit
	minMatch         = 0.3  // the squared correlation at which a path is known again

	trendKeep  = 0.95 // from one frame to the next
	maxBias    = 1.15 // over which the error is taken to hold echo
	biasDoubt  = 3    // doubt for each unit over that
	biasLoosen = 2    // and variance
)

// A filter is a Kalman filter for each frequency of each partition of the echo's
// path. It learns as fast as its own uncertainty outweighs the sound that it
// cannot explain, so it needs no detector to hold it still in double talk.
type filter struct {
	plan      *fft.Plan
	past      [2 * partitions]spectrum // of the reference: a ring, by frame
	now       int
	path      [partitions]simd.Estimate
	proven    [partitions]simd.Estimate // the path when it last fitted well
	hasProven bool
	predicted simd.Estimate // the newest frame's echo
	noise     row           // the power of the error

	drive float32 // the power that the speaker was given, on which its distortion depends

	fit, weight float32 // the error along the predicted echo, and the evidence for it
	peak        row     // the predicted echo's power, slow to fall
	good        int     // frames that have fitted since one did not
	settled     bool    // the path was proven, and has not broken since
	unsure      float32 // doubt that the misfit does not show

	trend        [4]spectrum // the error's correlation with the first partitions' reference
	chance       float32     // the power that the trend would have by chance
	bias         float32     // its power over that
	errs, echoes float32     // recent powers
}

// start forgets the path, and expects one of about the given gain.
func (f *filter) start(ref *line, delay float64, gain float32) {
	clear(f.path[:])
	f.hasProven = false
	f.loosen(gain * priorFirst)
	f.refill(ref, delay)
}

// loosen makes the weights at least as uncertain as those of an unknown room with that gain.
func (f *filter) loosen(gain float32) {
	for p := range f.path {
		v := &f.path[p].Variance
		for k := range v {
			v[k] = max(v[k], gain)
		}
		if gain *= priorDecay; p == 0 {
			gain *= priorDrop
		}
	}
}

// restore goes back to the path that last fitted, at another delay.
func (f *filter) restore(ref *line, delay float64) {
	f.path = f.proven
	f.refill(ref, delay)
}

func (f *filter) refill(ref *line, delay float64) {
	for age := range f.past {
		f.transform(f.aged(age), ref, delay+float64((age+1)*Frame))
	}
	f.resume()
}

func (f *filter) resume() { f.fit, f.weight, f.good, f.unsure = 0, 0, 0, 1 }

func (f *filter) aged(frames int) *spectrum { return &f.past[(f.now+frames)%len(f.past)] }

// transform gives the spectrum of the reference at a delay, whose fraction becomes a turn of phase.
func (f *filter) transform(s *spectrum, ref *line, delay float64) {
	var b block
	whole := math.Round(delay)
	ref.read(b[:], max(int(whole)-guard, 0))
	var x, e float32
	for _, v := range b[fft.Size-Frame-lead-guard:] {
		x = v + emphasis*x
		e += x * x
	}
	f.drive = e / (Frame + lead + guard) / 32
	f.plan.Forward(s, &b)
	sin, cos := math.Sincos((whole - delay) * math.Pi / bins)
	dr, di := float32(cos), float32(sin)
	re, im := float32(1), float32(0)
	for k := range bins {
		s.Re[k], s.Im[k] = s.Re[k]*re-s.Im[k]*im, s.Re[k]*im+s.Im[k]*re
		re, im = re*dr-im*di, re*di+im*dr
	}
}

// cancel predicts the echo in a frame of mic, and learns from its mistake.
func (f *filter) cancel(echo, mic *frame, ref *line, delay float64) {
	f.now = (f.now + len(f.past) - 1) % len(f.past)
	f.transform(f.aged(0), ref, delay)
	f.predicted = simd.Estimate{}
	for p := range f.path {
		simd.Predict(&f.predicted, &f.path[p], f.aged(2*p))
	}
	var b block
	f.plan.Inverse(&b, &f.predicted.Spectrum)
	copy(echo[:], b[valid:])

	clear(b[:])
	for i, v := range mic {
		b[valid+i] = v - echo[i]
	}
	var step simd.Estimate
	f.plan.Forward(&step.Spectrum, &b)
	f.watch(&step.Spectrum)
	for k := range bins {
		f.noise[k] += noiseRate * (step.Power(k) + Frame - f.noise[k])
		g := 1 / (varianceWeight*f.predicted.Variance[k] + noiseWeight*f.noise[k]/share)
		step.Re[k] *= g
		step.Im[k] *= g
		step.Variance[k] = g * share * varianceShrink
	}
	for p := range f.path {
		simd.Correct(&f.path[p], &step, f.aged(2*p), pathWander)
	}
	// Learning spills past the end of a partition. The first is trimmed each time, the others in turn.
	f.trim(&f.path[0])
	f.trim(&f.path[max(f.now%partitions, 1)])
}

func (f *filter) trim(w *simd.Estimate) {
	var b block
	f.plan.Inverse(&b, &w.Spectrum)
	clear(b[partition:])
	f.plan.Forward(&w.Spectrum, &b)
}

// judge measures how much of the predicted echo was really there. A talker does
// not change that, but a moved speaker does, and then the filter must learn afresh.
func (f *filter) judge(left, echo *spectrum) (broke bool) {
	var fit, weight float32
	for k := 1; k < bins-1; k++ {
		y := echo.Power(k)
		f.peak[k] = greater(y, f.peak[k]*.9+tiny)
		w := 1 / (y + (left.Power(k-1)+left.Power(k)+left.Power(k+1))*neighbourShare + 1)
		w *= y / (y + varianceDiscount*f.predicted.Variance[k] + f.peak[k] + 1)
		fit += w * (left.Re[k]*echo.Re[k] + left.Im[k]*echo.Im[k])
		weight += w * y
	}
	keep := 1 - min(weight/fitMemory+fitFade, 0.5)
	f.fit, f.weight = keep*f.fit+fit, keep*f.weight+weight
	f.unsure = f.unsure*(1-min(weight/sureAfter, .5)) + tiny
	misfit := f.misfit()
	if misfit > .25 && f.settled {
		f.settled, broke = false, true
	}
	if misfit > 0.15 {
		f.good = 0
	} else if weight > 8 && f.bias < maxBias {
		if f.good++; f.good%16 == 0 {
			f.proven, f.hasProven = f.path, true
			f.settled = true
		}
	}
	return broke
}

// misfit runs from 0, when the echo is as predicted, to 1.
func (f *filter) misfit() float32 { return min(max(f.fit, -f.fit)/(f.weight+fitPrior), 1) }

// doubt is the part of the predicted echo's power that may be wrong.
func (f *filter) doubt() float32 { m := f.misfit(); return max(m*m*misfitDoubt, f.unsure) }

// match looks near lag for the shape of the proven path in the finder's
// correlation, and gives the delay that puts the path there.
func (f *filter) match(in *finder, lag int) (delay float64, ok bool) {
	if !f.hasProven {
		return 0, false
	}
	const taps, reach = 2 * lead, lead
	var b block
	var white spectrum
	w := &f.proven[0]
	var mean float32
	for k := range bins {
		mean += w.Power(k) / bins
	}
	for k := range bins {
		scale := 1 / sqrt(w.Power(k)+mean+tiny)
		white.Re[k], white.Im[k] = w.Re[k]*scale, w.Im[k]*scale
	}
	f.plan.Inverse(&b, &white)
	var c [taps + 2*reach]float32
	in.correlation(c[:], lag-lead-reach)
	var best float32
	at := 0
	for i := range 2 * reach {
		if v := simd.Dot(b[:taps], c[i:]); v > best {
			best, at = v, i
		}
	}
	delay = float64(lag - lead - reach + at)
	return delay, delay >= guard && best*best > minMatch*simd.Dot(b[:taps], b[:])*simd.Dot(c[at:at+taps], c[at:])
}

// watch loosens the path while the error e follows the reference, which a talker's voice does not.
func (f *filter) watch(e *spectrum) {
	var u spectrum
	var chance, errs, echoes, gain float32
	x0, x1, x2, x3 := f.aged(0), f.aged(2), f.aged(4), f.aged(6)
	for k := range bins {
		x, p := x0.Power(k)+x1.Power(k)+x2.Power(k)+x3.Power(k), e.Power(k)
		y := f.predicted.Power(k) * share
		w := 1 / ((p+f.noise[k]+y*1e-3)*(x+1e5) + 1)
		r := sqrt(w)
		u.Re[k], u.Im[k] = e.Re[k]*r, e.Im[k]*r
		chance += x * p * w
		errs += p
		echoes += y
		gain += f.path[0].Power(k) / bins
	}
	f.chance = trendKeep*trendKeep*f.chance + chance + tiny
	f.errs, f.echoes = trendKeep*f.errs+errs+tiny, trendKeep*f.echoes+echoes+tiny
	var sum float32
	for p := range f.trend {
		t := &f.trend[p]
		simd.Correlate(t, f.aged(2*p), &u, trendKeep)
		sum += simd.Dot(t.Re[:], t.Re[:]) + simd.Dot(t.Im[:], t.Im[:])
	}
	f.bias = sum / (f.chance + 20)
	if over := f.bias - maxBias; over > 0 {
		f.unsure = max(f.unsure, min(f.errs/f.echoes, 1)*min(over*biasDoubt, 1))
		f.loosen(gain * min(f.errs/f.echoes, 1) * min(over*biasLoosen, 1))
	}
}
