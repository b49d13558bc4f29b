package discovery

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"example.com/peep/channels/home/internal/scale"
	"example.com/peep/internal/home"
)

// lamp is what the three schemas of a light have in common.
type lamp struct {
	brightness            scale.Span
	white                 home.Capability
	readWhite, writeWhite func(any) any
}

var color = home.Capability{Name: home.Color, Type: home.RGB, Settable: true}

func (e *entity) addLight() {
	mireds := scale.Mireds{Low: e.number("min_mireds", 153), High: e.number("max_mireds", 500)}
	if e.has("min_kelvin") || e.has("max_kelvin") {
		mireds = scale.Mireds{Low: 1e6 / max(e.number("max_kelvin", 6535), 1), High: 1e6 / max(e.number("min_kelvin", 2000), 1)}
	}
	l := lamp{scale.Span{High: e.number("brightness_scale", 255)}, mireds.Capability(), mireds.Read, mireds.Write}
	if e.flag("color_temp_kelvin") {
		l.readWhite, l.writeWhite = scale.Number, same
	}
	switch e.text("schema", "") {
	case "json":
		e.addJSONLight(l)
	case "template":
		e.addTemplateLight(l)
	default:
		e.addBasicLight(l)
	}
}

// addBasicLight has a topic for each value, and wants "on" with any of them.
func (e *entity) addBasicLight(l lamp) {
	e.addPower()
	power := e.steps
	e.steps = nil
	e.bindNamed(l.brightness.Percent(home.Brightness), "brightness", l.brightness.Read, l.brightness.Write)
	e.bindNamed(l.white, "color_temp", l.readWhite, l.writeWhite)
	for _, space := range []string{"rgb", "rgbw", "rgbww", "hs", "xy"} {
		if send := e.sender(source{space + "_command_topic", space + "_command_template"}); send != nil && !e.device.Can(home.Color) {
			e.offer(color, source{space + "_state_topic", space + "_value_template"}, func(v any) any { return readColor(space, v) })
			e.steps = append(e.steps, func(ctx context.Context, want home.State) error {
				if want[home.Color] == nil {
					return nil
				}
				return send(ctx, writeColor(space, want[home.Color]), colorVars(want[home.Color]))
			})
		}
	}
	e.addChoice("effect", "effect", "effect_list")
	order, levels := e.text("on_command_type", "last"), e.steps
	switching := func(ctx context.Context, want home.State) error {
		switch on := want[home.On] != false; {
		case on && order == "brightness" && want[home.Brightness] != nil || len(power) == 0:
			return nil
		case on && order == "brightness" && len(levels) > 0:
			return levels[0](ctx, home.State{home.Brightness: 100.0})
		default:
			return power[0](ctx, home.State{home.On: on})
		}
	}
	e.steps = slices.Insert(slices.Clone(levels), scale.Pick(order == "first", 0, len(levels)), step(switching))
}

// offer adds a capability that a step of the light's own sends.
func (e *entity) offer(c home.Capability, from source, read func(any) any) {
	c.Unreported = !e.reads(c.Name, from, read)
	e.device.Capabilities = append(e.device.Capabilities, c)
}

func readColor(space string, v any) any {
	switch n := scale.Numbers(scale.Text(v), min(len(space), 3)); {
	case n == nil:
		return nil
	case space == "hs":
		return scale.FromHS(n[0], n[1])
	case space == "xy":
		return scale.FromXY(n[0], n[1])
	default:
		return home.Hex(n[0], n[1], n[2])
	}
}

func writeColor(space string, color any) string {
	vars := colorVars(color)
	switch space {
	case "hs":
		return fmt.Sprint(vars["hue"], ",", vars["sat"])
	case "xy":
		return fmt.Sprint(vars["x"], ",", vars["y"])
	}
	return fmt.Sprint(vars["red"], ",", vars["green"], ",", vars["blue"], ",0,0"[:2*(len(space)-3)])
}

