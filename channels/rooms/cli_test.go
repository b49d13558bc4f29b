package rooms

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"example.com/peep/agent"
	"example.com/peep/agent/notify"
	"example.com/peep/audio"
	"example.com/peep/channels/mqtt"
	"example.com/peep/channels/voice"
	"example.com/peep/internal/rig"
	"example.com/peep/internal/rig/modeltest"
	"example.com/peep/internal/rig/mqtttest"
	"example.com/peep/internal/rig/peeptest"
	"example.com/peep/internal/rig/speechtest"
)

func silence(d time.Duration) []int16 { return make([]int16, d*audio.SpeechRate/time.Second) }

func micFile(t testing.TB, samples []int16) string {
	path := filepath.Join(t.TempDir(), "in.wav")
	rig.Check(t, os.WriteFile(path, audio.EncodeWAV(samples, audio.SpeechRate), 0o600))
	return "file:" + path
}

func TestTheModelTellsARealVoiceInTheKitchen(t *testing.T) {
	t.Parallel()
	broker, model, tts := mqtttest.Start(t), modeltest.New(t), speechtest.Synthesiser(t, speechtest.Wyoming)
	hall := peeptest.New(t, "name: hall\n"+model.Config()+broker.Config(), notify.New, mqtt.New, func() agent.Plugin {
		p := New().(*plugin)
		p.receipts = patience{time.Hour, time.Hour}
		return p
	})
	log := &hall.Start().Log
	log.Expect(t, "mqtt ok")
	hall.Do("ask", "hello")
	alone := model.Requests()[0].Field("tools")
	rig.Equal(t, strings.Contains(alone, "everyone"), false)

	kitchen := peeptest.New(t, fmt.Sprintf("name: pi2\nroom: Kitchen\nvoice: {wake: %q, tts: {url: %q}}\n", rig.Data(t, "wake/models/okay_nabu.json"), tts.URL)+
		model.Config()+broker.Config(), voice.New, mqtt.New, New)
	cards := broker.Subscribe("peep/pi2/room")
	running := kitchen.Start("--mic", micFile(t, silence(2*time.Minute)), "--speaker", "file:"+filepath.Join(t.TempDir(), "out.wav"))
	cards.Until(`{"room":"Kitchen","hears":["okay nabu"],"speaks":true}`)
	log.Await(t, "with Kitchen")

	model.Then(modeltest.Call("message", `{"to":"kitchen","text":"Dinner is ready."}`), modeltest.Say("Done."))
	rig.Equal(t, hall.Do("ask", "Tell the kitchen that dinner is ready"), "Done.\n")
	last := model.Requests()[2]
	rig.Equal(t, strings.Contains(last.Field("tools"), "everyone"), true)
	rig.Equal(t, last.Last(), "Said in Kitchen.")
	rig.Equal(t, (<-tts.Asked).Text, "Dinner is ready.")
	rig.Equal(t, strings.Join(strings.Fields(hall.Do("rooms")), " "),
		"ROOM BOARD STATE GROUP LISTENS FOR LAST HEARD IT hall hall no speaker - - - Kitchen pi2 online - okay nabu -")

	rig.Check(t, running.Stop())
	log.Await(t, "offline: Kitchen")
}

func TestMistakesAreExplained(t *testing.T) {
	for config, want := range map[string]string{
		"":                     "set mqtt.url",
		"rooms: false":         "turned off",
		"rooms: {quiet: late}": "rooms.quiet",
		"rooms: {wait: 2s}":    "rooms.wait",
	} {
		_, err := peeptest.New(t, config, mqtt.New, New).Try("", "rooms")
		rig.WantError(t, err, want)
	}
}
