package discovery

import (
	"cmp"
	"slices"
	"strings"

	"example.com/peep/channels/home/internal/jinja"
	"example.com/peep/channels/home/internal/scale"
	"example.com/peep/internal/home"
)

// The usual keys of an entity's main value.
var (
	state   = source{"state_topic", "state_value_template value_template"}
	command = source{"command_topic", "command_template"}
)

func same(v any) any { return v }

func (e *entity) addCapabilities(platform string) (known bool) {
	d := &e.device
	d.Kind = home.Kind(platform)
	switch platform {
	case "switch":
		e.addPower()
	case "light":
		e.addLight()
	case "fan":
		e.addFan()
	case "cover", "valve":
		e.addCover(platform == "valve")
	case "lock":
		e.addLock()
	case "climate", "water_heater":
		e.addThermostat()
	case "humidifier":
		e.addPower()
		c := home.Percent("target_humidity")
		c.Min, c.Max = e.number("min_humidity", 0), e.number("max_humidity", 100)
		e.bindNamed(c, c.Name, scale.Number, same)
		e.addChoice(home.Mode, "mode", "modes")
	case "siren":
		on, off := e.text("payload_on", "ON"), e.text("payload_off", "OFF")
		read, write := words(on, off, e.text("state_on", ""), e.text("state_off", ""))
		e.config["command_template"] = e.text("command_template", `{"state":{{ value | to_json }}}`)
		e.bind(home.Toggle(home.On), state, func(v any) any { return cmp.Or(read(v), read(field(v, "state"))) }, command, write)
	case "sensor", "alarm_control_panel", "device_tracker": // an alarm is only read
		e.addSensor()
	case "binary_sensor":
		e.addBinarySensor()
	case "button", "scene":
		payload := scale.Pick(platform == "scene", e.text("payload_on", "ON"), e.text("payload_press", "PRESS"))
		e.bind(home.Press(home.Activate), source{}, nil, command, func(any) any { return payload })
	case "event":
		d.Kind = home.Button
		presses := home.Capability{Name: home.Action, Type: home.Event, Choices: scale.Texts(e.config["event_types"])}
		e.bind(presses, state, func(v any) any { return cmp.Or(scale.Word(field(v, "event_type")), v) }, source{}, nil)
	case "device_automation":
		e.addPress()
	case "number":
		c := home.Capability{Name: home.Reading, Type: home.Number, Unit: scale.Unit(e.text("unit_of_measurement", ""))}
		c.Min, c.Max, c.Step = e.number("min", 1), e.number("max", 100), e.number("step", 1)
		e.bind(c, state, scale.Number, command, same)
	case "select":
		e.bind(home.Capability{Name: home.Reading, Type: home.Choice, Choices: scale.Texts(e.config["options"])}, state, same, command, same)
	case "text":
		d.Hidden = d.Hidden || e.text("mode", "") == "password"
		e.bind(home.Capability{Name: home.Reading, Type: home.Text}, scale.Pick(e.text("mode", "") == "password", source{}, state), same, command, same)
	default:
		return false
	}
	return true
}

// field takes one member of a JSON object.
func field(text any, key string) any {
	v, _ := jinja.Decode([]byte(scale.Text(text)))
	object, _ := v.(map[string]any)
	return object[key]
}

func (e *entity) addPower() {
	read, write := words(e.text("payload_on", "ON"), e.text("payload_off", "OFF"), e.text("state_on", ""), e.text("state_off", ""))
	e.bind(home.Toggle(home.On), state, read, command, write)
}

func (e *entity) addChoice(capability, name, list string) {
	if choices := scale.Texts(e.config[list]); choices != nil {
		e.bindNamed(home.Capability{Name: capability, Type: home.Choice, Choices: choices}, name, same, same)
	}
}

func (e *entity) addFan() {
	e.addPower()
	speeds := scale.Span{Low: e.number("speed_range_min", 1) - 1, High: e.number("speed_range_max", 100)}
	e.bindNamed(speeds.Percent(home.Speed), "percentage", speeds.Read, speeds.Write)
	e.addChoice(home.Mode, "preset_mode", "preset_modes")
	read, write := words(e.text("payload_oscillation_on", "oscillate_on"), e.text("payload_oscillation_off", "oscillate_off"), "", "")
	e.bindNamed(home.Toggle("oscillating"), "oscillation", read, write)
}

