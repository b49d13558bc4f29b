//go:build e2e

package e2e

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"example.com/peep/audio"
	"example.com/peep/internal/rig"
	"example.com/peep/internal/rig/modeltest"
	"example.com/peep/internal/rig/mqtttest"
	"example.com/peep/internal/rig/speechtest"
)

func TestHomeAssistantFindsAndDrivesPeep(t *testing.T) {
	python := rig.Local("homeassistant", "bin", "python")
	if _, err := os.Stat(python); err != nil {
		rig.Missing(t, "Home Assistant", "make e2e")
	}
	binary, home, broker := rig.Build(t, "./cmd/peep"), t.TempDir(), mqtttest.Start(t)
	tts, spoken := speechtest.Synthesiser(t, speechtest.Wyoming), filepath.Join(home, "spoken.wav")
	config := fmt.Sprintf("name: hall\nroom: Porch\nbroker: off\nweb: off\nvoice: {tts: {url: %q}}\n%s%s", tts.URL, modeltest.New(t).Config(), broker.Config())
	rig.Check(t, os.WriteFile(filepath.Join(home, "peep.yaml"), []byte(config), 0o600))
	peep, stopPeep := rig.Start(t, exec.Command(binary, "--home", home, "run", "--mic", "off", "--speaker", "file:"+spoken))
	peep.Await(t, "mqtt ok")

	_, port, _ := net.SplitHostPort(broker.Addr)
	cmd := exec.Command(python, "testdata/home_assistant.py", t.TempDir(), port, rig.FreePort(t))
	calls, err := cmd.StdinPipe()
	rig.Check(t, err)
	hass, _ := rig.Start(t, cmd)
	defer calls.Close()
	call := func(domain, service, entity, data string) {
		fmt.Fprintf(calls, `[%q, %q, {"entity_id": "%[1]s.porch_hall_%[3]s"%s}]`+"\n", domain, service, entity, data)
	}
	hass.Expect(t, "hall in porch: ", "_announce = unknown", "_ask = unknown", "_volume = 80", "_mute = off", "_mood = neutral",
		"_state = idle", "_event = unknown", "_version = dev", "_problem = off")

	call("notify", "send_message", "announce", `, "message": "Dinner is ready"`)
	peep.Await(t, "peep: Dinner is ready")
	hass.Await(t, "_state = speaking")
	hass.Await(t, "_state = idle")
	call("text", "set_value", "ask", `, "value": "{ is a \"brace\""`)
	hass.Await(t, `_reply = You said: { is a "brace"`)
	call("text", "set_value", "ask", `, "value": "`+strings.Repeat("x", 255)+`"`)
	hass.Await(t, "_reply = You said: "+strings.Repeat("x", 245)+"\n") // a state holds no more
	call("number", "set_value", "volume", `, "value": 35`)
	hass.Await(t, "_volume = 35")
	call("switch", "turn_on", "mute", "")
	hass.Await(t, "_mute = on")
	call("select", "select_option", "mood", `, "option": "happy"`)
	hass.Await(t, "_mood = happy")
	rig.Run(t, binary, "--home", home, "ask", "/timer duration=1s")
	hass.Await(t, "_event = timer")
	rig.Check(t, stopPeep())
	hass.Await(t, "_volume = unavailable")

	sound, err := audio.ReadFile(spoken, audio.SpeechRate)
	rig.Check(t, err)
	rig.Equal(t, tts.Texts()[0] == "Dinner is ready" && slices.Max(sound) > 1000, true)
	rig.Equal(t, strings.Count(hass.String(), "Traceback")+strings.Count(hass.String(), "mqtt"), 0)
}
