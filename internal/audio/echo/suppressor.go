package echo

import (
	"math"

	"example.com/peep/internal/audio/fft"
)

const (
	overlap = 96  // samples over which one frame's gains fade into the next's
	window  = 400 // samples that are analysed
	width   = 8   // bins in a band
	bands   = bins / width
)

// How much echo the filter is taken to have left.
const (
	// A speaker distorts more when it is loud, so each grade of loudness has leaks of its own.
	grades     = 8
	firstGrade = 8    // log2 of the drive at which they start
	gradeStep  = 1.33 // and from each to the next
	driveKeep  = 0.8  // from one frame to the next

	ringKeep      = 0.7  // the same for the echo's power
	spill         = 0.03 // the part of the echo's mean power that distortion puts in every bin
	varianceShare = 0.15 // the part of the prediction's variance that is left

	firstLeak    = 0.03
	leakRise     = 1.1  // in a frame that exceeds it
	leakRiseNear = 1.02 // if someone talks
	leakFall     = 0.988
)

// Who is heard. A band scores log2 of how far it stands over echo and noise.
const (
	noiseMargin  = 4 // times the noise's floor
	minRatio     = 2 // from which a band scores
	maxBandScore = 6
	lowBands     = 16 // up to 4 kHz, where voices are
	lowWeight    = 2
	scoreRate    = 0.5 // at which the sum is followed
	nearStart    = 12  // the score at which someone is heard
	nearStay     = 6   // and still is
	hangover     = 15  // frames for which a decision holds
)

// What is let through.
const (
	gateFall       = 0.6 // in each frame of echo alone
	gateFloor      = 0.1
	residualWeight = 0.5 // against speech, in a bin's gain
	speechKeep     = 0.5 // from one frame to the next
	gainFloor      = 0.05
)

// A suppressor turns down what the filter leaves: its errors, the speaker's
// distortion and the end of the room's ring. While only that is heard it turns
// down everything, and while someone talks only the bins that echo would spoil.
type suppressor struct {
	plan      *fft.Plan
	analysis  [window]float32
	synthesis [Frame + overlap]float32
	tilt      row // gives the bass, which distorts most, back some of the weight that emphasis took

	lefts, echoes [window]float32
	left, echo    spectrum // what the filter left, and what it took
	carry         [overlap]float32

	ring   row // the echo's power, slow to fall
	speech row // the power that was let through last time
	noise  [bands]float32
	level  [bands]float32
	leak   [grades][bands]float32 // residual over echo
	played [8]row
	frames int

	near, echoing int // frames for which each still holds
	score, drive  float32
	open          float32
}

// init makes a window that rises slowly and falls fast: it parts harmonics, and adds little delay.
func (s *suppressor) init(plan *fft.Plan) {
	s.plan = plan
	quarter := func(i, n int) float32 {
		return float32(math.Sin(math.Pi / 2 * min((float64(i)+0.5)/float64(n), 1)))
	}
	for i := range s.analysis {
		rise := quarter(i, window-overlap-60)
		s.analysis[i] = rise * rise * quarter(window-1-i, overlap)
	}
	for i := range s.synthesis {
		fade := quarter(i, overlap) * quarter(len(s.synthesis)-1-i, overlap)
		s.synthesis[i] = fade * fade / s.analysis[window-len(s.synthesis)+i]
	}
	for k := range s.tilt {
		s.tilt[k] = 1 + 4000/float32(300+k*k)
	}
	for b := range bands {
		s.noise[b] = 1e9
		for g := range grades {
			s.leak[g][b] = firstLeak
		}
	}
}

func (s *suppressor) resume() {
	s.ring, s.speech, s.carry, s.near, s.echoing = row{}, row{}, [overlap]float32{}, 0, 0
	clear(s.played[:])
	s.open = 1
}

// rest follows the room's noise while the speaker is silent.
func (s *suppressor) rest(mic *line) {
	mic.read(s.lefts[:], lookahead)
	s.transform(&s.left, &s.lefts)
	var power row
	for k := range power {
		power[k] = s.left.Power(k)
	}
	s.followNoise(banded(&power), 1.03)
}

func (s *suppressor) followNoise(power [bands]float32, rise float32) {
	for b, v := range power {
		if s.level[b] == 0 {
			s.level[b] = v
		}
		s.level[b] += (v + window - s.level[b]) / 4
		s.noise[b] = min(s.noise[b]*rise, s.level[b]+window)
	}
}

func banded(power *row) (sums [bands]float32) {
	for b := range sums {
		var sum float32
		for _, v := range power[b*width:][:width] {
			sum += v
		}
		sums[b] = sum / width
	}
	return sums
}

func (s *suppressor) transform(out *spectrum, samples *[window]float32) {
	var b block
	for i, v := range samples {
		b[i] = v * s.analysis[i]
	}
	s.plan.Forward(out, &b)
}

