package tasmota

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"example.com/peep/channels/home/internal/scale"
	"example.com/peep/internal/home"
	"example.com/peep/internal/order"
)

const mostReadings = 256

// readings gives "name unit" for a field that people ask about. The others are diagnostic.
const readings = ",temperature=temperature °,humidity=humidity %,pressure=pressure ,dewpoint=dew_point °,illuminance=illuminance lx," +
	"carbondioxide=co2 ppm,eco2=eco2 ppm,tvoc=voc ppb,pm2_5=pm25 µg/m³,pm10=pm10 µg/m³,distance=distance cm,moisture=moisture %," +
	"power=power W,total=energy kWh,today=energy_today kWh,yesterday=energy_yesterday kWh,voltage=voltage V,current=current A,"

// sense takes in a board's sensors, as one device. No list tells what they are, so each reading that is new adds a capability.
func (t *board) sense(whole map[string]any, origin home.Origin) {
	values, known := home.State{}, len(t.sensors)
	var walk func(path []string, v any)
	walk = func(path []string, v any) {
		switch v := v.(type) {
		case map[string]any:
			for _, key := range slices.Sorted(maps.Keys(v)) {
				if len(path) < 4 && !strings.HasPrefix(key, "Shutter") {
					walk(append(slices.Clip(path), key), v[key])
				}
			}
		case []any: // a value for each channel
			for i, item := range v {
				t.note(values, capability(path, fmt.Sprint("_", i+1), whole), path, item)
			}
		case float64, nil:
			t.note(values, capability(path, "", whole), path, v)
		}
	}
	walk(nil, whole)
	d := t.device("sensors")
	if len(t.sensors) > known {
		d.Name, d.Kind, d.Part, d.Offline = t.Name, home.Sensor, "", t.away
		if known == 0 {
			t.parts = append(t.parts, part{id: d.ID})
		}
		if len(t.parts) > 1 {
			d.Name += " sensors"
		}
		d.Capabilities = slices.Clone(t.sensors)
		order.By(d.Capabilities, func(a, b home.Capability) int { return rank(a) - rank(b) })
		if d.Hidden = d.Capabilities[0].Diagnostic; !d.Hidden {
			d.Class = strings.TrimRight(d.Capabilities[0].Name, "_0123456789")
		}
		t.setup.Put(d)
	}
	t.bus.House.Report(d.ID, values, origin)
}

func rank(c home.Capability) int {
	if i := strings.Index(readings, "="+strings.TrimRight(c.Name, "_0123456789")+" "); i >= 0 && !c.Diagnostic {
		return i
	}
	return len(readings) + scale.Pick(c.Diagnostic, 1, 0)
}

// note gives the second sensor of a sort its chip's name too. One that has no reading just now keeps its place.
func (t *board) note(values home.State, c home.Capability, path []string, v any) {
	if _, taken := values[c.Name]; taken {
		c.Name = scale.Key(path[0] + " " + c.Name)
	}
	values[c.Name] = v
	if _, number := v.(float64); number && c.Name != "" && len(t.sensors) < mostReadings &&
		!slices.ContainsFunc(t.sensors, func(old home.Capability) bool { return old.Name == c.Name }) {
		t.sensors = append(t.sensors, c)
	}
}

func capability(path []string, channel string, whole map[string]any) home.Capability {
	field := scale.Key(path[len(path)-1])
	c := home.Capability{Name: field + channel, Type: home.Number, Diagnostic: path[0] != "ANALOG" && path[0] != "COUNTER"}
	if _, rest, ok := strings.Cut(readings, ","+field+"="); ok {
		name, unit, _ := strings.Cut(rest[:strings.IndexByte(rest, ',')], " ")
		c.Name, c.Unit, c.Diagnostic = name+channel, unit, false
	}
	switch {
	case c.Unit == "°":
		c.Unit += scale.Unit(cmp.Or(scale.Text(whole["TempUnit"]), "C"))
		if path[0] == "ESP32" || path[0] == "ENERGY" { // of a chip, not of the room
			c.Name, c.Diagnostic = "device_"+c.Name, true
		}
	case field == "pressure":
		c.Unit = scale.Unit(cmp.Or(scale.Text(whole["PressureUnit"]), "hPa"))
	}
	return c
}
