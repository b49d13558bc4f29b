// Package card opens microphones and speakers as the board's profile has them.
package card

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"example.com/peep/agent"
	"example.com/peep/audio"
	"example.com/peep/internal/audio/alsa"
	"example.com/peep/internal/audio/backend"
	"example.com/peep/internal/board/profile"
	"example.com/peep/internal/layer"
)

// The uses of a card.
const (
	Mic     = "mic"
	Speaker = "speaker"
)

// Devices is [backend.Devices] with the profile's card as the default. That
// card's mixer is set whenever it is opened, since a replug resets it.
type Devices struct {
	host    *agent.Host
	sound   profile.Sound
	backend *backend.Devices
}

// New works with or without a profile.
func New(host *agent.Host) *Devices {
	sound, _ := agent.Lookup[profile.Sound](host)
	return &Devices{host, sound, backend.New()}
}

// Mic opens a microphone.
func (d *Devices) Mic(spec string) (audio.Source, error) {
	spec, own, err := d.prepare(spec, Mic)
	if err != nil {
		return nil, err
	}
	source, err := d.backend.Mic(spec)
	if err != nil || !own {
		return source, err
	}
	return amplify(source, d.sound.Gain), nil
}

// Speaker opens a speaker.
func (d *Devices) Speaker(spec string) (audio.Sink, error) {
	spec, _, err := d.prepare(spec, Speaker)
	if err != nil {
		return nil, err
	}
	return d.backend.Speaker(spec)
}

// prepare gives the device to open, and whether it is the profile's. The lack of
// that card is no [alsa.ErrNoCard], which would mean that none is wanted.
func (d *Devices) prepare(spec, use string) (_ string, own bool, _ error) {
	scheme, named, _ := strings.Cut(spec, ":")
	if !slices.Contains(Uses(d.sound), use) || spec != "" && !strings.EqualFold(scheme, "alsa") {
		return spec, false, nil
	}
	cards, err := alsa.Cards()
	if err != nil {
		return "", false, err
	}
	if named, _, _ = strings.Cut(named, ","); spec != "" {
		cards = slices.DeleteFunc(cards, func(c alsa.Card) bool { return !is(c, strings.TrimSpace(named)) })
	}
	found, err := Find(cards, d.sound, use)
	if err != nil && spec != "" {
		return spec, false, nil
	} else if err != nil {
		return "", false, fmt.Errorf("%w: run `peep doctor board`, or set voice.%s to another", err, use)
	}
	layer.Report(d.host, "mixer", setMixer(found, d.sound), nil)
	if spec == "" {
		spec = "alsa:" + found.ID
	}
	return spec, true, nil
}

// Uses is what a profile's card is for.
func Uses(sound profile.Sound) []string {
	switch {
	case len(sound.Card) == 0:
		return nil
	case sound.Use == Mic || sound.Use == Speaker:
		return []string{sound.Use}
	}
	return []string{Mic, Speaker}
}

// Find picks the profile's card for a use.
func Find(cards []alsa.Card, sound profile.Sound, use string) (alsa.Card, error) {
	for _, name := range sound.Card {
		name = strings.TrimPrefix(strings.ToLower(name), "alsa:") // as `peep audio devices` shows it
		for _, c := range cards {
			serves := use == Mic && len(c.Capture) > 0 || use == Speaker && len(c.Playback) > 0
			if serves && (is(c, name) || strings.EqualFold(c.Driver, name)) {
				return c, nil
			}
		}
	}
	return alsa.Card{}, fmt.Errorf("there is no sound card %s with a %s", strings.Join(sound.Card, " or "), use)
}

func is(c alsa.Card, name string) bool {
	return strings.EqualFold(c.ID, name) || strconv.Itoa(c.Index) == name
}

// setMixer makes all of the profile's settings that it can.
func setMixer(c alsa.Card, sound profile.Sound) (faults []string) {
	for _, setting := range sound.Mixer {
		control, value, optional := profile.Control(setting)
		if err := c.Set(control, value); err != nil && (!optional || !errors.Is(err, alsa.ErrNoControl)) {
			faults = append(faults, err.Error()+" in board.mixer")
		}
	}
	return faults
}
