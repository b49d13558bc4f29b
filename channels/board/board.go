// Package board is the plugin that reads which board peep runs on. List it ahead
// of those that use the board: the voice, the eyes, the body and the broker.
package board

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"example.com/peep/agent"
	"example.com/peep/internal/audio/alsa"
	"example.com/peep/internal/board"
	"example.com/peep/internal/board/profile"
	"example.com/peep/internal/config"
	"example.com/peep/internal/lan"
)

// New returns the plugin.
func New() agent.Plugin { return &plugin{cards: alsa.Cards} }

type plugin struct {
	section any // taken as it is, since a mistake in it must not stop peep
	host    *agent.Host
	fault   error
	cards   func() ([]alsa.Card, error)
}

type settings struct {
	Profile string `bare:""`
	Chip    string
	Boot    []string
	profile.Sound
}

func (*plugin) Name() string  { return "board" }
func (p *plugin) Config() any { return &p.section }

func (p *plugin) Setup(host *agent.Host) error {
	p.host = host
	b := board.Of(host)
	if p.fault = p.fit(b); p.fault != nil {
		host.Report(p.Name(), agent.Failed, p.fault.Error())
		agent.Provide(host, config.Mistake{})
	} else if b.Profile.Name != "" {
		host.Report(p.Name(), agent.OK, b.Profile.About)
	}
	return nil
}

func (p *plugin) fit(b *board.Board) error {
	chosen, chip, err := p.read()
	if err != nil {
		return err
	}
	if err := b.Claim("the sound card", wires(chosen.Sound)...); err != nil {
		return err
	}
	b.Profile = chosen
	if chosen.Name != "" {
		agent.Provide(p.host, lan.Board{})
	}
	if chip != "" {
		b.Hardware = board.Periph{Chip: chip}
	}
	agent.Provide(p.host, chosen.Sound)
	return nil
}

// read lays the section over the profile that it names.
func (p *plugin) read() (chosen profile.Profile, chip string, err error) {
	var own settings
	if err := config.Decode(p.section, p.Name(), &own); err != nil {
		return chosen, "", fmt.Errorf("in the config, %w", err)
	}
	if !slices.Contains([]string{"", "off", "none", "false"}, strings.ToLower(own.Profile)) {
		if chosen, err = profile.Find(own.Profile); err != nil {
			return chosen, "", err
		}
	}
	all := settings{Boot: chosen.Boot, Sound: chosen.Sound}
	if err := config.Decode(p.section, p.Name(), &all); err != nil {
		return chosen, "", err
	}
	all.Mixer = mergeMixer(chosen.Mixer, own.Mixer)
	chosen.Boot, chosen.Sound = all.Boot, all.Sound
	switch chip = strings.TrimPrefix(strings.ToLower(own.Chip), "/dev/"); {
	case chip != "" && !regexp.MustCompile(`^gpiochip\d{1,3}$`).MatchString(chip):
		err = fmt.Errorf("unknown GPIO chip %.40q: set board.chip to one such as gpiochip1", own.Chip)
	case len(chosen.Card) == 0 && (len(chosen.Mixer) > 0 || chosen.Gain > 0):
		err = errors.New("board.mixer and board.gain are for one card: set board.card to its id, from `peep audio devices`")
	}
	return chosen, chip, err
}

// mergeMixer puts the user's settings in place of the profile's. "keep" leaves a control alone.
func mergeMixer(usual, own []string) (merged []string) {
	for _, setting := range slices.Concat(usual, own) {
		name, value, _ := profile.Control(setting)
		merged = slices.DeleteFunc(merged, func(earlier string) bool {
			other, _, _ := profile.Control(earlier)
			return strings.EqualFold(name, other)
		})
		if !strings.EqualFold(value, "keep") {
			merged = append(merged, setting)
		}
	}
	return merged
}

func wires(sound profile.Sound) (all []board.Wire) {
	if sound.I2S {
		all = append(all, board.I2S())
	}
	for _, address := range sound.Codec {
		all = append(all, board.I2C(1, uint16(address), "board.codec"))
	}
	for _, pin := range sound.Reserved {
		all = append(all, board.Pin(pin, "board.reserved"))
	}
	return all
}
