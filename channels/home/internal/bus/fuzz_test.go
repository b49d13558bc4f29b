package bus_test

import (
	"bytes"
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/eclipse/paho.mqtt.golang/packets"

	"example.com/peep/channels/home/internal/bus"
	"example.com/peep/channels/home/internal/discovery"
	"example.com/peep/channels/home/internal/tasmota"
	"example.com/peep/channels/home/internal/zigbee"
	"example.com/peep/internal/home"
	"example.com/peep/internal/rig"
)

// house has every bridge on its bus, and no broker.
func house() *bus.Bus {
	b := bus.New(&home.House{})
	discovery.Attach(b, "homeassistant")
	tasmota.Attach(b)
	zigbee.Attach(b, zigbee.Options{Source: "zigbee", Birth: "homeassistant/status", Now: time.Now})
	return b
}

func publish(topic, payload string) []byte {
	p := packets.PublishPacket{FixedHeader: packets.FixedHeader{MessageType: packets.Publish}, TopicName: topic, Payload: []byte(payload)}
	var wire bytes.Buffer
	_ = p.Write(&wire) // to memory
	return wire.Bytes()
}

// exercise announces devices, reports on each topic that they name, and sets all that they offer.
// No handler may panic, though the bus would contain it, and the house must remain fit to show.
func exercise(t *testing.T, topic, config, report string) {
	rig.Frugal(t, len(config)+len(report))
	b := house()
	before := b.Filters()
	b.Receive(publish(topic, config))
	for _, filter := range b.Filters() {
		if slices.Contains(before, filter) {
			continue
		}
		for _, last := range []string{"RESULT", "STATE", "SENSOR"} {
			b.Receive(publish(strings.ReplaceAll(filter, "+", last), report))
		}
	}
	devices := b.House.Find(home.Query{Hidden: true})
	for _, d := range devices {
		for _, c := range d.Capabilities {
			for _, text := range append([]string{"on", "off", "40", "+10", "red"}, c.Choices...) {
				if v, err := c.Parse(text, d.State[c.Name]); err == nil && c.Settable && d.Send != nil {
					_ = d.Send(t.Context(), home.State{c.Name: v}) // it gets as far as the missing broker
				}
			}
		}
	}
	_, err := json.Marshal(devices) // which NaN and infinity would spoil for all
	rig.Check(t, err)
	unharmed(t, b)
}

func unharmed(t *testing.T, b *bus.Bus) {
	for _, p := range b.House.Problems() {
		if strings.HasPrefix(p.Why, "its handler panicked") {
			t.Error(p)
		}
	}
}

// numbers are replaced in seeds by those that arithmetic dislikes, which changes of bytes seldom make.
var numbers = regexp.MustCompile(`\d[\d.]*`)

func FuzzDiscovery(f *testing.F) {
	for platform, keys := range map[string]string{
		"light":   `"bri_cmd_t":"~/b","bri_stat_t":"~/s","bri_scl":100,"rgb_cmd_t":"~/c","rgb_stat_t":"~/s","clr_temp_cmd_t":"~/k","clr_temp_stat_t":"~/s","min_mirs":153`,
		"sensor":  `"dev_cla":"temperature","unit_of_meas":"°C","val_tpl":"{{ value_json.a | float(0) * 2 }}","avty_t":"~/a"`,
		"cover":   `"pos_t":"~/p","set_pos_t":"~/q","pos_open":255,"pos_clsd":0,"tilt_cmd_t":"~/t","tilt_max":180`,
		"fan":     `"pct_cmd_t":"~/p","pct_stat_t":"~/s","spd_rng_min":1,"spd_rng_max":3`,
		"climate": `"temp_cmd_t":"~/t","temp_stat_t":"~/s","mode_cmd_t":"~/m","modes":["off","heat"],"temp_step":0.5`,
		"number":  `"min":1,"max":9,"step":2,"cmd_tpl":"{{ value }}"`,
		"device":  `"cmps":{"a":{"p":"select","ops":["x"]},"b":{"p":"light","schema":"json","sup_clrm":["xy","color_temp"]},"c":{"p":"event","evt_typ":["x"]}}`,
	} {
		for _, report := range []string{"40", "0", "NaN", "-Inf", "1e308", `{"a":1e308,"brightness":1e308,"color":{"x":0,"y":0},"color_temp":0}`, `{"a":1,"state":"ON","brightness":9,"color":{"x":0.3,"y":0.3},"color_temp":200,"event_type":"x"}`} {
			config := `{"~":"d","name":"A","stat_t":"~/s","cmd_t":"~/set","dev":{"ids":["i"]},` + keys + `}`
			for _, number := range []string{"$0", "0", "-1e308", "1e-320", `"NaN"`, `"Inf"`} {
				f.Add(platform, numbers.ReplaceAllString(config, number), report)
			}
		}
	}
	f.Fuzz(func(t *testing.T, platform, config, report string) {
		exercise(t, "homeassistant/"+platform+"/a/config", config, report)
	})
}

