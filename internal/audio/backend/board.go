//go:build !malgo

package backend

import (
	"errors"

	"example.com/peep/audio"
)

const defaultScheme = "alsa"

var errNoMalgo = errors.New("this build of peep has no malgo: build it with `make desktop`, or use alsa:CARD")

func desktopMic(string) (audio.Source, error)   { return nil, errNoMalgo }
func desktopSpeaker(string) (audio.Sink, error) { return nil, errNoMalgo }
func desktopCards() ([]Card, error)             { return nil, nil }
