package eyes

import (
	"math"
	"math/rand/v2"
	"time"
)

// act is the pose of the present look at time t, and how long it lasts.
func (f *Face) act(t time.Duration) (p pose, still time.Duration) {
	switch f.look {
	case Listening:
		return pair(eye{x: .41, w: .66, h: .82, corner: .3, pupil: .19}, tint{.37, 1, .69}), math.MaxInt64

	case Thinking:
		x, y, still := f.wander(t, 900*time.Millisecond, 320*time.Millisecond)
		p = pair(eye{x: .32, y: -.21, w: .48, h: .42, corner: .15}, tint{1, .72, .1})
		p.eyes[0].lid, p.eyes[0].slant = .38, -.1
		p.gaze(math.Sin(x*math.Pi/2)*.28, y*.04) // mostly aside
		return p, still

	case Speaking:
		// Two rhythms that never line up pass for syllables.
		s := (t - f.since).Seconds()
		bounce := .6*math.Sin(2*math.Pi*3.1*s) + .4*math.Sin(2*math.Pi*1.27*s)
		sway := math.Sin(2 * math.Pi * .43 * s)
		p = pair(eye{x: .4, y: .06 - .045*bounce, w: .64 - .03*bounce, h: .58 + .07*bounce, corner: .29, cheek: .5}, tint{1, .53, .72})
		p.eyes[0].y += .025 * sway
		p.eyes[1].y -= .025 * sway
		return p, 0

	default:
		x, y, still := f.wander(t, 3100*time.Millisecond, 200*time.Millisecond)
		p = pair(eye{x: .37, y: .03, w: .56, h: .52, corner: .16}, tint{0, .84, 1})
		p.gaze(x*x*x*.2, y*.06) // mostly ahead
		return p, still
	}
}

// wander is a point within ±1 that moves to a new place once in each period.
func (f *Face) wander(t, period, move time.Duration) (x, y float64, still time.Duration) {
	n, into := int64(t/period), t%period
	k := smooth(fraction(into, move))
	x = mix(f.chance(gazeX, n), f.chance(gazeX, n+1), k)*2 - 1
	y = mix(f.chance(gazeY, n), f.chance(gazeY, n+1), k)*2 - 1
	if into >= move {
		still = period - into
	}
	return x, y, still
}

// blink says how far the eyes are shut, 0 to 1, or else how long they stay open.
func (f *Face) blink(t time.Duration) (shut float64, open time.Duration) {
	const period, closing, opening = 4 * time.Second, 80 * time.Millisecond, 140 * time.Millisecond
	start := func(n int64) time.Duration {
		return time.Duration(n)*period + time.Duration(mix(.25, .9, f.chance(blinks, n))*float64(period))
	}
	n := int64(t / period)
	switch into := t - start(n); {
	case into < 0:
		return 0, -into
	case into < closing:
		return smooth(fraction(into, closing)), 0
	case into < closing+opening:
		return 1 - smooth(fraction(into-closing, opening)), 0
	}
	return 0, start(n+1) - t
}

// The face's series of random numbers.
const (
	blinks = iota
	gazeX
	gazeY
)

// chance is the nth number of a series, in [0, 1). It keeps no state.
func (f *Face) chance(series uint64, n int64) float64 {
	return float64(rand.NewPCG(f.seed, series<<56^uint64(n)).Uint64()>>11) / (1 << 53)
}

func fraction(part, whole time.Duration) float64 { return clamp(float64(part) / float64(whole)) }

func clamp(k float64) float64     { return min(max(k, 0), 1) }
func mix(a, b, k float64) float64 { return a + (b-a)*k }

// Easings from 0 to 1: smooth starts and ends slowly, and settle starts at once.
func smooth(k float64) float64 { return k * k * (3 - 2*k) }
func settle(k float64) float64 { return 1 - (1-k)*(1-k)*(1-k) }
