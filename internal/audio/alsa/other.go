//go:build !linux

package alsa

import (
	"fmt"

	"example.com/peep/audio"
)

var errNotLinux = fmt.Errorf("%w: ALSA exists only on Linux; build with `make desktop` and use malgo", ErrNoCard)

// Cards lists nothing: this system has no ALSA.
func Cards() ([]Card, error) { return nil, nil }

// OpenMic fails: this system has no ALSA.
func OpenMic(string, int) (audio.Source, error) { return nil, errNotLinux }

// OpenSpeaker fails: this system has no ALSA.
func OpenSpeaker(string, int) (audio.Sink, error) { return nil, errNotLinux }

// Set fails: this system has no ALSA.
func (Card) Set(string, string) error { return errNotLinux }
