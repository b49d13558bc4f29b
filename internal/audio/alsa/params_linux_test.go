package alsa

import (
	"testing"
	"unsafe"

	"example.com/peep/internal/rig"
)

// The numbers are those of sound/asound.h.
func TestAMicrophoneLeavesASharedClockAtTheSpeakersRate(t *testing.T) {
	rig.Equal(t, unsafe.Offsetof(hwParams{}.info), 520)
	const interleaved, jointDuplex = 0x100, 0x200000
	mic := preference{capture: true, rates: []int{16000}}
	rig.Equal(t, mic.ratesOn(interleaved), []int{16000})
	rig.Equal(t, mic.ratesOn(interleaved|jointDuplex), []int{48000, 44100, 16000})
}
