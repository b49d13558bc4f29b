package hass

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"

	"example.com/peep/channels/home/internal/scale"
	"example.com/peep/internal/home"
)

// model is an entity in the house's terms.
type model struct {
	home.Device
	entity   *entity
	domain   string
	features int
	values   home.State
	services map[string]service
}

// service gives the call that sets a capability.
type service func(v any) (name string, data object)

// The bits of supported_features that matter here.
const (
	coverOpen, coverPosition, coverStop, coverTilt = 1, 4, 8, 128
	fanSpeed, fanOscillate                         = 1, 2
	climateTarget                                  = 1
	playerPause, playerVolume, playerMute          = 1, 4, 8
	playerPrevious, playerNext, playerOn           = 16, 32, 128
	playerPlay                                     = 16384
)

// either calls one of two services, and with puts the value into the data of one.
func either(yes, no string) service {
	return func(v any) (string, object) { return scale.Pick(v, yes, no), nil }
}

func with(name, key string, write func(any) any) service {
	return func(v any) (string, object) { return name, object{key: write(v)} }
}

func same(v any) any { return v }

func (m *model) add(c home.Capability, value any, set service) {
	c.Settable = set != nil
	m.Capabilities, m.values[c.Name], m.services[c.Name] = append(m.Capabilities, c), value, set
}

// addIf adds what the entity has a feature for.
func (m *model) addIf(feature int, c home.Capability, value any, set service) {
	if m.features&feature != 0 {
		m.add(c, value, set)
	}
}

func (m *model) attr(key string) any { return m.entity.Attributes[key] }

func (m *model) number(name, unit, low, high, step string) home.Capability {
	c := home.Capability{Name: name, Type: home.Number, Unit: unit}
	c.Min, _ = scale.Float(m.attr(low))
	c.Max, _ = scale.Float(m.attr(high))
	c.Step, _ = scale.Float(m.attr(step))
	return c
}

func (m *model) addChoice(name, list string, value any, set service) {
	if choices := scale.Texts(m.attr(list)); choices != nil {
		m.add(home.Capability{Name: name, Type: home.Choice, Choices: choices}, value, set)
	}
}

func (m *model) addPower() {
	m.add(home.Toggle(home.On), scale.Either(m.entity.State, "on", "off"), either("turn_on", "turn_off"))
}

