package zigbee

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"example.com/peep/channels/home/internal/scale"
	"example.com/peep/internal/home"
	"example.com/peep/internal/order"
)

// The bits of an expose's access.
const (
	published = 1 << iota
	settable
	gettable
)

// expose is one thing that a model of device has, as Zigbee2MQTT tells it.
type expose struct {
	Type, Name, Property, Endpoint, Unit, Category string

	Access   int
	On       any      `json:"value_on"`
	Off      any      `json:"value_off"`
	Min      *float64 `json:"value_min"`
	Max      *float64 `json:"value_max"`
	Step     float64  `json:"value_step"`
	Values   []any
	Features []expose
}

// base is the property without its endpoint.
func (e expose) base() string { return strings.TrimSuffix(e.Property, "_"+e.Endpoint) }

func (e expose) span(low, high float64) (_, _ float64) {
	return *cmp.Or(e.Min, &low), *cmp.Or(e.Max, &high)
}

// point ties a capability to a property of the device's JSON.
type point struct {
	home.Capability
	property, base string
	gettable       bool
	read           func(v any, whole map[string]any) any
	write          func(v any) any
}

// part is what becomes one device of the house.
type part struct {
	kind            home.Kind
	class, endpoint string
	points          []point
	capabilities    []home.Capability
}

// model is shared by all devices with the same definition.
type model struct {
	parts  []*part
	faults []string
}

func (p *part) has(name string) bool {
	return slices.ContainsFunc(p.points, func(q point) bool { return q.Name == name })
}

func (p *part) add(e expose, c home.Capability, read, write func(any) any) *point {
	if p.has(c.Name) || c.Name == "" || e.Property == "" {
		return &point{}
	}
	c.Settable, c.Unreported = e.Access&settable != 0 && write != nil, e.Access&published == 0 || c.Type == home.Trigger
	p.points = append(p.points, point{c, e.Property, e.base(), e.Access&gettable != 0, func(v any, _ map[string]any) any { return read(v) }, write})
	return &p.points[len(p.points)-1]
}

func compile(description string, exposes []json.RawMessage) *model {
	m := &model{}
	var loose []expose
	for _, raw := range exposes {
		var e expose
		if err := json.Unmarshal(raw, &e); err != nil {
			m.faults = append(m.faults, fmt.Sprintf("an expose is malformed (%v)", err))
			continue
		}
		switch e = promote(e); e.Type {
		case "light", "switch", "fan", "cover", "lock", "climate":
			if len(e.Features) > 0 && (e.Type == "switch" || e.Type == "lock") && e.Features[0].base() != "state" { // a child lock is no door's
				e.Features[0].Name, e.Features[0].Category = e.Features[0].base(), "config"
				loose = append(loose, e.Features[0])
			} else if p := newPart(e); len(p.points) > 0 && m.find(p.kind, p.endpoint) == nil {
				m.parts = append(m.parts, p)
			}
		case "binary", "numeric", "enum", "text", "composite", "list":
			loose = append(loose, e)
		default:
			m.faults = append(m.faults, fmt.Sprintf("the expose %.40q has the unknown type %.20q", e.Property, e.Type))
		}
	}
	if len(m.parts) == 0 {
		m.parts = []*part{{}}
	}
	for _, e := range loose {
		if p := m.find("", e.Endpoint); p != nil && e.Endpoint != "" {
			p.addPlain(e, e.base())
		} else {
			m.parts[0].addPlain(e, e.Property)
		}
	}
	for _, p := range m.parts {
		p.finish(home.Fold(description))
	}
	return m
}

func (m *model) find(kind home.Kind, endpoint string) *part {
	if i := slices.IndexFunc(m.parts, func(p *part) bool { return p.endpoint == endpoint && (kind == "" || kind == p.kind) }); i >= 0 {
		return m.parts[i]
	}
	return nil
}

// promote wraps the bare state by which some models tell that they are a switch or a cover.
func promote(e expose) expose {
	switch {
	case e.base() != "state" || e.Access&settable == 0:
	case e.Type == "binary":
		return expose{Type: "switch", Endpoint: e.Endpoint, Features: []expose{e}}
	case e.word("open") != nil && e.word("close") != nil:
		return expose{Type: "cover", Endpoint: e.Endpoint, Features: []expose{e}}
	}
	return e
}

// word finds one of an enum's values, in the model's own letter case.
func (e expose) word(text string) any {
	if i := slices.IndexFunc(e.Values, func(v any) bool { return strings.EqualFold(scale.Text(v), text) }); i >= 0 {
		return e.Values[i]
	}
	return nil
}

func listed(words, word string) bool { return strings.Contains(" "+words+" ", " "+word+" ") }

const (
	// measures are what a sensor is for, the most telling first, each with its class if that has another name.
	measures = "open:opening water_leak:moisture smoke gas carbon_monoxide occupancy presence vibration co2:carbon_dioxide pm25 " +
		"soil_moisture:moisture temperature humidity illuminance pressure power energy"
	// diagnostics are for 1.x, which has no categories.
	diagnostics = "battery battery_low battery_state battery_voltage linkquality device_temperature power_outage_count trigger_count " +
		"uptime test last_seen update tamper"
	// controls are the settable values that are more than settings.
	controls = "effect alarm siren warning trigger feed fan_speed fan_mode swing_mode preset system_mode position occupied_cooling_setpoint"
	// meters are asked about, though some versions file them as diagnostic.
	meters  = "power energy current voltage"
	secrets = "pin_code action_code password"
)

