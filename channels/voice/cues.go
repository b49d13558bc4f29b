package voice

import (
	"context"
	"math"
	"time"

	"example.com/peep/audio"
	"example.com/peep/internal/pause"
)

// A cue is two notes. They need no server, so they work when nothing else does.
type cue struct {
	first, second float64 // Hz
	each          time.Duration
	peak          float64 // of full scale
}

var (
	cueWake    = cue{880, 1320, 70 * time.Millisecond, 0.3} // short, since a command may follow at once
	cueNothing = cue{880, 660, 70 * time.Millisecond, 0.3}
	cueNotice  = cue{1047, 1568, 250 * time.Millisecond, 0.3}
	cueWorking = cue{587, 587, 120 * time.Millisecond, 0.08}
	cueFailure = cue{392, 262, 180 * time.Millisecond, 0.3}
)

const cueRate = 16000

func (c cue) sound() audio.Source {
	return audio.Clip(append(note(c.first, c.each, c.peak), note(c.second, c.each, c.peak)...), cueRate)
}

func note(hz float64, length time.Duration, peak float64) []int16 {
	samples := make([]int16, length*cueRate/time.Second)
	for i := range samples {
		swell := math.Sin(math.Pi * float64(i) / float64(len(samples))) // no click at either end
		samples[i] = int16(peak * math.MaxInt16 * swell * math.Sin(2*math.Pi*hz*float64(i)/cueRate))
	}
	return samples
}

func (m *mouth) cue(ctx context.Context, c cue) {
	_ = m.mixer.Play(ctx, c.sound()) // a speaker's faults are in the health list already
}

// reassure plays a soft cue after each spell of the given length in which nothing was said.
func (m *mouth) reassure(ctx context.Context, after time.Duration) {
	for edges := m.edges.Load(); after > 0 && pause.For(ctx, after); {
		now := m.edges.Load()
		if now == edges && now%2 == 0 {
			m.cue(ctx, cueWorking)
		}
		edges = now
	}
}