// read makes the model. Fired says that the state has just changed, which for an event entity is a press.
func (s *Server) read(id string, e *entity, fired bool) *model {
	m := &model{Device: e.about, entity: e, values: home.State{}, services: map[string]service{}}
	m.domain, _, _ = strings.Cut(id, ".")
	features, _ := scale.Float(m.attr("supported_features"))
	m.features, m.Kind, m.Class = int(features), home.Kind(scale.Key(m.domain)), scale.Key(scale.Text(m.attr("device_class")))
	m.Name, m.Members = cmp.Or(scale.Text(m.attr("friendly_name")), id), scale.Texts(m.attr("entity_id"))
	unit := scale.Unit(scale.Text(m.attr("unit_of_measurement")))
	var state any
	if e.State != "unknown" {
		state = e.State
	}
	switch m.domain {
	case "switch", "input_boolean":
		m.Kind = home.Switch
		m.addPower()
	case "siren", "remote", "automation", "group":
		m.addPower()
		m.Confirm = slices.ContainsFunc(m.Members, guarded) // to such a group, "on" means open
	case "light":
		m.addLight()
	case "fan":
		m.addPower()
		speed := home.Percent(home.Speed)
		speed.Step, _ = scale.Float(m.attr("percentage_step"))
		m.addIf(fanSpeed, speed, m.attr("percentage"), with("set_percentage", "percentage", func(v any) any { return fanPercent(v, speed.Step) }))
		m.addChoice(home.Mode, "preset_modes", m.attr("preset_mode"), with("set_preset_mode", "preset_mode", same))
		m.addIf(fanOscillate, home.Toggle("oscillating"), m.attr("oscillating"), with("oscillate", "oscillating", same))
	case "humidifier":
		m.addPower()
		m.add(m.number("target_humidity", "%", "min_humidity", "max_humidity", ""), m.attr("humidity"), with("set_humidity", "humidity", same))
	case "cover", "valve":
		m.addCover()
	case "lock":
		m.add(home.Toggle(home.Locked), oneOf(state, "locked", "unlocked open jammed"), either("lock", "unlock"))
	case "climate", "water_heater":
		m.addThermostat(scale.Text(s.degrees.Load()), state)
	case "media_player":
		m.addPlayer()
	case "scene", "script":
		m.add(home.Press(home.Activate), nil, either("turn_on", ""))
	case "button", "input_button":
		m.Kind = home.Button
		m.add(home.Press(home.Activate), nil, either("press", ""))
	case "event":
		m.Kind = home.Button
		m.add(home.Capability{Name: home.Action, Type: home.Event, Choices: scale.Texts(m.attr("event_types"))}, scale.Pick(fired, m.attr("event_type"), nil), nil)
	case "binary_sensor":
		m.Kind = home.Sensor
		m.add(home.Capability{Name: scale.Sensed(m.Class), Type: home.Bool}, scale.Either(state, "on", "off"), nil)
	case "number", "input_number":
		m.add(m.number(home.Reading, unit, "min", "max", "step"), scale.Number(state), with("set_value", "value", same))
	case "select", "input_select":
		m.addChoice(home.Reading, "options", state, with("select_option", "option", same))
	case "vacuum":
		m.add(home.Toggle(home.On), oneOf(state, "cleaning", "docked idle paused returning error"), either("start", "return_to_base"))
		m.add(home.Capability{Name: home.Reading, Type: home.Text}, state, nil)
	default:
		m.Members = nil
		if m.domain == "sensor" && (unit != "" || m.attr("state_class") != nil) {
			m.add(m.number(cmp.Or(m.Class, home.Reading), unit, "", "", ""), scale.Number(state), nil)
		} else {
			m.add(home.Capability{Name: home.Reading, Type: home.Text}, state, nil)
		}
	}
	maps.DeleteFunc(m.values, func(_ string, v any) bool { return v == nil })
	return m
}

// fanPercent rounds down, as the server does: to a fan of three speeds, 67 is the third.
func fanPercent(v any, step float64) float64 {
	percent, _ := v.(float64)
	if step <= 1 {
		return math.Round(percent)
	}
	return math.Floor(math.Round(percent/step)*step + 1e-6)
}

// oneOf reads a state by the lists of words for true and for false.
func oneOf(state any, yes, no string) any {
	switch word := scale.Text(state); {
	case slices.Contains(strings.Fields(yes), word):
		return true
	case slices.Contains(strings.Fields(no), word):
		return false
	}
	return nil
}

func (m *model) addLight() {
	m.addPower()
	modes := scale.Texts(m.attr("supported_color_modes"))
	has := func(wanted string) bool {
		return slices.ContainsFunc(modes, func(mode string) bool { return oneOf(mode, wanted, "") == true })
	}
	if levels := (scale.Span{High: 255}); has("brightness color_temp hs xy rgb rgbw rgbww white") {
		m.add(home.Percent(home.Brightness), levels.Read(m.attr("brightness")), with("turn_on", "brightness", levels.Write))
	}
	if has("color_temp") {
		c := m.number(home.ColorTemp, "K", "min_color_temp_kelvin", "max_color_temp_kelvin", "")
		c.Min, c.Max, c.Step = math.Round(c.Min/50)*50, math.Round(c.Max/50)*50, 1
		m.add(c, m.attr("color_temp_kelvin"), with("turn_on", "color_temp_kelvin", same))
	}
	if has("hs xy rgb rgbw rgbww") {
		var color any
		if rgb := scale.Numbers(strings.Join(scale.Texts(m.attr("rgb_color")), ","), 3); rgb != nil {
			color = home.Hex(rgb[0], rgb[1], rgb[2])
		}
		m.add(home.Capability{Name: home.Color, Type: home.RGB}, color, with("turn_on", "rgb_color", func(v any) any {
			r, g, b := home.Channels(v)
			return []float64{r, g, b}
		}))
	}
	m.addChoice("effect", "effect_list", m.attr("effect"), with("turn_on", "effect", same))
}