// addPlain takes an expose that has no meaning beyond its name.
func (p *part) addPlain(e expose, name string) {
	c := home.Capability{Name: scale.Key(name), Unit: scale.Unit(e.Unit)}
	c.Diagnostic = e.Category != "" && !listed(meters, e.base()) || listed(diagnostics, e.base()) || e.Unit == "mV" || strings.HasPrefix(name, "action_") ||
		e.Access&settable != 0 && !listed(controls, e.base())
	same := func(v any) any { return v }
	switch {
	case listed(secrets, e.base()):
	case name == "contact" || name == "garage_door_contact":
		p.add(e, home.Capability{Name: home.Open, Type: home.Bool}, func(v any) any {
			if closed, ok := v.(bool); ok {
				return !closed
			}
			return scale.Either(v, scale.Text(e.On), scale.Text(e.Off))
		}, nil)
	case name == home.Action:
		p.add(e, home.Capability{Name: name, Type: home.Event, Choices: scale.Texts(e.Values)}, scale.Word, nil)
	case p.kind == home.Cover && e.Type == "enum" && (name == "moving" || name == "motor_state"):
		p.add(e, home.Capability{Name: home.Moving, Type: home.Choice, Choices: []string{"opening", "closing", "stopped"}}, movement, nil)
	case e.Type == "binary":
		c.Type = home.Bool
		p.addBinary(e, c)
	case e.Type == "numeric":
		c.Type, c.Step = home.Number, e.Step
		if e.Min != nil && e.Max != nil {
			c.Min, c.Max = *e.Min, *e.Max
		}
		if name == "illuminance_lux" { // 1.x has the raw value under the plain name
			p.points = slices.DeleteFunc(p.points, func(q point) bool { return q.Name == "illuminance" })
			c.Name = "illuminance"
		}
		p.add(e, c, scale.Number, same)
	case e.Type == "enum" && len(e.Values) == 1 && e.Access&published == 0:
		c.Type = home.Trigger
		p.add(e, c, same, func(any) any { return e.Values[0] })
	case e.Type == "enum":
		c.Type, c.Choices = home.Choice, scale.Texts(e.Values)
		p.add(e, c, scale.Word, func(v any) any { return e.word(scale.Text(v)) })
	case e.Type == "text":
		c.Type = home.Text
		p.add(e, c, scale.Word, same)
	case name == "warning": // a siren; other composites and lists are schedules and settings, for the bridge's own page
		if i := slices.IndexFunc(e.Features, func(f expose) bool { return f.Name == "mode" }); i >= 0 {
			e.Access, c.Type, c.Choices, c.Diagnostic = settable, home.Choice, scale.Texts(e.Features[i].Values), false
			p.add(e, c, scale.Word, func(v any) any { return map[string]any{"mode": v} })
		}
	}
}

func (p *part) addBinary(e expose, c home.Capability) *point {
	on, off := e.On, e.Off
	return p.add(e, c, func(v any) any { return scale.Either(v, scale.Text(on), scale.Text(off)) }, func(v any) any { return scale.Pick(v, on, off) })
}

func movement(v any) any {
	switch strings.ToLower(scale.Text(v)) {
	case "up", "opening":
		return "opening"
	case "down", "closing":
		return "closing"
	case "stop", "stopped":
		return "stopped"
	}
	return nil
}

// finish puts the main capability first, and names the kind of a device that has told none.
func (p *part) finish(description string) {
	if p.kind == "" {
		p.kind = p.guessKind()
	}
	order.By(p.points, func(a, b point) int { return scale.Pick(a.Diagnostic, 1, 0) - scale.Pick(b.Diagnostic, 1, 0) })
	for _, q := range p.points {
		p.capabilities = append(p.capabilities, q.Capability)
	}
	unlocks := func(c home.Capability) bool { return c.Name == "state" && c.Settable && has(c.Choices, "unlock") }
	switch actor := p.kind == home.Switch || p.kind == home.Cover; {
	case actor && listed(description, "garage"):
		p.class = "garage"
	case p.kind == home.Switch && (listed(description, "valve") || listed(description, "irrigation")):
		p.class = "valve"
	case slices.ContainsFunc(p.capabilities, unlocks):
		p.class = "lock"
	case p.kind == home.Switch && (listed(description, "plug") || listed(description, "socket") || listed(description, "outlet")):
		p.class = "outlet"
	case p.kind == home.Cover:
		for _, class := range []string{"curtain", "blind", "shutter", "shade", "awning"} {
			if p.class == "" && strings.Contains(description, class) {
				p.class = class
			}
		}
	}
}

func has(list []string, word string) bool {
	return slices.ContainsFunc(list, func(s string) bool { return strings.EqualFold(s, word) })
}

func (p *part) guessKind() home.Kind {
	lead := func(main func(point) bool) bool {
		i := slices.IndexFunc(p.points, func(q point) bool { return !q.Diagnostic && main(q) })
		if i >= 0 {
			p.points = slices.Concat(p.points[i:i+1], p.points[:i], p.points[i+1:])
		}
		return i >= 0
	}
	if lead(func(q point) bool { return q.Name == "trigger" && q.Settable }) {
		return home.Switch
	}
	for measure := range strings.FieldsSeq(measures) {
		if name, class, _ := strings.Cut(measure, ":"); lead(func(q point) bool { return q.Name == name }) {
			p.class = cmp.Or(class, name)
			return home.Sensor
		}
	}
	switch {
	case lead(func(q point) bool { return q.Type == home.Event }):
		return home.Button
	case lead(func(q point) bool { return !q.Settable }):
		return home.Sensor
	}
	return "other"
}
