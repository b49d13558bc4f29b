// Package eyes animates a pair of robot eyes. A [Face] shows one [Look] at a
// time, and draws into the caller's image, of any size.
//
// Time is a duration since the face was made. A frame depends only on the seed,
// the calls of Show and its own time, so frames may be dropped freely.
package eyes

import (
	"image"
	"time"

	"example.com/peep/display"
	"example.com/peep/internal/face"
	"example.com/peep/internal/face/shape"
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

// Face is a pair of eyes. It is used by one goroutine.
type Face struct {
	face    *face.Face
	screen  *face.Screen
	picture *shape.Picture // by pointer, which keeps a Face comparable
	look    Look
	since   time.Duration // when look was shown
	voice   float64       // and how loud the voice was then
}

// New makes an idle face, whose seed decides when it blinks and where it glances.
func New(seed uint64) *Face {
	picture := make(shape.Picture, 0, 16)
	return &Face{face: face.New(seed, face.Robot()), screen: face.NewScreen(display.Glass{}), picture: &picture}
}

// Show eases into a look from time t on.
func (f *Face) Show(look Look, t time.Duration) {
	f.ready()
	if look == f.look {
		return
	}
	f.look, f.since, f.voice = look, t, f.loudness(t)
	mood := face.Neutral
	if look > Idle && look <= Speaking {
		mood = [...]face.Mood{Listening: face.Listening, Thinking: face.Thinking, Speaking: face.Speaking}[look]
	}
	f.face.Show(mood, t, face.Quick)
}

// Draw fills dst with the face at time t, and allocates only for a frame that is
// the tallest yet. It returns how long that frame stays right unless Show is
// called: 0 while the eyes move.
func (f *Face) Draw(dst *image.RGBA, t time.Duration) (still time.Duration) {
	f.ready()
	f.face.Voice = f.loudness(t)
	*f.picture, still = f.face.Picture(*f.picture, face.View{}, t)
	f.screen.Draw(dst, *f.picture)
	if f.look == Speaking {
		return 0
	}
	return still
}

// loudness is that of a made-up voice, which fades in and out with the look.
func (f *Face) loudness(t time.Duration) (now float64) {
	if f.look == Speaking {
		now = face.Babble(t)
	}
	k := min(max(float64(t-f.since)/float64(face.Quick), 0), 1)
	return f.voice*(1-k) + now*k
}

// ready makes the zero Face one with the seed 0.
func (f *Face) ready() {
	if f.face == nil {
		*f = *New(0)
	}
}
