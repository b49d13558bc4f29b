package zigbee

import (
	"slices"

	"example.com/peep/channels/home/internal/scale"
	"example.com/peep/internal/home"
)

// newPart reads the features of a light, switch, fan, cover, lock or thermostat.
func newPart(e expose) *part {
	p := &part{kind: home.Kind(e.Type), endpoint: e.Endpoint}
	if e.Type == "climate" {
		p.kind = home.Thermostat
	}
	for _, f := range e.Features {
		if !p.addFeature(f) {
			p.addPlain(f, f.base())
		}
	}
	if i := slices.IndexFunc(p.points, func(q point) bool { return q.Name == home.Target }); i > 0 {
		p.points[0], p.points[i] = p.points[i], p.points[0]
	}
	return p
}

func (p *part) addFeature(f expose) (known bool) {
	switch key := string(p.kind) + " " + f.Name; key {
	case "light state", "switch state", "fan state":
		p.addBinary(f, home.Toggle(home.On))
	case "light brightness":
		_, high := f.span(0, 254)
		p.addPercent(f, home.Brightness, scale.Span{High: high})
	case "light color_temp":
		var m scale.Mireds
		m.Low, m.High = f.span(153, 500)
		p.add(f, m.Capability(), m.Read, m.Write)
	case "light color_xy", "light color_hs":
		f.Access = published | settable // which 1.x leaves out
		mode := "color_mode" + f.Property[len(f.base()):]
		hex := func(v any) any { return map[string]any{"hex": v} }
		p.add(f, home.Capability{Name: home.Color, Type: home.RGB}, nil, hex).read = func(v any, whole map[string]any) any { return scale.Color(v, whole[mode]) }
	case "cover state":
		p.addMotor(f)
	case "cover position", "cover tilt":
		p.addPercent(f, f.Name, scale.Span{High: 100})
	case "lock state":
		bolt, on, off := "lock_"+f.Property, scale.Text(f.On), scale.Text(f.Off)
		p.addBinary(f, home.Toggle(home.Locked)).read = func(v any, whole map[string]any) any {
			if state, ok := whole[bolt].(string); ok { // a jammed bolt is not locked, whatever it was told
				return state == "locked"
			}
			return scale.Either(v, on, off)
		}
	case "fan speed":
		low, high := f.span(1, 254)
		p.addPercent(f, home.Speed, scale.Span{Low: max(low-1, 0), High: high})
	case "fan mode":
		p.addSpeeds(f)
		p.addMode(f)
	case "thermostat occupied_heating_setpoint", "thermostat current_heating_setpoint", "thermostat occupied_cooling_setpoint":
		if p.has(home.Target) {
			return false
		}
		c := home.Capability{Name: home.Target, Type: home.Number, Unit: scale.Unit(f.Unit), Step: f.Step}
		c.Min, c.Max = f.span(5, 35)
		p.add(f, c, scale.Number, scale.Number)
	case "thermostat local_temperature":
		p.add(f, home.Capability{Name: home.Temperature, Type: home.Number, Unit: scale.Unit(f.Unit)}, scale.Number, nil)
	case "thermostat system_mode":
		if on := scale.OnMode(scale.Texts(f.Values)); on != "" {
			p.add(f, home.Toggle(home.On), scale.Running, func(v any) any { return scale.Pick(v, on, "off") })
		}
		p.addMode(f)
	default:
		return false
	}
	return true
}

func (p *part) addPercent(f expose, name string, s scale.Span) {
	p.add(f, s.Percent(name), s.Read, s.Write)
}

func (p *part) addMode(f expose) {
	p.add(f, home.Capability{Name: home.Mode, Type: home.Choice, Choices: scale.Texts(f.Values)}, scale.Word, scale.Word)
}

// addSpeeds lays a fan's named speeds along the percent.
func (p *part) addSpeeds(f expose) {
	speeds := slices.DeleteFunc(scale.Texts(f.Values), func(mode string) bool { return !listed("low medium high 1 2 3 4 5 6 7 8 9", mode) })
	if s := (scale.Span{High: float64(len(speeds))}); len(speeds) > 1 {
		speeds = slices.Insert(speeds, 0, "off")
		p.add(f, s.Percent(home.Speed), func(v any) any {
			if i := slices.Index(speeds, scale.Text(v)); i >= 0 {
				return s.Read(float64(i))
			}
			return nil
		}, func(v any) any { return speeds[int(s.Write(v).(float64))] })
	}
}

func (p *part) addMotor(f expose) {
	position := "position" + f.Property[len(f.base()):]
	open, shut, stop := f.word("open"), f.word("close"), f.word("stop")
	f.Access |= published
	if open == nil { // early 1.x
		open, shut, stop = "OPEN", "CLOSE", "STOP"
	}
	p.add(f, home.Toggle(home.Open), nil, func(v any) any { return scale.Pick(v, open, shut) }).read = func(v any, whole map[string]any) any {
		state := scale.Either(v, "open", "close")
		if at, ok := scale.Float(whole[position]); ok && state == nil {
			return at > 0
		}
		return state
	}
	if stop != nil {
		p.add(f, home.Press(home.Stop), scale.Word, func(any) any { return stop })
	}
}
