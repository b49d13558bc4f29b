// Package backend opens a microphone or a speaker named by one string:
//
//	alsa:CARD[,DEVICE]  a Linux sound card, by id or index
//	malgo:[NAME]        a desktop's sound system, in a build with the tag malgo
//	file:PATH           a WAV or FLAC file to hear, or a WAV file to record
//
// The empty string is the default: the desktop's under the tag malgo, and
// otherwise the first card. [Devices] opens them, and [List] shows the choice.
package backend

import (
	"fmt"
	"strconv"
	"strings"
	"sync"
	"time"

	"example.com/peep/audio"
	"example.com/peep/internal/audio/alsa"
)

// ErrNoCard is wrapped by the error for a card that is not there.
var ErrNoCard = alsa.ErrNoCard

// Devices opens microphones and speakers. Its files share one timeline, which
// starts when the first of them opens. An ALSA card that it has opened once, as
// the default or by index, it opens again by id. It is safe for concurrent use.
type Devices struct {
	mu             sync.Mutex
	zero           time.Time
	tracks         []*track
	mics, speakers pins
}

// New makes a Devices whose timeline has not started.
func New() *Devices { return &Devices{} }

// Mic opens a microphone. A file plays in real time and then gives io.EOF.
func (d *Devices) Mic(spec string) (audio.Source, error) {
	t, err := parse(spec)
	switch {
	case err != nil:
		return nil, err
	case t.scheme == "file":
		return d.fileMic(t.name)
	case t.scheme == "malgo":
		return desktopMic(t.name)
	}
	mic, err := alsa.OpenMic(d.mics.card(t.name, func(c alsa.Card) []int { return c.Capture }), t.device)
	d.mics.note(t.name, mic)
	return mic, err
}

// Speaker opens a speaker. A file is recorded in real time, silence included,
// as 24 kHz mono 16-bit WAV of up to 1 GiB (6 hours). It replaces what the file
// held, unless Mic has opened that file: so open the microphone first.
func (d *Devices) Speaker(spec string) (audio.Sink, error) {
	t, err := parse(spec)
	switch {
	case err != nil:
		return nil, err
	case t.scheme == "file":
		return d.fileSpeaker(t.name)
	case t.scheme == "malgo":
		return desktopSpeaker(t.name)
	}
	speaker, err := alsa.OpenSpeaker(d.speakers.card(t.name, func(c alsa.Card) []int { return c.Playback }), t.device)
	d.speakers.note(t.name, speaker)
	return speaker, err
}

// Check reports whether spec is well formed. It opens nothing.
func Check(spec string) error {
	_, err := parse(spec)
	return err
}

type target struct {
	scheme, name string
	device       int
}

func parse(spec string) (target, error) {
	t := target{scheme: defaultScheme, device: alsa.FirstDevice}
	if spec == "" {
		return t, nil
	}
	scheme, name, _ := strings.Cut(spec, ":")
	t.scheme, t.name = strings.ToLower(scheme), name
	switch t.scheme {
	case "malgo":
	case "file":
		if name == "" {
			return t, fmt.Errorf("sound device %q names no file: write file:PATH", spec)
		}
	case "alsa":
		card, device, hasDevice := strings.Cut(name, ",")
		n, err := strconv.ParseUint(strings.TrimSpace(device), 10, 8)
		if t.name = strings.TrimSpace(card); t.name == "" || strings.ContainsAny(card, ":=") || hasDevice && err != nil {
			return t, fmt.Errorf("sound device %q is not alsa:CARD or alsa:CARD,NUMBER: choose from `peep audio devices`", spec)
		}
		if hasDevice {
			t.device = int(n)
		}
	default:
		return t, fmt.Errorf("unknown sound device %q: write alsa:CARD, malgo:NAME or file:PATH", spec)
	}
	return t, nil
}

// A Card is a sound device that can be opened.
type Card struct {
	Spec    string `json:"spec"`
	Name    string `json:"name"`
	Mic     bool   `json:"mic"`
	Speaker bool   `json:"speaker"`
}

// List gives the desktop's devices, in a build that has them, and then the
// kernel's cards. If only the latter fail, it gives the former with the error.
func List() ([]Card, error) {
	list, err := desktopCards()
	if err != nil {
		return nil, err
	}
	cards, err := alsa.Cards()
	for _, c := range cards {
		if mic, speaker := len(c.Capture) > 0, len(c.Playback) > 0; mic || speaker {
			list = append(list, Card{Spec: "alsa:" + c.ID, Name: c.Name, Mic: mic, Speaker: speaker})
		}
	}
	return list, err
}