func (e *entity) addLock() {
	locked, unlocked := e.text("state_locked", "LOCKED"), e.text("state_unlocked", "UNLOCKED")
	others := []string{e.text("state_jammed", "JAMMED"), e.text("state_open", "OPEN")}
	_, write := words(e.text("payload_lock", "LOCK"), e.text("payload_unlock", "UNLOCK"), "", "")
	e.bind(home.Toggle(home.Locked), state, func(v any) any {
		if slices.Contains(others, scale.Text(v)) {
			return false
		}
		return scale.Either(v, locked, unlocked)
	}, command, write)
}

func (e *entity) addThermostat() {
	c := home.Capability{Name: home.Target, Type: home.Number, Unit: "°C", Min: 7, Max: 35, Step: e.number("temp_step", 0)}
	if e.device.Kind == "climate" {
		e.device.Kind = home.Thermostat
	} else {
		c.Min, c.Max = 43, 60
	}
	if e.text("temperature_unit", "C") == "F" {
		c.Unit, c.Min, c.Max = "°F", c.Min*9/5+32, c.Max*9/5+32
	}
	c.Min, c.Max = e.number("min_temp", c.Min), e.number("max_temp", c.Max)
	for _, key := range []string{"temperature_state_template", "mode_state_template", "current_temperature_template"} {
		e.config[key] = e.text(key, e.text("value_template", ""))
	}
	e.bindNamed(c, "temperature", scale.Number, same)
	e.bind(home.Capability{Name: home.Temperature, Type: home.Number, Unit: c.Unit},
		source{"current_temperature_topic", "current_temperature_template"}, scale.Number, source{}, nil)
	if !e.has("modes") {
		e.config["modes"] = []any{"auto", "off", "cool", "heat", "dry", "fan_only"}
	}
	if e.has("power_command_topic") {
		_, write := words(e.text("payload_on", "ON"), e.text("payload_off", "OFF"), "", "")
		e.bind(home.Toggle(home.On), source{"mode_state_topic", "mode_state_template"}, scale.Running, source{"power_command_topic", "power_command_template"}, write)
	} else if on := scale.OnMode(scale.Texts(e.config["modes"])); on != "" {
		e.bindNamed(home.Toggle(home.On), "mode", scale.Running, func(v any) any { return scale.Pick(v, on, "off") })
	}
	e.addChoice(home.Mode, "mode", "modes")
	e.addChoice("preset", "preset_mode", "preset_modes")
	e.addChoice("fan_mode", "fan_mode", "fan_modes")
}

func (e *entity) addSensor() {
	e.device.Kind = home.Sensor
	c := home.Capability{Name: cmp.Or(e.device.Class, home.Reading), Type: home.Text, Unit: scale.Unit(e.text("unit_of_measurement", ""))}
	if c.Unit != "" || e.has("state_class") || !slices.Contains([]string{"", "enum", "date", "timestamp"}, e.device.Class) {
		c.Type = home.Number
		e.bind(c, state, scale.Number, source{}, nil)
		return
	}
	c.Name = home.Reading
	e.bind(c, state, same, source{}, nil)
}

func (e *entity) addBinarySensor() {
	e.device.Kind = home.Sensor
	c := home.Capability{Name: scale.Sensed(e.device.Class), Type: home.Bool}
	read, _ := words(e.text("payload_on", "ON"), e.text("payload_off", "OFF"), "", "")
	e.bind(c, state, read, source{}, nil)
}

// addPress adds one press to a remote, which has a config for each.
func (e *entity) addPress() {
	id, remotes, payload := e.device.ID, e.remotes, e.text("payload", "")
	press := scale.Key(e.text("subtype", "") + " " + strings.TrimPrefix(strings.TrimPrefix(e.text("type", ""), "action"), "button_"))
	if !slices.Contains(remotes[id], press) && len(remotes[id]) < 256 && len(remotes) < home.MostDevices {
		remotes[id] = append(slices.Clip(remotes[id]), press)
	}
	e.device.Kind = home.Button
	e.bind(home.Capability{Name: home.Action, Type: home.Event, Choices: remotes[id]}, source{"topic", "value_template"}, func(v any) any {
		return scale.Pick[any](payload == "" || v == payload, press, nil)
	}, source{}, nil)
}
