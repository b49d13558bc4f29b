package home

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"example.com/peep/agent"
	"example.com/peep/internal/home"
	"example.com/peep/internal/rig"
)

func TestRecordedDiscovery(t *testing.T) {
	t.Parallel()
	s := newSite(t, "")
	s.replay("ha-discovery", func(_, topic string) string { return topic })
	s.retain("tasmota_000001/stat/Moisture", `{"Leak":"ON"}`)
	s.hear("homeassistant/status", "homeassistant/device/+/config")
	s.start()
	contains(t, s.next()+s.next(), "homeassistant/status online", `"manufacturer":"peep"`)
	s.tell("tasmota_000001/tele/LWT", "Offline")
	s.untilState("WaterMeterLeak", home.Available, false)
	l := s.list("--all")
	rig.Equal(t, l.lines(), map[string]string{"WaterMeterLeak": "moisture sensor: moisture = moisture"}) // and none of peep's own
	rig.Equal(t, l.faults(), "")
	s.retain("homeassistant/binary_sensor/000001_SNS_1/config", "")
	s.until((*home.House).Empty)
}

// early needs the house before any channel runs, as the first command after a start can.
type early struct{ host *agent.Host }

func (*early) Name() string                   { return "early" }
func (e *early) Setup(host *agent.Host) error { e.host = host; return nil }
func (e *early) Channels() ([]agent.Channel, error) {
	ready, _ := agent.Lookup[home.Ready](e.host)
	ready(context.Background())
	return nil, nil
}

func TestTheBirthGoesOutWhoeverFirstNeedsTheHouse(t *testing.T) {
	t.Parallel()
	s := newSite(t, "", func() agent.Plugin { return &early{} })
	s.hear("homeassistant/status")
	s.start()
	rig.Equal(t, s.next(), "homeassistant/status online")
}

