package board

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"
	"testing/fstest"

	"periph.io/x/conn/v3/i2c"

	"example.com/peep/agent"
	"example.com/peep/agent/cli"
	"example.com/peep/internal/audio/alsa"
	"example.com/peep/internal/board"
	"example.com/peep/internal/board/profile"
	"example.com/peep/internal/lan"
	"example.com/peep/internal/rig"
	"example.com/peep/internal/rig/peeptest"
)

// open sets a peep up, and gives the plugin with what `peep board show` makes of the config.
func open(t *testing.T, config string) (p *plugin, v view, err error) {
	t.Helper()
	out, err := peeptest.New(t, config, func() agent.Plugin { p = New().(*plugin); return p }).Try("", "board", "show", "--json")
	if err == nil {
		rig.Check(t, json.Unmarshal([]byte(out), &v))
	}
	return p, v, err
}

func TestTheConfigOverridesAProfile(t *testing.T) {
	p, v, err := open(t, "board:\n  profile: Whisplay\n  card: Other\n  channel: 1\n  i2s: false\n  codec: []\n  reserved: 5\n  mixer: {MIC: 50%, speaker: keep, Boost: on}")
	rig.Check(t, err)
	rig.Equal(t, v.Sound, profile.Sound{Card: []string{"Other"}, Channel: 1, Reserved: []int{5}, Mixer: []string{"MIC=50%", "Boost=on"}})
	rig.Equal(t, v.Wires, []board.Holding{{Pin: 5, Holder: "the sound card"}})
	rig.Equal(t, v.Panel.DC, 27)
	_, onLAN := agent.Lookup[lan.Board](p.host)
	rig.Equal(t, onLAN, true)
}

func TestAMistakeIsAFaultAndPeepGoesOn(t *testing.T) {
	for section, want := range map[string]string{
		"respeaker":                   `unknown board "respeaker": use one of aiy-voice, `,
		"../data/usb":                 "unknown board",
		"[a, b]":                      `line 1: board must hold "key: value" lines`,
		"{profil: usb}":               `the nearest known key is "board.profile"`,
		"${PEEP_NO_SUCH}":             "is not set",
		"{chip: ../mem}":              "unknown GPIO chip",
		"{mixer: {Master: 5}}":        "set board.card",
		"{i2s: true, reserved: [18]}": "uses GPIO 18 twice",
	} {
		p, _, err := open(t, "board: "+section)
		rig.WantError(t, err, want)
		health := p.host.Status().Health
		rig.Equal(t, health[len(health)-1].Part+" "+health[len(health)-1].Detail, "board "+err.Error())
		_, onLAN := agent.Lookup[lan.Board](p.host)
		rig.Equal(t, onLAN, false)
	}
}

func TestListAndShow(t *testing.T) {
	peep := peeptest.New(t, "board: off", New)
	rig.Equal(t, strings.Count(peep.Do("board", "list"), "\n"), len(profile.Names()))
	rig.Equal(t, strings.Contains(peep.Do("board", "show", "respeaker-2mic"), "ring: 3 apa102, on spi0.1"), true)
	_, err := peep.Try("", "board", "show")
	rig.WantError(t, err, "names no board")
}

// hat is an I2C bus with one chip.
type hat struct {
	board.Hardware
	i2c.BusCloser
	codec uint16
}

func (h hat) I2C(int) (i2c.BusCloser, error) { return h, nil }
func (hat) Close() error                     { return nil }

func (h hat) Tx(address uint16, _, _ []byte) error {
	if address != h.codec {
		return errors.New("remote I/O error")
	}
	return nil
}

func TestDoctor(t *testing.T) {
	seeed := []alsa.Card{{ID: "vc4hdmi", Playback: []int{0}}, {Index: 1, ID: "seeed2micvoicec", Capture: []int{0}, Playback: []int{0}}}
	for _, c := range []struct {
		profile string
		cards   []alsa.Card
		codec   uint16
		boot    string
		want    []string
	}{
		{"respeaker-2mic", seeed, 0x1a, "\ufeffdtparam=i2c_arm=on,SPI\r\n", []string{"mic ok: alsa:seeed2micvoicec", "codec ok", "config.txt ok"}},
		{"respeaker-2mic", seeed[:1], 0x18, "dtparam=i2c_arm=on\n#dtparam=spi=on\n[pi5]\ndtoverlay=wm8960-soundcard", []string{
			"speaker failed: there is no sound card wm8960soundcard or seeed2micvoicec", "set board to respeaker-2mic-v2",
			"lacks dtparam=spi=on and dtoverlay=wm8960-soundcard:",
		}},
		{"respeaker-2mic-v2", nil, 0x1a, "dtparam=spi=on\n[pi5]\n[all]\ndtoverlay=respeaker-2mic-v2_0,x=1\ndtparam=i2c_arm\ndtparam=spi=off", []string{
			"set board to respeaker-2mic,", "Seeed-Studio", "lacks dtparam=spi=on:",
		}},
		{"whisplay", nil, 0x3c, "", []string{"codec failed: nothing answers"}},
		{"usb", []alsa.Card{{ID: "Device", Driver: "USB-Audio", Capture: []int{0}}}, 0, "", []string{"mic ok: alsa:Device", "speaker failed"}},
	} {
		p, _, err := open(t, "board: "+c.profile)
		rig.Check(t, err)
		b := board.Of(p.host)
		p.cards, b.Hardware = func() ([]alsa.Card, error) { return c.cards, nil }, hat{codec: c.codec}
		b.Files = fstest.MapFS{"boot/firmware/config.txt": {Data: []byte(c.boot)}, "proc/device-tree/model": {Data: []byte("Raspberry Pi Zero 2 W Rev 1.0\x00")}}
		var found []string
		p.Checks()[0].Run(t.Context(), &cli.Exam{Found: func(what string, c agent.Condition, detail string) {
			found = append(found, what+" "+string(c)+": "+detail)
		}})
		rig.WantError(t, errors.New(strings.Join(found, "; ")), c.want...)
	}
}

// The levels are those of each maker's wm8960_asound.state.
func TestAWM8960HasItsMakersLevels(t *testing.T) {
	for name, want := range map[string][]string{
		"respeaker-2mic":   {"Speaker Playback Volume=127", "Speaker DC Volume=4", "Speaker AC Volume=5", "Headphone Playback Volume=127"},
		"waveshare-wm8960": {"Speaker Playback Volume=109", "Speaker DC Volume=4", "Speaker AC Volume=4", "Headphone Playback Volume=109"},
	} {
		found, err := profile.Find(name)
		rig.Check(t, err)
		rig.Equal(t, found.Mixer[1:5], want)
	}
}
