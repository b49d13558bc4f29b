//go:build e2e

package e2e

import (
	"strings"
	"testing"
	"time"

	"example.com/peep/agent"
	"example.com/peep/agent/reflex"
	"example.com/peep/agent/slash"
	"example.com/peep/audio"
	"example.com/peep/internal/audio/speechapi"
	"example.com/peep/internal/home"
	"example.com/peep/internal/rig"
	"example.com/peep/internal/rig/agenttest"
)

const spokenOrders = `Turn off the lights.
Turn on the desk lamp, please.
Lights off.
Set the bedroom lights to forty percent.
Make the desk lamp warm white.
Set the desk lamp to twenty seven hundred kelvin.
Close the bedroom blinds.
Set the thermostat to twenty one point five degrees.
Is the front door locked?
Which lights are on?
Set a timer for five minutes.
Set a pasta timer for an hour and a half.
Set a forty five second timer.
Add two minutes to the timer.
How much time is left?
Wake me up at seven thirty.
Set an alarm for six forty five P M.
Add eggs and milk to the shopping list.
Turn the volume up.
Volume fifty.
What time is it?
Never mind.
Turn off the lights in ten minutes.
Don't turn on the lights.
Did you turn off the desk lamp?
Turn on the lights when it gets dark.`

// What Whisper writes of Piper's speech must mean what the text meant, or go to the model.
func TestReflexesTakeWhispersSpelling(t *testing.T) {
	local, device := realServers(t), agenttest.Device(t)
	device.Room = "Kitchen"
	host := agenttest.Start(t, agent.Options{Device: device, Store: agenttest.Tape(t), Plugins: []agent.Plugin{slash.New(), reflex.New()}}).Host("test")
	light := []home.Capability{home.Toggle(home.On), home.Percent(home.Brightness), {Name: home.ColorTemp, Type: home.Number, Settable: true}}
	home.Of(host).Put(
		home.Device{ID: "1", Name: "Ceiling", Room: "Kitchen", Kind: home.Light, Capabilities: light},
		home.Device{ID: "2", Name: "Desk lamp", Room: "Bedroom", Kind: home.Light, Capabilities: light},
		home.Device{ID: "3", Name: "Roller", Room: "Bedroom", Kind: home.Cover, Capabilities: []home.Capability{home.Toggle(home.Open)}},
		home.Device{ID: "4", Name: "Front door", Kind: home.Lock, Capabilities: []home.Capability{home.Toggle(home.Locked)}},
		home.Device{ID: "5", Name: "Boiler", Kind: home.Thermostat, Capabilities: []home.Capability{home.Percent(home.Target)}})
	meaning := func(text string) string {
		return strings.ToLower(agenttest.Ask(t, host, agenttest.From("me", agent.Owner, "/reflex "+text)))
	}
	piper, err := speechapi.NewSynthesiser(speechapi.Server{URL: local.TTS, Timeout: 5 * time.Minute})
	rig.Check(t, err)
	orders, same := strings.Split(spokenOrders, "\n"), 0
	for _, order := range orders {
		sound, err := piper.Speak(t.Context(), order)
		rig.Check(t, err)
		reader, err := audio.NewReader(sound, rate, audio.Downmix)
		rig.Check(t, err)
		samples := make([]int16, 20*rate)
		n, _ := reader.Read(samples) // it ends sooner
		rig.Check(t, sound.Close())
		heard := local.transcribe(t, samples[:n])
		want, got := meaning(order), meaning(heard)
		if t.Logf("%s | %s | %s", order, heard, got); got == want {
			same++
		} else if kind, _, _ := strings.Cut(want, " "); !strings.HasPrefix(got, kind+" ") && got != meaning("hello") {
			t.Errorf("%q became %q, which is %s", order, heard, got)
		}
	}
	if t.Logf("%d of %d mean the same", same, len(orders)); same < len(orders)*3/4 {
		t.Error("too few")
	}
}