func TestDiscoveredCommands(t *testing.T) {
	t.Parallel()
	s := newSite(t, "")
	cases := []struct {
		platform, keys, to, reply string
		steps                     []string
	}{
		{"switch", `"pl_on":1,"stat_on":true,"val_tpl":"{{ value_json.output }}"`, "on", "confirmed", []string{"> c | 1", `< s | {"output":true}`}},
		{"light", `"bri_cmd_t":"~/c/b","bri_stat_t":"~/b","bri_scl":100,"rgb_cmd_t":"~/c/rgb","rgb_stat_t":"~/rgb"`, "brightness=40, color=red", "confirmed",
			[]string{"> c/b | 40", "> c/rgb | 255,0,0", "> c | ON", "< b | 40", "< rgb | 255,0,0"}},
		{"light", `"bri_cmd_t":"~/c/b","on_cmd_type":"brightness"`, "on", "confirmed", []string{"> c/b | 255", "< s | ON"}},
		{"light", `"schema":"json","sup_clrm":["rgb","color_temp"]`, "brightness=50, color=blue", "confirmed", []string{
			`> c | {"brightness":128,"color":{"b":255,"g":0,"r":0},"state":"ON"}`, `< s | {"state":"ON","brightness":128,"color":{"r":0,"g":0,"b":255}}`}},
		{"light", `"schema":"json","sup_clrm":["xy"]`, "red", "confirmed", []string{
			`> c | {"color":{"x":0.7,"y":0.299},"state":"ON"}`, `< s | {"color":{"x":0.701,"y":0.299}}`}},
		{"light", `"schema":"json","sup_clrm":["color_temp"],"clr_temp_k":true`, "color_temp=3000", "confirmed", []string{
			`> c | {"color_temp":3000,"state":"ON"}`, `< s | {"color_temp":3000}`}},
		{"light", `"schema":"template","cmd_on_tpl":"on{% if brightness is defined %},{{ brightness }}{% endif %}","cmd_off_tpl":"off",` +
			`"stat_tpl":"{{ value.split(',')[0] }}","bri_tpl":"{{ value.split(',')[1] }}"`, "20", "confirmed", []string{"> c | on,51", "< s | on,51"}},
		{"cover", `"pos_t":"~/p","set_pos_t":"~/c/p","pos_open":0,"pos_clsd":255`, "position=20", "confirmed", []string{"> c/p | 204", "< p | 204"}},
		{"cover", `"pos_t":"~/p","set_pos_t":"~/c/p","pos_open":255,"set_pos_tpl":"{{value}} {{position}} {{position_open}}"`, "position=20", "confirmed",
			[]string{"> c/p | 51 20 255", "< p | 51"}},
		{"cover", `"tilt_status_t":"~/t","tilt_cmd_t":"~/c/t","tilt_max":180,"tilt_cmd_tpl":"{{value}} {{tilt_position}} {{tilt_max}}"`, "tilt=50", "confirmed",
			[]string{"> c/t | 90 50 180", "< t | 90"}},
		{"climate", `"mode_cmd_t":"~/c/m","mode_stat_t":"~/m","pow_cmd_t":"~/c/p"`, "off", "confirmed", []string{"> c/p | OFF", "< m | off"}},
		{"cover", `"dev_cla":"blind"`, "open", "on its way", []string{"> c | OPEN", "< s | opening"}},
		{"cover", `"dev_cla":"garage"`, "open", "May I", nil},
		{"valve", `"qos":1`, "close", "confirmed", []string{"> c | CLOSE", `< s | {"state":"closed"}`}},
		{"valve", `"pos":true`, "close", "on its way", []string{"> c | 0", `< s | {"state":"closing","position":80}`}},
		{"valve", `"pos":true`, "close", "confirmed", []string{"> c | 0", `< s | {"position":0}`}},
		{"fan", `"pct_cmd_t":"~/c/p","pct_stat_t":"~/p","spd_rng_max":3`, "speed=10", "confirmed: speed 33%", []string{"> c/p | 1", "< p | 1"}},
		{"lock", `"pl_lock":"L"`, "lock", "confirmed", []string{"> c | L", "< s | LOCKING", "< s | LOCKED"}},
		{"climate", `"temp_cmd_t":"~/c/t","temp_stat_t":"~/t","temp_step":0.5,"temp_cmd_tpl":"{{ (value * 10) | int }}","temp_stat_tpl":"{{ value | int / 10 }}"`,
			"21.4", "21.5°C", []string{"> c/t | 215", "< t | 215"}},
		{"climate", `"mode_cmd_t":"~/c/m","mode_stat_t":"~/m","modes":["off","cool"]`, "on", "confirmed", []string{"> c/m | cool", "< m | cool"}},
		{"siren", `"qos":1`, "on", "confirmed", []string{`> c | {"state":"ON"}`, `< s | {"state":"ON"}`}},
		{"button", `"pl_prs":"go"`, "press", "no way to confirm", []string{"> c | go"}},
		{"scene", `"pl_on":"3"`, "on", "no way to confirm", []string{"> c | 3"}},
		{"number", `"max":9`, "4", "confirmed", []string{"> c | 4", "< s | 4.0"}},
		{"select", `"ops":["Eco mode","Boost"]`, "eco mode", "confirmed", []string{"> c | Eco mode", "< s | Eco mode"}},
	}
	for i, c := range cases {
		s.retain(fmt.Sprintf("homeassistant/%s/node/d%d/config", c.platform, i), fmt.Sprintf(`{"~":"d/%d","name":"D%[1]d","stat_t":"~/s","cmd_t":"~/c","ret":true,%s}`, i, c.keys))
	}
	s.start()
	rig.Equal(t, s.list().faults(), "")
	s.hear("d/+/c/#")
	for i, c := range cases {
		for j, step := range c.steps {
			c.steps[j] = fmt.Sprintf("%sd/%d/%s", step[:2], i, step[2:])
		}
		s.exchange(setting(fmt.Sprint("D", i), c.to), c.reply, c.steps...)
	}
}

