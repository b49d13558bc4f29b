package voice

import (
	"context"
	"math"
	"time"

	"example.com/peep/audio"
)

// A cue is two notes. They need no server, so they work when nothing else does.
type cue struct {
	first, second float64 // Hz
	each          time.Duration
}

var (
	cueWake    = cue{880, 1320, 70 * time.Millisecond} // short, since a command may follow at once
	cueNothing = cue{880, 660, 70 * time.Millisecond}
	cueNotice  = cue{1047, 1568, 250 * time.Millisecond}
	cueFailure = cue{392, 262, 180 * time.Millisecond}
)

func (c cue) sound() audio.Source {
	const rate, peak = 16000, 0.3 * math.MaxInt16
	n := int(c.each * rate / time.Second)
	samples := make([]int16, 0, 2*n)
	for _, hz := range []float64{c.first, c.second} {
		for i := range n {
			swell := math.Sin(math.Pi * float64(i) / float64(n)) // no click at either end
			samples = append(samples, int16(peak*swell*math.Sin(2*math.Pi*hz*float64(i)/rate)))
		}
	}
	return audio.Clip(samples, rate)
}

func (m *mouth) cue(ctx context.Context, c cue) {
	_ = m.mixer.Play(ctx, c.sound()) // a speaker's faults are in the health list already
}