// colorVars are those that a command's template is given.
func colorVars(color any) map[string]any {
	r, g, b := home.Channels(color)
	hue, sat := scale.ToHS(color)
	x, y := scale.ToXY(color)
	none := int64(0)
	return map[string]any{
		"red": whole(r), "green": whole(g), "blue": whole(b), "white": none, "cold_white": none, "warm_white": none, "hue": hue, "sat": sat, "x": x, "y": y,
	}
}

func (e *entity) addJSONLight(l lamp) {
	send, modes := e.sender(source{topic: "command_topic"}), scale.Texts(e.config["supported_color_modes"])
	has := func(mode string) bool { return slices.Contains(modes, mode) || e.flag(mode) }
	offer := func(c home.Capability, key string, read func(any) any) {
		c.Settable = send != nil
		e.offer(c, source{topic: "state_topic"}, func(v any) any { return read(field(v, key)) })
	}
	offer(home.Toggle(home.On), "state", func(v any) any { return scale.Either(v, "ON", "OFF") })
	if e.flag("brightness") || slices.ContainsFunc(modes, func(mode string) bool { return mode != "onoff" }) {
		offer(l.brightness.Percent(home.Brightness), "brightness", l.brightness.Read)
	}
	if has("color_temp") {
		offer(l.white, "color_temp", l.readWhite)
	}
	spaces := slices.DeleteFunc([]string{"rgb", "rgbw", "rgbww", "hs", "xy"}, func(space string) bool { return !has(space) })
	if len(spaces) > 0 {
		offer(color, "color", func(v any) any { return scale.Color(v, spaces[0]) })
	}
	if effects := scale.Texts(e.config["effect_list"]); effects != nil {
		offer(home.Capability{Name: "effect", Type: home.Choice, Choices: effects}, "effect", scale.Word)
	}
	e.steps = append(e.steps, func(ctx context.Context, want home.State) error {
		command := l.vars(want)
		command["state"] = scale.Pick(want[home.On] != false, "ON", "OFF")
		if want[home.Color] != nil {
			vars, channels := colorVars(want[home.Color]), map[string]any{}
			for _, letter := range scale.Pick(spaces[0] == "rgbww", "rgbcw", spaces[0]) {
				key, _ := longFor(" r=red g=green b=blue c=white w=white h=hue s=sat ", string(letter))
				channels[string(letter)] = vars[key]
			}
			command["color"] = channels
		}
		payload, _ := json.Marshal(command) // of plain values alone
		return send(ctx, string(payload), nil)
	})
}

// vars are the levels of a setting, on the light's own scales.
func (l lamp) vars(want home.State) map[string]any {
	vars := map[string]any{}
	for name, write := range map[string]func(any) any{home.Brightness: l.brightness.Write, home.ColorTemp: l.writeWhite, "effect": same} {
		if want[name] != nil {
			vars[name] = whole(write(want[name]))
		}
	}
	return vars
}

func (e *entity) addTemplateLight(l lamp) {
	on, off := e.sender(source{"command_topic", "command_on_template"}), e.sender(source{"command_topic", "command_off_template"})
	offer := func(c home.Capability, key string, read func(any) any) {
		c.Settable = on != nil && off != nil
		if e.has(key) || c.Name == home.On {
			e.offer(c, source{scale.Pick(e.has(key), "state_topic", ""), key}, read)
		}
	}
	if e.has("red_template") {
		e.config["rgb_template"] = e.text("red_template", "") + "," + e.text("green_template", "") + "," + e.text("blue_template", "")
	}
	offer(home.Toggle(home.On), "state_template", func(v any) any { return scale.Either(v, "on", "off") })
	offer(home.Percent(home.Brightness), "brightness_template", l.brightness.Read)
	offer(l.white, "color_temp_template", l.readWhite)
	offer(color, "rgb_template", func(v any) any { return readColor("rgb", v) })
	e.steps = append(e.steps, func(ctx context.Context, want home.State) error {
		if want[home.On] == false {
			return off(ctx, nil, map[string]any{"state": false})
		}
		vars := l.vars(want)
		vars["state"] = true
		if want[home.Color] != nil {
			maps.Copy(vars, colorVars(want[home.Color]))
		}
		return on(ctx, nil, vars)
	})
}
