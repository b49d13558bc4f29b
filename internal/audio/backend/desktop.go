//go:build malgo

package backend

import (
	"errors"
	"fmt"

	"example.com/peep/audio"
	"example.com/peep/internal/audio/malgo"
)

const defaultScheme = "malgo"

func desktopMic(name string) (audio.Source, error) {
	src, err := malgo.OpenMic(name)
	return src, asNoCard(err)
}

func desktopSpeaker(name string) (audio.Sink, error) {
	sink, err := malgo.OpenSpeaker(name)
	return sink, asNoCard(err)
}

func asNoCard(err error) error {
	if errors.Is(err, malgo.ErrNoDevice) {
		return fmt.Errorf("%w: %w", ErrNoCard, err)
	}
	return err
}

func desktopCards() (list []Card, err error) {
	devices, err := malgo.Devices()
	if errors.Is(err, malgo.ErrNoDevice) {
		return nil, nil
	}
	for _, d := range devices {
		list = append(list, Card{Spec: "malgo:" + d.Name, Name: d.Name, Mic: d.Mic, Speaker: d.Speaker})
	}
	return list, err
}
