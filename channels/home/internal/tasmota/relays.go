package tasmota

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"example.com/peep/channels/home/internal/scale"
	"example.com/peep/internal/home"
)

// What a relay is, and the kinds of light.
const (
	relay, light, shutter = 1, 2, 3

	dimmer, whites, rgb, rgbcw = 1, 2, 3, 5
)

func (t *board) addRelays() {
	shutters := 0
	for i := 0; i < len(t.Relays); i++ {
		switch n := i + 1; t.Relays[i] {
		case relay:
			t.add(t.named(i, fmt.Sprint("relay ", i), scale.Pick(t.Options["30"] != 0, home.Light, home.Switch)), t.power(n))
		case light:
			t.add(t.named(i, fmt.Sprint("light ", i), home.Light), append([]point{t.power(n)}, t.levels(n)...)...)
		case shutter:
			t.add(t.named(i, fmt.Sprint("shutter ", shutters), home.Cover), t.motor(shutters)...)
			shutters, i = shutters+1, i+1 // it has two relays
		}
	}
	if t.Fan != 0 {
		d, speeds := t.device("fan"), scale.Span{High: 3}
		d.Name, d.Kind = t.Name+" fan", home.Fan
		t.add(d, point{
			home.Toggle(home.On),
			func(r report) any { return positive(r["fanspeed"]) },
			func(v any) (_, _ string) { return "FanSpeed", scale.Pick(v, "2", "0") },
		}, level(speeds.Percent(home.Speed), "FanSpeed", speeds.Read, speeds.Write))
	}
}

func positive(v any) any {
	if n, ok := scale.Float(v); ok {
		return n > 0
	}
	return nil
}

// named goes by a relay's own name, unless that is still the factory's.
func (t *board) named(i int, key string, kind home.Kind) home.Device {
	d := t.device(key)
	d.Kind = kind
	if i < len(t.Names) && strings.TrimRight(t.Names[i], "0123456789") != "Tasmota" {
		d.Name = t.Names[i]
	}
	if rest := t.Relays[min(len(t.Relays), scale.Pick(kind == home.Cover, 2, 1)):]; !slices.ContainsFunc(rest, func(r int) bool { return r != 0 }) {
		d.Name, d.Aliases = cmp.Or(d.Name, t.Name), []string{t.Name} // the only one
	}
	d.Name = cmp.Or(d.Name, fmt.Sprint(t.Name, " ", i+1))
	if kind == home.Cover {
		d.Class = "shutter"
	}
	return d
}

func (t *board) power(n int) point {
	key := fmt.Sprint("power", n)
	return point{
		home.Toggle(home.On),
		func(r report) any {
			if r[key] == nil && n == 1 { // a lone relay has no number
				return scale.Either(r["power"], t.Words[1], t.Words[0])
			}
			return scale.Either(r[key], t.Words[1], t.Words[0])
		},
		func(v any) (_, _ string) { return fmt.Sprint("Power", n), scale.Pick(v, t.Words[1], t.Words[0]) },
	}
}

// level is a value whose command and report have one name.
func level(c home.Capability, name string, read, write func(any) any) point {
	key := strings.ToLower(name)
	return point{c, func(r report) any { return read(r[key]) }, func(v any) (_, _ string) { return name, scale.Text(write(v)) }}
}

// levels are those of the light on relay n. A board's dimmable lights are its last relays; any before them only switch.
func (t *board) levels(n int) (points []point) {
	after := 0
	for _, kind := range t.Relays[n:] {
		after += scale.Pick(kind == light, 1, 0)
	}
	percent, mireds := scale.Span{High: 100}, scale.Mireds{Low: 153, High: 500}
	if t.Options["82"] != 0 {
		mireds = scale.Mireds{Low: 200, High: 380}
	}
	bright := func(name string) point {
		p := level(home.Percent(home.Brightness), name, percent.Read, percent.Write)
		if t.Tuya != 0 && name == "Dimmer" { // it reports under the plain name
			p.write = level(p.Capability, "Dimmer3", percent.Read, percent.Write).write
		}
		return p
	}
	white := level(mireds.Capability(), "CT", mireds.Read, mireds.Write)
	color := point{
		home.Capability{Name: home.Color, Type: home.RGB, Settable: true},
		func(r report) any { return readColor(scale.Text(r["color"])) },
		func(v any) (_, _ string) { return "Color2", scale.Text(v) }, // which keeps the brightness
	}
	switch split := t.Linked == 0 && t.Light > rgb; {
	case t.Options["68"] != 0 && after < t.Light: // each channel is a light
		return []point{bright(fmt.Sprint("Channel", n))}
	case split && after == 1:
		return []point{bright("Dimmer1"), color}
	case after > 0 || t.Light < dimmer:
		return nil
	case split:
		points = []point{bright("Dimmer2")}
	case t.Light >= rgb:
		points = []point{bright("Dimmer"), color}
	default:
		points = []point{bright("Dimmer")}
	}
	if t.Light == whites || t.Light == rgbcw {
		points = append(points, white)
	}
	return points
}