func FuzzZigbee(f *testing.F) {
	f.Add(`[{"ieee_address":"0x1","friendly_name":"a","type":"Router","supported":true,"interview_completed":true,"definition":{"model":"m","exposes":[`+
		`{"type":"light","features":[{"type":"binary","name":"state","property":"state","access":7,"value_on":"ON","value_off":"OFF"},`+
		`{"type":"numeric","name":"brightness","property":"brightness","access":7,"value_min":0,"value_max":254},`+
		`{"type":"numeric","name":"color_temp","property":"color_temp","access":7,"value_min":150,"value_max":500},`+
		`{"type":"composite","name":"color_xy","property":"color","access":7,"features":[]}]},`+
		`{"type":"cover","endpoint":"l1","features":[{"type":"numeric","name":"position","property":"position_l1","access":7}]},`+
		`{"type":"enum","name":"action","property":"action","access":1,"values":["single"]}]},"endpoints":{"1":{"scenes":[{"id":1,"name":"s"}]}}}]`,
		`{"state":"ON","brightness":9,"color_temp":200,"color":{"x":0.3,"y":0.3},"action":"single","position_l1":5}`)
	f.Fuzz(func(t *testing.T, list, report string) { exercise(t, "zigbee2mqtt/bridge/devices", list, report) })
}

func FuzzTasmota(f *testing.F) {
	const board = `{"mac":"A1B2C3D4E5F6","t":"a","dn":"A","fn":["A",null],"ft":"%prefix%/%topic%/","so":{"68":0,"73":1,"114":1},"btn":[1],"swc":[1],`
	for _, parts := range []string{`"rl":[1,2],"lt_st":5,"lk":1}`, `"rl":[3,3],"sho":[1],"if":0}`, `"rl":[2,2,2,2],"lt_st":4,"lk":0,"if":1}`} {
		f.Add(board+parts, `{"POWER1":"ON","Dimmer":5,"CT":200,"HSBColor":"1,2,3","FanSpeed":1,"Shutter1":{"Position":5,"Direction":1},`+
			`"Button1":{"Action":"SINGLE"},"sn":{"ENERGY":{"Power":[1,2]},"TempUnit":"C"},"ENERGY":{"Power":[3,4]}}`)
	}
	f.Fuzz(func(t *testing.T, config, report string) {
		exercise(t, "tasmota/discovery/A1B2C3D4E5F6/config", config, report)
	})
}

func FuzzPackets(f *testing.F) {
	f.Add(slices.Concat([]byte("\x90\x03\x00\x01\x00"), publish("z/bridge/state", "online"), publish("z/bridge/devices", "[]"),
		publish("z/bridge/groups", `[{"id":1,"friendly_name":"g","members":[{"ieee_address":"0x1","endpoint":1}],"scenes":[{"id":1,"name":"s"}]}]`)))
	f.Fuzz(func(t *testing.T, stream []byte) {
		rig.Frugal(t, len(stream))
		b := house()
		b.Receive(stream)
		unharmed(t, b)
	})
}
