package rules_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"example.com/peep/agent/rules"
	"example.com/peep/agent/trust"
	"example.com/peep/channels/home"
	"example.com/peep/channels/mqtt"
	"example.com/peep/internal/rig"
	"example.com/peep/internal/rig/modeltest"
	"example.com/peep/internal/rig/mqtttest"
	"example.com/peep/internal/rig/peeptest"
)

const devices = `[
{"ieee_address":"0x01","friendly_name":"door","type":"EndDevice","definition":{"exposes":[
	{"type":"binary","name":"contact","property":"contact","access":1,"value_on":false,"value_off":true}]}},
{"ieee_address":"0x02","friendly_name":"hall","type":"Router","definition":{"exposes":[{"type":"light","features":[
	{"type":"binary","name":"state","property":"state","access":3,"value_on":"ON","value_off":"OFF"}]}]}}]`

func zigbee(t *testing.T, model *modeltest.Server) (*mqtttest.Broker, *peeptest.Peep) {
	rig.Isolate()
	broker := mqtttest.Start(t)
	broker.Pub("zigbee2mqtt/bridge/devices", devices, "-r")
	return broker, peeptest.New(t, broker.Config()+model.Config(), trust.New, rules.New, home.New, mqtt.New)
}

func wants(t *testing.T, got, want string) {
	t.Helper()
	if !strings.Contains(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestFromAWishToZigbeeWithTheModelGone(t *testing.T) {
	model := modeltest.New(t, modeltest.Call("rule", `{"action":"save","name":"Welcome","when":[{"device":"door","is":"open"}],"do":[{"set":"hall","to":"on"}]}`))
	broker, peep := zigbee(t, model)
	wants(t, peep.Do("ask", "when the door opens, turn on the hall"), `when "door" opens, turn on "hall"?`)
	model.Otherwise(modeltest.Fail(400, "gone"))
	wants(t, peep.Do("ask", "yes"), "is kept")

	broker.Pub("zigbee2mqtt/door", `{"contact":true}`, "-r")
	bridge := broker.Subscribe("zigbee2mqtt/+/set")
	peep.Start("--verbose").Log.Await(t, "rules ok")
	wants(t, peep.Do("home", "list"), "closed")
	bridge.Publish("zigbee2mqtt/door", `{"contact":false}`)
	rig.Equal(t, bridge.Next().Payload, `{"state":"ON"}`)
	wants(t, peep.Do("rules", "why", "hall"), `The rule "Welcome" runs when "door" opens.`)
}

func TestTheCommandLine(t *testing.T) {
	_, peep := zigbee(t, modeltest.New(t))
	const text = "# for the cat\r\nname: Cat\r\nwhen: {device: door, is: open, for: 5m}\r\ndo: {set: hall, to: on}\r\n"
	path := filepath.Join(t.TempDir(), "cat.yaml")
	rig.Check(t, os.WriteFile(path, []byte("\ufeff"+text), 0o600))
	wants(t, peep.Do("rules", "save", "--check", path), `When "door" is open for 5 minutes, turn on "hall".`)
	_, ansi := peep.Try(strings.Replace(text, "Cat", "Caf\xe9", 1), "rules", "save", "-")
	rig.WantError(t, ansi, "line 2 is not UTF-8")
	wants(t, peep.Do("rules", "list"), "There are no rules.")
	peep.Do("rules", "save", path)
	rig.Equal(t, peep.Do("rules", "show", "cat"), strings.ReplaceAll(text, "\r", ""))
	peep.Do("rules", "pause", "cat")

	t.Setenv("TMPDIR", t.TempDir())
	t.Setenv("VISUAL", "sed -i.old s/5m/soon/")
	_, err := peep.Try("", "rules", "edit", "cat")
	rig.WantError(t, err, "line 3", "Your text is in")
	t.Setenv("VISUAL", "sed -i.old s/Cat/Dog/")
	wants(t, peep.Do("rules", "edit", "cat"), `"Dog" is changed, and is still paused`)
	rig.Equal(t, peep.Do("rules", "list"), `"Dog": When "door" is open for 5 minutes, turn on "hall". Paused.`+"\n")
	peep.Do("rules", "delete", "dog")
	rig.Equal(t, peep.Do("rules", "list", "--json"), "[]\n")
}
