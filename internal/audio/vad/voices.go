package vad

import "slices"

const (
	block     = 25 // frames
	wordSpan  = 6  // blocks that a wake word may fill
	ownMargin = 6  // decibels under the talker, within which a voice may be their own
)

// voices holds the loudest vowel of each quarter of the last 8 seconds.
type voices struct {
	blocks [32]float64 // the latest first
	frames int
}

func (v *voices) latest() float64    { return v.blocks[0] }
func (v *voices) hear(level float64) { v.blocks[0] = max(v.blocks[0], level) }

func (v *voices) tick() {
	if v.frames = (v.frames + 1) % block; v.frames == 0 {
		copy(v.blocks[1:], v.blocks[:])
		v.blocks[0] = 0
	}
}

// behind is the peak of the talk that went on before the wake word, as a
// television's does, or 0 if there was none or it may have been the talker's.
func (v *voices) behind(talker float64) float64 {
	if loudest := slices.Max(v.blocks[wordSpan:]); loudest < talker-ownMargin {
		return loudest
	}
	return 0
}
