package home

import (
	"fmt"
	"strings"
	"testing"

	"example.com/peep/internal/home"
	"example.com/peep/internal/rig"
)

func TestRecordedTasmotaBoards(t *testing.T) {
	for label, c := range map[string]struct {
		lines     map[string]string
		exchanges [][4]string
	}{
		"Single Relay": {map[string]string{"Tasmota": "switch: on! = off"}, [][4]string{{"Tasmota", "on", "Power1 | ON", `{"POWER":"ON"}`}}},
		"iFan03": {map[string]string{"Relay 1": "light: on! = off", "Huzzah 1 fan": "fan: on! speed! = off, speed 0%"}, [][4]string{
			{"Huzzah 1 fan", "speed=70", "FanSpeed | 2", `{"FanSpeed":2}`}, {"Huzzah 1 fan", "off", "FanSpeed | 0", `{"FanSpeed":0}`},
			{"Relay 1", "on", "Power1 | ON", `{"POWER1":"ON"}`},
		}},
		"Single Channel": {map[string]string{"Relay 1": "light: on! brightness! = on, brightness 7%"}, [][4]string{
			{"Huzzah 1", "brightness=up", "Dimmer | 17", `{"POWER":"ON","Dimmer":17}`},
		}},
	} {
		t.Run(label, func(t *testing.T) {
			t.Parallel()
			s := newSite(t, "")
			s.replay("tasmota-discovery", func(of, topic string) string { return map[bool]string{true: topic}[strings.HasPrefix(of, label)] })
			s.start()
			rig.Equal(t, s.list().lines(), c.lines)
			s.hear("cmnd/+/Power1", "cmnd/+/FanSpeed", "cmnd/+/Dimmer")
			for _, e := range c.exchanges {
				s.exchange(setting(e[0], e[1]), "confirmed", "> cmnd/huzzah_1/"+e[2], "< stat/huzzah_1/RESULT | "+e[3])
			}
		})
	}
}

func TestTasmotaShuttersColoursAndSensors(t *testing.T) {
	t.Parallel()
	s := newSite(t, "")
	s.retain("tasmota/discovery/0200000000AA/config", `{"mac":"0200000000AA","dn":"Box","fn":["Blind",null,"Strip"],"t":"box","ft":"%id%/%prefix%",`+
		`"rl":[3,3,2],"sho":[1],"lt_st":5,"state":["AUS","AN"],"btn":[1],"so":{"73":1,"4":1}}`)
	s.retain("tasmota/discovery/0200000000BB/config", `{"mac":"0200000000BB","t":"a/#"}`)
	s.retain("tasmota/discovery/0200000000CC/config", `[`)
	for i, version := range []string{"8.1.0.3", "12.4.0", "14.2.0.6"} {
		n := string(rune('0' + i))
		s.retain("tasmota/discovery/02000000000"+n+"/config", `{"mac":"02000000000`+n+`","dn":"Meter `+n+`","t":"m`+n+`"}`)
		s.retain("stat/m"+n+"/STATUS10", data(t, "tasmota-sensors-gpl", "STATUS10-"+version+".json"))
	}
	s.start()
	l := s.list()
	contains(t, l.faults(), "BB/config: the topic", "CC/config: it is malformed")
	t.Log(l.lines())
	contains(t, l.lines()["Meter 2"], "power sensor: power_1 power_2", "energy_6 0.133kWh", "voltage 228.9V")
	wantLines(t, l.lines(), map[string]string{"Box button 1": "button: action", "Strip": "light: on! brightness! color! color_temp!"})

	s.hear("0000AA/cmnd/ShutterPosition1", "0000AA/cmnd/Color2", "0000AA/cmnd/CT", "0000AA/cmnd/Power3")
	s.exchange(setting("Blind", "position=30"), "on its way", "> 0000AA/cmnd/ShutterPosition1 | 70", `< 0000AA/stat/SHUTTER | {"Shutter1":{"Position":100,"Direction":1}}`)
	s.exchange(setting("Strip", "orange"), "confirmed", "> 0000AA/cmnd/Color2 | #ff8000", `< 0000AA/stat/COLOR | {"POWER3":"AN","Color":"4020000000"}`)
	s.exchange(setting("Strip", "color_temp=4000"), "confirmed", "> 0000AA/cmnd/CT | 250", `< 0000AA/stat/CT | {"CT":250}`)
	s.exchange(setting("Strip", "off"), "confirmed", "> 0000AA/cmnd/Power3 | AUS", "< 0000AA/stat/POWER3 | AUS")
	s.tell("0000AA/tele/SENSOR", `{"DS18B20-1":{"Temperature":70.1},"DS18B20-2":{"Temperature":68},"TempUnit":"F"}`)
	s.tell("0000AA/tele/LWT", "Offline")
	s.untilState("Box sensors", home.Available, false)
	contains(t, s.list().lines()["Box sensors"], "temperature 70.1°F, ds18b20_2_temperature 68°F")
	contains(t, s.ask(setting("Strip", "on")), "is offline")
}

func TestTasmotaOptions(t *testing.T) {
	t.Parallel()
	s := newSite(t, "")
	for i, keys := range []string{
		`"dn":"Porch","rl":[1],"so":{"30":1}`, `"dn":"Apart","rl":[2],"lt_st":1,"so":{"20":1}`, `"dn":"Tuya","rl":[2],"lt_st":1,"ty":1`,
		`"dn":"Sleeper","rl":[1],"dslp":1`, `"dn":"Awning","rl":[3,3],"sho":[1]`,
	} {
		s.retain(fmt.Sprintf("tasmota/discovery/02000000000%d/config", i), fmt.Sprintf(`{"mac":"02000000000%d","t":"t%[1]d",%s}`, i, keys))
	}
	s.start()
	wantLines(t, s.list().lines(), map[string]string{"Porch": "light: on!"})
	s.hear("cmnd/+/Power1", "cmnd/+/Dimmer", "cmnd/+/Dimmer3")
	s.exchange(setting("Apart", "on, brightness=40"), "confirmed", "> cmnd/t1/Power1 | ON", "> cmnd/t1/Dimmer | 40", `< stat/t1/RESULT | {"POWER":"ON","Dimmer":40}`)
	s.exchange(setting("Tuya", "brightness=40"), "confirmed", "> cmnd/t2/Dimmer3 | 40", `< stat/t2/RESULT | {"POWER":"ON","Dimmer":40}`)
	s.tell("tele/t3/LWT", "Offline")
	s.tell("stat/t4/RESULT", `{"Shutter1":{"Position":10,"Direction":1}}`)
	s.untilState("Awning", home.Moving, "closing")
	rig.Equal(t, s.plugin.house.Device("tasmota:020000000003/relay_0").Offline, false)
}