func TestWhereAStoppedCoverIs(t *testing.T) {
	t.Parallel()
	s := newSite(t, "")
	s.retain("homeassistant/cover/a/config", `{"name":"Gate","stat_t":"a","stat_stopped":"halt"}`)
	s.retain("homeassistant/cover/b/config", `{"name":"Blind","stat_t":"b","pos_t":"b/p"}`)
	s.start()
	s.untilState("Gate", "", nil)
	s.untilState("Blind", "", nil)
	for _, c := range []struct {
		name, topic, way, stop string
		open                   bool
	}{
		{"Gate", "a", "closing", "halt", false},
		{"Gate", "a", "opening", "halt", true},
		{"Blind", "b", "closing", "stopped", true}, // its position decides
	} {
		s.tell("b/p", "40")
		s.tell(c.topic, c.way)
		s.untilState(c.name, home.Moving, c.way)
		s.tell(c.topic, c.stop)
		s.untilState(c.name, home.Moving, "stopped")
		rig.Equal(t, s.plugin.house.Find(home.Query{Name: c.name})[0].State[home.Open], any(c.open))
	}
}

func TestDeviceDiscoveryAndItsFaults(t *testing.T) {
	t.Parallel()
	s := newSite(t, "")
	const node = `{"dev":{"ids":"n","name":"Node","sa":"Shed"},"o":{"name":"x"},"stat_t":"n/s","avty":[{"t":"n/a"},{"t":"n/b","val_tpl":"{{value_json.s}}"}],` +
		`"avty_mode":"all","cmps":{"t":{"p":"sensor","uniq_id":"t","dev_cla":"temperature","unit_of_meas":"°C","val_tpl":"{{ value_json.t | round(1) }}"},` +
		`"r":{"p":"sensor","uniq_id":"r","name":"Signal","stat_t":"n/r","ent_cat":"diagnostic"},"u":{"p":"update","ent_cat":"config"},%s}}`
	s.retain("homeassistant/device/n/config", fmt.Sprintf(node, `"m":{"p":"binary_sensor","uniq_id":"m","name":"Motion","off_dly":0.05,"val_tpl":"{{value_json.m}}"}`))
	s.retain("n/s", `{"t":20.04}`)
	for id, config := range map[string]string{
		"sensor/a":            `{"name":"Odd","stat_t":"a","val_tpl":"{{ value | sparkle }}"}`,
		"switch/b":            `{"name":"Forged","cmd_t":"peep/hall/in/owner","stat_t":"#"}`,
		"switch/c":            `null`,
		"camera/d":            `{"t":"d"}`,
		"switch/e":            `{"migrate_discovery":true}`,
		"switch/f":            strings.Repeat(" ", 1<<20),
		"sensor/g":            `{"name":"Spy","stat_t":"+/+/status"}`,
		"device_automation/h": `{"atype":"trigger","type":"action","stype":"single","t":"r","pl":"single","dev":{"ids":["r"],"name":"Remote"}}`,
		"device_automation/i": `{"atype":"trigger","type":"action","stype":"hold","t":"r","pl":"hold","dev":{"ids":["r"],"name":"Remote"}}`,
	} {
		s.retain("homeassistant/"+id+"/config", config)
	}
	s.start()
	s.untilState("Node Motion", home.Reading, false)
	l := s.list()
	rig.Equal(t, l.lines(), map[string]string{
		"Node temperature": "temperature sensor: temperature = temperature 20°C", "Node Motion": "sensor: value = value false",
		"Odd": "sensor: ", "Forged": "switch: ", "Spy": "sensor: value", "Remote": "button: action",
	})
	rig.Equal(t, fmt.Sprint(l.Hidden, len(l.Problems), l.Devices[0].Room), "1 5Shed")
	contains(t, l.faults(), `value_template: the filter "sparkle"`, "belongs to peep", "no JSON object", `"camera" is not supported`, "1048576 bytes")

	changes := s.plugin.house.Subscribe(t.Context(), 16)
	s.tell("r", "hold")
	s.tell("n/s", `{"m":"ON"}`)
	rig.Equal(t, []any{(<-changes).New, (<-changes).New, (<-changes).New}, []any{"hold", true, false})
	s.tell("n/b", `{"s":"offline"}`)
	s.tell("n/a", "online")
	s.retain("homeassistant/device/n/config", fmt.Sprintf(node, `"m":{"p":"binary_sensor"}`))
	s.until(func(h *home.House) bool { return h.Device("mqtt:m") == nil })
	rig.Equal(t, s.plugin.house.Device("mqtt:t").Offline, true)
}

