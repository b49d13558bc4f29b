// Package eyes animates a pair of robot eyes. A [Face] shows one [Look] at a
// time, and draws into the caller's image, of any size.
//
// Time is a duration since the face was made. A frame depends only on the seed,
// the calls of Show and its own time, so frames may be dropped freely.
package eyes

import (
	"image"
	"time"
)

// Look is a way for the eyes to appear and move.
type Look int

// Each look has its own shape as well as its own colour.
const (
	Idle      Look = iota // calm, with a glance now and then
	Listening             // wide and steady
	Thinking              // narrowed, up and wandering
	Speaking              // smiling and bouncing
)

const morphTime = 200 * time.Millisecond

// Face is a pair of eyes. It is used by one goroutine.
type Face struct {
	seed  uint64
	look  Look
	since time.Duration // when look was shown
	from  pose          // and how the eyes were then
}

// New makes an idle face, whose seed decides when it blinks and where it glances.
func New(seed uint64) *Face { return &Face{seed: seed, since: -morphTime} }

// Show eases into a look from time t on.
func (f *Face) Show(look Look, t time.Duration) {
	if look != f.look {
		f.from, _ = f.pose(t)
		f.look, f.since = look, t
	}
}

// Draw fills dst with the face at time t, and allocates nothing. It returns how
// long that frame stays right unless Show is called: 0 while the eyes move.
func (f *Face) Draw(dst *image.RGBA, t time.Duration) (still time.Duration) {
	p, still := f.pose(t)
	shut, open := f.blink(t)
	for i := range p.eyes {
		p.eyes[i].close(shut)
	}
	p.draw(dst)
	return min(still, open)
}

func (f *Face) pose(t time.Duration) (p pose, still time.Duration) {
	p, still = f.act(t)
	if t -= f.since; t < morphTime {
		return f.from.toward(p, settle(fraction(t, morphTime))), 0
	}
	return p, still
}