// readColor takes "FF000000" or "255,0,0,0", whose channels are dimmed with the light.
func readColor(text string) any {
	channels := scale.Numbers(text, 3)
	if hex, ok := home.ParseColor(text[:min(len(text), 6)]); ok && channels == nil {
		r, g, b := home.Channels(hex)
		channels = []float64{r, g, b}
	}
	if channels == nil || slices.Max(channels) <= 0 {
		return nil
	}
	gain := 255 / slices.Max(channels)
	return home.Hex(gain*channels[0], gain*channels[1], gain*channels[2])
}

func (t *board) motor(i int) []point {
	span, key := scale.Span{High: 100}, fmt.Sprint("shutter", i+1)
	if i < len(t.Shutters) && t.Shutters[i]&1 != 0 { // inverted
		span = scale.Span{Low: 100}
	}
	command := func(name, payload string) (_, _ string) { return fmt.Sprint("Shutter", name, i+1), payload }
	return []point{
		{home.Toggle(home.Open), func(r report) any { return positive(span.Read(r.within(key, "Position"))) },
			func(v any) (_, _ string) { return command(scale.Pick(v, "Open", "Close"), "") }},
		{home.Percent(home.Position), func(r report) any { return span.Read(r.within(key, "Position")) },
			func(v any) (_, _ string) { return command("Position", scale.Text(span.Write(v))) }},
		{home.Press(home.Stop), func(report) any { return nil }, func(any) (_, _ string) { return command("Stop", "") }},
		{home.Capability{Name: home.Moving, Type: home.Choice}, func(r report) any {
			if way, ok := scale.Float(r.within(key, "Direction")); ok {
				return scale.Pick(way == 0, "stopped", scale.Pick((way > 0) == (span.High > span.Low), "opening", "closing"))
			}
			return nil
		}, nil},
	}
}

func (r report) within(key, field string) any {
	object, _ := r[key].(map[string]any)
	return object[field]
}

// addInputs takes the buttons and switches that tell of themselves instead of working a relay.
func (t *board) addInputs() {
	for i, used := range t.Buttons {
		if key, d := fmt.Sprint("button", i+1), t.device(fmt.Sprint("button ", i)); used != 0 && t.Options["73"] != 0 {
			d.Name, d.Kind = fmt.Sprint(t.Name, " button ", i+1), home.Button
			presses := home.Capability{Name: home.Action, Type: home.Event, Choices: []string{"single", "double", "triple", "quad", "penta", "hold"}}
			t.add(d, point{presses, func(r report) any {
				if action, ok := r.within(key, "Action").(string); ok {
					return strings.ToLower(action)
				}
				return nil
			}, nil})
		}
	}
	for i, mode := range t.Switches {
		if key, d := fmt.Sprint("switch", i+1), t.device(fmt.Sprint("switch ", i)); mode >= 0 && (t.Options["114"] != 0 || t.parts == nil) {
			d.Name, d.Kind = fmt.Sprint(t.Name, " switch ", i+1), home.Sensor
			t.add(d, point{home.Capability{Name: home.Reading, Type: home.Bool}, func(r report) any {
				return scale.Either(cmp.Or(scale.Text(r.within(key, "Action")), scale.Text(r[key])), t.Words[1], t.Words[0])
			}, nil})
		}
	}
}