func (m *model) addCover() {
	state, thing := m.entity.State, m.domain
	m.add(home.Toggle(home.Open), oneOf(state, "open", "closed"), scale.Pick(m.features&coverOpen != 0, either("open_"+thing, "close_"+thing), nil))
	m.addIf(coverPosition, home.Percent(home.Position), m.attr("current_position"), with("set_"+thing+"_position", "position", same))
	m.addIf(coverTilt, home.Percent(home.Tilt), m.attr("current_tilt_position"), with("set_cover_tilt_position", "tilt_position", same))
	m.addIf(coverStop, home.Press(home.Stop), nil, either("stop_"+thing, ""))
	m.add(home.Capability{Name: home.Moving, Type: home.Choice}, scale.Pick(oneOf(state, "opening closing", ""), state, "stopped"), nil)
}

func (m *model) addThermostat(degrees string, mode any) {
	if m.domain == "climate" {
		m.Kind = home.Thermostat
	}
	target := m.number(home.Target, degrees, "min_temp", "max_temp", "target_temp_step")
	m.addIf(climateTarget, target, m.attr("temperature"), with("set_temperature", "temperature", same))
	m.add(m.number(home.Temperature, degrees, "", "", ""), m.attr("current_temperature"), nil)
	if on := scale.OnMode(scale.Texts(m.attr("hvac_modes"))); on != "" {
		on = scale.Pick(scale.Running(mode), scale.Text(mode), on)
		m.add(home.Toggle(home.On), scale.Running(mode), with("set_hvac_mode", "hvac_mode", func(v any) any { return scale.Pick(v, on, "off") }))
	}
	m.addChoice(home.Mode, "hvac_modes", mode, with("set_hvac_mode", "hvac_mode", same))
	m.addChoice("preset", "preset_modes", m.attr("preset_mode"), with("set_preset_mode", "preset_mode", same))
	m.addChoice("fan_mode", "fan_modes", m.attr("fan_mode"), with("set_fan_mode", "fan_mode", same))
}

func (m *model) addPlayer() {
	const idle = "paused idle on"
	state := m.entity.State
	m.add(home.Toggle(home.Playing), oneOf(state, "playing buffering", idle+" off standby"),
		scale.Pick(m.features&(playerPause|playerPlay) != 0, either("media_play", "media_pause"), nil))
	m.addIf(playerOn, home.Toggle(home.On), oneOf(state, "playing buffering "+idle, "off standby"), either("turn_on", "turn_off"))
	m.addIf(playerVolume, home.Percent(home.Volume), scale.Span{High: 1}.Read(m.attr("volume_level")), with("volume_set", "volume_level", func(v any) any {
		percent, _ := v.(float64)
		return percent / 100
	}))
	m.addIf(playerMute, home.Toggle(home.Muted), m.attr("is_volume_muted"), with("volume_mute", "is_volume_muted", same))
	m.addIf(playerNext, home.Press(home.Next), nil, either("media_next_track", ""))
	m.addIf(playerPrevious, home.Press(home.Previous), nil, either("media_previous_track", ""))
	m.addChoice("source", "source_list", m.attr("source"), with("select_source", "source", same))
	m.add(home.Capability{Name: "title", Type: home.Text}, scale.Text(m.attr("media_title")), nil)
}

// calls makes one of all that go to the same service, so that a light changes in one step.
func (m *model) calls(want home.State) (calls []object) {
	byName := map[string]object{}
	for _, c := range m.Capabilities {
		if v, ok := want[c.Name]; ok && c.Settable {
			name, data := m.services[c.Name](v)
			if byName[name] == nil {
				byName[name] = object{}
				calls = append(calls, object{"domain": scale.Pick(m.domain == "group", "homeassistant", m.domain), "service": name, "service_data": byName[name]})
			}
			maps.Copy(byName[name], data)
		}
	}
	return calls
}
