// Package alsa captures and plays through the Linux kernel's sound devices,
// with no C library.
//
// [Cards] lists what is plugged in; [OpenMic] and [OpenSpeaker] open one
// device. The kernel neither converts nor mixes, so a stream comes in a format
// that the card has, and nothing else can use the device meanwhile. Many
// cards start muted: see [Card.Set].
package alsa

import "errors"

// ErrNoCard means that no sound card is plugged in that fits the request.
var ErrNoCard = errors.New("no sound card")

// ErrNoControl means that a card's mixer has no control of that name.
var ErrNoControl = errors.New("no such control")

// FirstDevice is the device number that picks a card's first microphone or speaker.
const FirstDevice = -1

// A Card is one sound card.
type Card struct {
	Index    int    // may change at the next boot or plug-in
	ID       string // stays the same
	Name     string
	Capture  []int // device numbers
	Playback []int
	Driver   string // such as "USB-Audio"
}