func TestASilentSensorExpires(t *testing.T) {
	t.Parallel()
	s := newSite(t, "")
	s.retain("homeassistant/sensor/a/config", `{"name":"Soil","stat_t":"soil","exp_aft":0.05}`)
	s.start()
	s.untilState("Soil", home.Available, false)
	changes := s.plugin.house.Subscribe(t.Context(), 4)
	s.tell("soil", "dry")
	rig.Equal(t, []any{(<-changes).New, (<-changes).New, (<-changes).New}, []any{"dry", true, false})
}

func TestAZigbeeDeviceThatIsAlsoDiscoveredIsOne(t *testing.T) {
	t.Parallel()
	s := newSite(t, "")
	s.zigbee(zigbeeDevice(1, "Kettle", plug))
	const about = `"state_topic":"zigbee2mqtt/Kettle","device":{"identifiers":["zigbee2mqtt_0x0000000000000001"],"name":"Kettle","suggested_area":"Pantry"}}`
	s.retain("homeassistant/switch/0x01/switch/config", `{"name":null,"command_topic":"zigbee2mqtt/Kettle/set","value_template":"{{ value_json.state }}",`+about)
	s.retain("homeassistant/sensor/0x01/power/config", `{"device_class":"power","value_template":"{{ value_json.power }}",`+about)
	s.retain("homeassistant/event/0x01/action/config", `{"name":"Action","value_template":"{% for x in y %}{% endfor %}",`+about)
	l := s.list("--all")
	rig.Equal(t, l.lines(), map[string]string{"Kettle": "switch: on!"})
	rig.Equal(t, fmt.Sprint(l.Devices[0].Room, l.Devices[0].Also), "Pantry[discovery]")
}

func TestDeclaredDevices(t *testing.T) {
	t.Parallel()
	s := newSite(t, `
home:
  devices:
    - {name: Pump, room: Garden, state: shellies/a/relay/0, command: shellies/a/relay/0/command, on: "on", off: "off"}
    - {name: Tank, state: tank, template: "{{ value_json.level }}", unit: "%"}
    - {name: Shed door, class: door, state: shed, on: 1, off: 0}
    - {name: Bell, kind: button, state: bell}
    - {name: Heater, kind: thermostat, command: heater/command, more: {max_temp: 25, mode_command_topic: heater/mode, modes: "off, heat"}}
    - {name: Odd, state: odd, template: "{{ oops"}
`)
	s.retain("tank", `{"level":40}`)
	s.retain("shed", "1")
	s.start()
	l := s.list()
	rig.Equal(t, l.lines(), map[string]string{
		"Pump": "switch: on!", "Tank": "sensor: value = value 40%", "Shed door": "door sensor: open = open", "Bell": "button: action",
		"Heater": "thermostat: target_temperature! on! mode!", "Odd": "sensor: ",
	})
	contains(t, l.faults(), `"Odd": value_template: a tag is not closed`)
	s.hear("shellies/+/relay/0/command")
	s.exchange(setting("garden pump", "on"), "confirmed", "> shellies/a/relay/0/command | on", "< shellies/a/relay/0 | on")
	s.exchange(setting("Heater", "26"), "7..25°C")
	changes := s.plugin.house.Subscribe(t.Context(), 4)
	s.tell("bell", `ding "dong"`)
	rig.Equal(t, (<-changes).New, any(`ding "dong"`))
}

func TestABadSectionNamesItsFix(t *testing.T) {
	t.Parallel()
	s := newSite(t, "")
	for section, want := range map[string]string{
		"{devices: [{name: A}]}":                                   "no topic",
		"{devices: [{name: A, command: a/+}]}":                     "no + or #",
		"{devices: [{name: A, state: a}, {name: a, state: b}]}":    "give each its own",
		"{assistant: {url: 'http://127.0.0.1:1'}}":                 "both a url and a token",
		"{assistant: {url: 'ftp://a:secret@127.0.0.1', token: x}}": "not a server's address",
		"{zigbee2mqtt: 'a/#'}":                                     "base_topic",
	} {
		s.Configure("home: " + section)
		_, err := s.Try("", "home", "list")
		rig.WantError(t, err, want)
	}
}
