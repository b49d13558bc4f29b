//go:build e2e

package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"example.com/peep/agent/reflex"
	"example.com/peep/agent/trust"
	"example.com/peep/channels/home"
	"example.com/peep/internal/rig"
	"example.com/peep/internal/rig/modeltest"
	"example.com/peep/internal/rig/peeptest"
)

func TestHomeAssistantsDemoDevicesAreFoundAndSet(t *testing.T) {
	python := rig.Local("homeassistant", "bin", "python")
	if _, err := os.Stat(python); err != nil {
		rig.Missing(t, "Home Assistant", "make e2e")
	}
	port := rig.FreePort(t)
	cmd := exec.Command(python, "testdata/home_assistant_demo.py", t.TempDir(), port)
	input, err := cmd.StdinPipe()
	rig.Check(t, err)
	hass, _ := rig.Start(t, cmd)
	defer input.Close()
	hass.Await(t, " is ready")
	config := func(token string) string {
		return fmt.Sprintf("home: {wait: 10s, assistant: {url: 'http://127.0.0.1:%s', token: %s}}\n%s", port, token, modeltest.New(t).Config())
	}
	peep := peeptest.New(t, config("wrong"), trust.New, reflex.New, home.New)
	rig.Equal(t, strings.Contains(peep.Do("home", "list"), "it refused the token"), true)

	peep.Configure(config(regexp.MustCompile(`token (\S+) is ready`).FindStringSubmatch(hass.String())[1]))
	peep.Start()
	list := peep.Do("home", "list")
	t.Log(list)
	for text, want := range map[string]bool{"Nursery": true, "Ceiling Lights": true, "Kitchen Lights": false, "Not understood": false} {
		if strings.Contains(list, text) != want {
			t.Errorf("the list has %q: %v", text, !want)
		}
	}
	for _, step := range [][3]string{
		{"turn on the lights in the snug", "Turned on Bed Light.", "light.bed_light = on"},
		{"set the night owl to 40%", "Set Bed Light to 40%.", "light.bed_light = on 102"},
		{"make the bed light red", "Set Bed Light to red.", ""},
		{"set the bed light to 3000 kelvin", "Set Bed Light to 3000 K.", ""},
		{"turn off the bed light", "Turned off Bed Light.", "light.bed_light = off"},
		{"turn off the bed light", "Turned off Bed Light.", ""},
		{"set the living room fan to 67%", "Set Living Room Fan to 67%.", "fan.living_room_fan = on"},
		{"open the hall window", "Opening Hall Window.", "cover.hall_window = opening"},
		{"set the hvac to 23 degrees", "Set Hvac to 23 degrees.", "climate.hvac = cool"},
		{"run dusk", "Started Dusk.", "light.bed_light = on 7"},
		{"turn off the lights upstairs", "Turned off Bed Light.", ""},
		{"unlock the front door", "May I unlock \"Front Door\"?\nSay yes or no within a minute.", ""},
		{"yes", "Unlocked Front Door.", "lock.front_door = unlocked"},
		{"pause the walkman", "Done.", "media_player.walkman = paused"},
		{"resume the walkman", "Done.", ""},
		{"set the walkman volume to 30", "Set Walkman to 30%.", ""},
		{"turn the walkman up", "Set Walkman to 40%.", ""},
		{"mute the walkman", "Done.", ""},
		{"next track on the walkman", "Done.", ""},
		{"turn off the walkman", "Turned off Walkman.", "media_player.walkman = off"},
	} {
		rig.Equal(t, strings.TrimSpace(peep.Do("ask", step[0])), step[1])
		hass.Await(t, step[2])
	}
}