func (s *suppressor) analyse(mic, echo *frame) {
	copy(s.lefts[:], s.lefts[Frame:])
	copy(s.echoes[:], s.echoes[Frame:])
	for i, v := range echo {
		s.lefts[window-Frame+i], s.echoes[window-Frame+i] = mic[i]-v, v
	}
	s.transform(&s.left, &s.lefts)
	s.transform(&s.echo, &s.echoes)
}

// blind is for an echo that has not been found: any bin that was played lately may hold it.
func (s *suppressor) blind(remove, mic *frame, ref *line, gain float32) Heard {
	s.analyse(mic, &frame{})
	var samples [window]float32
	ref.read(samples[:], 0)
	s.transform(&s.echo, &samples)
	s.frames = (s.frames + 1) % (len(s.played) * 10)
	newest := &s.played[s.frames/10]
	if s.frames%10 == 0 {
		clear(newest[:])
	}
	var residual row
	for k := range bins {
		newest[k] = greater(newest[k], s.echo.Power(k))
		for i := range s.played {
			residual[k] = greater(residual[k], gain*s.played[i][k])
		}
	}
	s.ring = residual
	return s.apply(remove, &residual)
}

// suppress takes the variance of the filter's prediction, and the part of it that is in doubt.
func (s *suppressor) suppress(remove *frame, variance *row, doubt, drive float32) Heard {
	var total float32
	for k := range bins {
		s.ring[k] = greater(s.echo.Power(k), ringKeep*s.ring[k]+tiny)
		total += s.ring[k] / bins * s.tilt[k]
	}
	var residual, left, source row
	s.drive = greater(drive, s.drive*driveKeep+tiny)
	grade := min(max(int((math.Log2(float64(s.drive))-firstGrade)/gradeStep), 0), grades-1)
	leak := &s.leak[grade]
	for k := range bins {
		source[k] = s.ring[k] + spill*total
		residual[k] = varianceShare*variance[k] + leak[k/width]*source[k] + doubt*s.ring[k]
		left[k] = s.left.Power(k)
	}
	heard := s.apply(remove, &residual)

	// Each band's leak settles where a fixed share of frames exceed it.
	lefts := banded(&left)
	rise := float32(leakRise)
	if heard.Near {
		rise = leakRiseNear
	}
	for b, v := range banded(&source) {
		switch expected := leak[b] * v; {
		case v < 4*s.noise[b]:
		case lefts[b] > expected+2*s.noise[b]:
			leak[b] = min(leak[b]*rise, 1)
		default:
			leak[b] = max(leak[b]*leakFall, 1e-4)
		}
	}
	return heard
}

// apply decides who is heard, and works out what to remove.
func (s *suppressor) apply(remove *frame, residual *row) Heard {
	var power row
	for k := range power {
		power[k] = s.left.Power(k)
	}
	lefts := banded(&power)
	s.followNoise(lefts, 1.004)
	var score, echo, noise float32
	residuals, rings := banded(residual), banded(&s.ring)
	for b, r := range residuals {
		if ratio := lefts[b] / (r + noiseMargin*s.noise[b]); ratio > minRatio && b < bands-2 {
			w := float32(1)
			if b < lowBands {
				w = lowWeight
			}
			score += w * min(float32(math.Log2(float64(ratio/minRatio))), maxBandScore)
		}
		echo, noise = echo+r+rings[b], noise+s.noise[b]
	}
	s.score += (score - s.score) * scoreRate
	s.near, s.echoing = max(s.near-1, 0), max(s.echoing-1, 0)
	if s.score > nearStart || s.near > 0 && s.score > nearStay {
		s.near = hangover
	}
	if echo > noise/2 {
		s.echoing = hangover
	}
	heard := Heard{Echo: s.echoing > 0, Near: s.echoing > 0 && s.near > 0}

	if heard.Echo && !heard.Near {
		s.open = max(s.open*gateFall, gateFloor)
	} else {
		s.open = 1
	}
	var cut spectrum
	for k, p := range &power {
		r := residualWeight*residual[k] + tiny
		speech := speechKeep*s.speech[k] + (1-speechKeep)*greater(p-r, 0)
		gain := greater(speech/(speech+r), gainFloor)
		s.speech[k] = gain*gain*p + tiny
		gain = 1 - gain*s.open
		cut.Re[k], cut.Im[k] = gain*s.left.Re[k], gain*s.left.Im[k]
	}
	var b block
	s.plan.Inverse(&b, &cut)
	const start = window - len(s.synthesis)
	for i := range remove {
		remove[i] = s.echoes[start+i] + b[start+i]*s.synthesis[i]
	}
	for i, v := range s.carry {
		remove[i] += v
		s.carry[i] = b[start+Frame+i] * s.synthesis[Frame+i]
	}
	return heard
}

// greater is max without the care for NaN, which makes that slow.
func greater(a, b float32) float32 {
	if a > b {
		return a
	}
	return b
}
