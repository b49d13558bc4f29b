package hass

import (
	"encoding/json"
	"regexp"
	"strings"
	"testing"

	"example.com/peep/internal/home"
	"example.com/peep/internal/rig"
)

const registries = `{"get_config":{"unit_system":{"temperature":"°C"}},
"homeassistant/expose_entity/list":{"exposed_entities":{"ENTITY":{"conversation":true}}},
"homeassistant/expose_new_entities/get":{"expose_new":true},
"config/entity_registry/list":[{"entity_id":"switch.b","options":{"conversation":{}}}],
"config/device_registry/list":[{"id":"d","area_id":"r","model":"m","identifiers":[["zha","00:11:22:33:44:55:66:77"]]}],
"config/area_registry/list":[{"area_id":"r","name":"Hall","floor_id":"f","aliases":["Lobby",null]}],
"config/floor_registry/list":[{"floor_id":"f","name":"Ground"}],
"config/entity_registry/get_entries":{"ENTITY":{"id":"1","device_id":"d","aliases":["A"],"platform":"mqtt","unique_id":"u"},"switch.b":null}}`

// FuzzServer holds that whatever a server says, all that its entities offer can be set and the house remains fit to show.
func FuzzServer(f *testing.F) {
	numbers := regexp.MustCompile(`\d[\d.]*`) // are replaced by those that arithmetic dislikes
	for domain, attributes := range map[string]string{
		"light":        `"supported_color_modes":["hs","color_temp"],"brightness":9,"rgb_color":[1,2,3],"min_color_temp_kelvin":2000,"max_color_temp_kelvin":6500`,
		"fan":          `"percentage":33,"percentage_step":33.3,"preset_modes":["low"]`,
		"cover":        `"current_position":5,"current_tilt_position":5,"device_class":"garage"`,
		"climate":      `"hvac_modes":["off","heat"],"temperature":20,"min_temp":7,"max_temp":35,"target_temp_step":0.5`,
		"media_player": `"volume_level":0.5,"source_list":["TV"],"media_title":"t"`,
		"number":       `"min":1,"max":9,"step":2,"unit_of_measurement":"W"`,
		"event":        `"event_types":["single"],"event_type":"single"`,
		"scene":        `"entity_id":["switch.b","lock.c"]`,
	} {
		for _, number := range []string{"$0", "0", "1.7e308", "-1.7e308", "1e-320", `"NaN"`} {
			named := strings.NewReplacer("ENTITY", domain+".a").Replace
			f.Add(named(registries),
				named(`{"a":{"ENTITY":{"s":"on","a":{"friendly_name":"A","supported_features":65535,`+numbers.ReplaceAllString(attributes, number)+`}}}}`),
				named(`{"c":{"ENTITY":{"+":{"s":"5","a":{"friendly_name":"B"}},"-":{"a":["device_class"]}}},"r":["switch.b"]}`))
		}
	}
	f.Fuzz(func(t *testing.T, results, first, change string) {
		rig.Frugal(t, len(results)+len(first)+len(change))
		sc := script{events: []string{first, change}}
		_ = json.Unmarshal([]byte(results), &sc.results) // without them, nothing is exposed
		s, _ := sc.play(t)
		for id, e := range s.entities {
			m := s.read(id, e, false)
			for _, c := range m.Capabilities {
				for _, text := range append([]string{"on", "off", "40", "+10", "red"}, c.Choices...) {
					if v, err := c.Parse(text, m.values[c.Name]); err == nil {
						if _, err = json.Marshal(m.calls(home.State{c.Name: v})); err != nil { // which would cost the connection
							t.Errorf("%s of %+v: %v", text, c, err)
						}
					}
				}
			}
		}
		_, err := json.Marshal(s.House.Find(home.Query{Hidden: true})) // which NaN and infinity would spoil for all
		rig.Check(t, err)
	})
}
