package voice

import (
	"context"
	"errors"
	"slices"
	"time"

	"example.com/peep/agent"
	"example.com/peep/audio"
	"example.com/peep/internal/aloud"
	"example.com/peep/internal/pause"
)

const (
	bar       = 2 * time.Second  // three notes and a rest, in which a word is heard most easily
	remindBar = 15               // after so many, the ring says again what it is for
	afterRing = 20 * time.Second // "stop the timer" is still about it
)

// Ring implements [aloud.Service]. It has no words, so it is heard even where rings are turned off.
func (p *plugin) Ring(ctx context.Context) error {
	if !p.HasSpeaker() {
		return errNoSpeaker
	}
	ctx, release := p.hold(ctx, &p.rings)
	defer release()
	if p.ring(ctx, max(p.config.Ring, 3*bar), func() {}); errors.Is(context.Cause(ctx), aloud.ErrStopped) {
		return aloud.ErrStopped
	}
	return nil
}

// Ringing implements jobs.Bell.
func (p *plugin) Ringing() bool {
	last := p.rang.Load()
	return p.rings.any() || last != nil && time.Since(*last) < afterRing
}

// Silence implements jobs.Bell.
func (p *plugin) Silence() { p.hush(aloud.ErrStopped) }

// ring outlasts a speaker that is unplugged for a while.
func (p *plugin) ring(ctx context.Context, longest time.Duration, remind func()) {
	defer p.mouth.mixer.Duck()()
	for n := 0; n < int(longest/bar) && ctx.Err() == nil; n++ {
		if n > 0 && n%remindBar == 0 {
			remind()
		}
		if p.playBar(ctx, n) != nil {
			pause.For(ctx, bar)
		}
	}
	if longest >= bar {
		p.rang.Store(new(time.Now()))
	}
}

// playBar grows louder over the first few, and rests while peep converses or another ring sounds.
func (p *plugin) playBar(ctx context.Context, n int) error {
	samples := make([]int16, bar*cueRate/time.Second)
	if phase := p.host.Status().Phase; phase != agent.Listening && phase != agent.Speaking && p.striking.TryLock() {
		defer p.striking.Unlock()
		peak, each := min(0.2+0.05*float64(n), 0.5), 180*time.Millisecond
		copy(samples, slices.Concat(note(1047, each, peak), note(1319, each, peak), note(1568, each, peak)))
	}
	return p.mouth.mixer.Play(ctx, audio.Clip(samples, cueRate))
}
