package intent

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"example.com/peep/agent"
	"example.com/peep/internal/home"
)

// resolve finds the devices that an intent is about, and reports whether it can be acted on.
func (s *sentence) resolve(in *Intent) bool {
	for slot, places := range map[string]map[string]string{"room": s.index.rooms, "floor": s.index.floors} {
		if name := in.Slots[slot]; name != "" { // a user's {room=den} may be spelt otherwise
			in.Slots[slot] = cmp.Or(places[s.Key(s.Words(name))], name)
		}
	}
	here := cmp.Or(s.index.rooms[s.Key(s.Words(s.Room))], s.Room)
	ownSpeaker := in.named == nil && (in.Name == home.Volume || in.Slots["measure"] == home.Volume)
	switch {
	case in.Name == "later":
		then := s.Understand(in.Slots["command"], s.World)
		return in.Length > 0 && then != nil && then.Capability() != "" && !then.Tie
	case in.Name == "music":
		return s.Music != nil && s.Music(in.Slots["value"], in.Slots["item"])
	case in.Name == "player" && in.named == nil && !in.placed() && s.Music != nil && s.Music(in.Slots["value"], ""):
		return false // the same words are a sentence of "music"
	case ownSpeaker && !in.placed():
		return true
	case in.Capability() == "" && !in.asks():
		return true
	}
	var found []*entry
	if in.named != nil {
		found = in.byName(here)
	} else {
		found = in.byKind(s.index.entries, here, s.Level)
	}
	if in.Slots["both"] != "" && len(found) != 2 {
		return false
	}
	for _, e := range found {
		in.Devices = append(in.Devices, cmp.Or(s.House.Device(e.ID), e.Device))
	}
	return in.Devices != nil && in.convert() || ownSpeaker && in.Slots["room"] == here && here != ""
}

func (in *Intent) asks() bool   { return in.Name == "state" || in.Name == "reading" }
func (in *Intent) placed() bool { return in.Slots["room"] != "" || in.Slots["floor"] != "" }

// Everywhere reports whether the intent is about the whole house.
func (in *Intent) Everywhere() bool {
	if in.placed() || in.named != nil {
		return false
	}
	if scope := in.Slots["scope"]; scope != "" {
		return scope == "all"
	}
	survey := slices.Contains([]string{"any", "all", "which", "count"}, in.Slots["ask"])
	return in.Slots["both"] == "" && (survey || in.Slots["all"] != "")
}

func (in *Intent) inPlace() func(*entry) bool {
	room, floor := in.Slots["room"], in.Slots["floor"]
	return func(e *entry) bool { return (room == "" || room == e.Room) && (floor == "" || floor == e.Floor) }
}

// able reports whether a device can do, or tell, what is asked.
func (in *Intent) able(e *entry) bool {
	if in.asks() {
		return in.Asked(e.Device) != nil
	}
	return e.Can(in.Capability()) || in.Name == "on" && e.Can(home.Activate)
}

// byName gives one device, or with Tie several that the name does not tell apart.
func (in *Intent) byName(here string) []*entry {
	found, local := in.named, func(e *entry) bool { return e.Room == here }
	switch {
	case in.placed() && slices.ContainsFunc(found, in.inPlace()):
		found = only(found, in.inPlace())
	case in.placed(): // the speaker knows where a device is that the house has not placed
		found = only(found, func(e *entry) bool { return !in.partly && e.Room == "" && e.Floor == "" })
	case in.Slots["scope"] == "here" && here != "":
		found = only(found, func(e *entry) bool { return local(e) || !in.partly && e.Room == "" })
	case here != "": // by kind first: the lock and the contact of a door may share a name
		found = prefer(found, func(e *entry) bool { return local(e) && (in.able(e) || !in.asks()) })
	}
	found = only(found, in.able)
	if len(found) == 1 && in.partly && !in.placed() && !in.asks() && !local(found[0]) && found[0].Room != "" && here != "" {
		return nil // "the heater" need not be the water heater in the cellar
	}
	in.Tie = len(found) > 1
	return found
}

// byKind gives the devices of a kind in the place that was said, or else in this room.
func (in *Intent) byKind(all []*entry, here string, level agent.Level) []*entry {
	kind, class, called := in.Slots["kind"], in.Slots["class"], in.Slots["called"]
	if kind == "" && in.Slots["measure"] == "" {
		return nil
	}
	inPlace, kinds := in.inPlace(), strings.Split(kind, ",")
	found := only(all, func(e *entry) bool {
		contact := in.asks() && kind == string(home.Cover) && e.Kind == home.Sensor && e.class == class
		return (kind == "" || slices.Contains(kinds, e.kind) || contact) && inPlace(e) && !e.Group() && cmp.Or(e.Level, agent.Household) <= level &&
			(called == "" || strings.Contains(home.Fold(e.Name), called))
	})
	scope, everywhere := in.Slots["scope"], in.Everywhere()
	// A house has few of these, and people name them from any room.
	few := scope != "here" && (slices.Contains([]string{"garage", "gate", "door"}, class) || in.Slots["measure"] == home.Temperature ||
		slices.Contains([]home.Kind{home.Lock, home.Valve, home.Thermostat}, home.Kind(kind)))
	ofClass := func(found []*entry) []*entry { return only(withClass(found, class), in.able) }
	local := ofClass(only(found, func(e *entry) bool { return e.Room == here }))
	found = ofClass(found)
	switch {
	case in.placed() || everywhere:
	case few && in.Slots["one"] == "" && kind != string(home.Thermostat) && in.Name != "reading": // "lock the doors"
	case here != "" && (local != nil || !few):
		found = local
	case in.Name == "reading": // the freezer has a temperature too
		found = only(found, func(e *entry) bool { return e.Kind == home.Thermostat || here == "" && len(found) == 1 })
	default:
		in.Tie = slices.ContainsFunc(found, func(e *entry) bool { return e.Room != found[0].Room || e.Room == "" && len(found) > 1 })
	}
	if in.Name == "reading" && in.Slots["measure"] == home.Temperature {
		found = prefer(found, func(e *entry) bool { return e.Kind == home.Thermostat })
	}
	in.Tie = in.Tie || len(found) > 1 && in.Slots["one"] != "" && !everywhere
	return found
}

// withClass lets "the blinds" be shades, or covers of no known class, where there are no blinds.
func withClass(found []*entry, class string) []*entry {
	exact := only(found, func(e *entry) bool { return class == "" || e.class == class })
	shading := []string{"blind", "shade", "shutter"}
	if exact != nil || !slices.Contains(shading, class) && class != "curtain" {
		return exact
	}
	return only(found, func(e *entry) bool { return e.class == "" || class != "curtain" && slices.Contains(shading, e.class) })
}

// convert puts degrees that were said in one scale into that of the thermostats.
func (in *Intent) convert() bool {
	said := strings.ToUpper(in.Slots["unit"])
	if in.Name != "target" || said == "" {
		return true
	}
	scale := func(d *home.Device) string {
		return cmp.Or(strings.TrimPrefix(d.Capability(home.Target).Unit, "°"), said)
	}
	own, n, zero := scale(in.Devices[0]), in.Number("value"), 32.0
	if in.Slots["change"] != "" {
		zero = 0
	}
	if own != said {
		if own == "C" {
			n = (n - zero) / 1.8
		} else {
			n = n*1.8 + zero
		}
		in.Slots["value"], in.Slots["unit"] = strconv.FormatFloat(n, 'f', 1, 64), strings.ToLower(own)
	}
	return !slices.ContainsFunc(in.Devices, func(d *home.Device) bool { return scale(d) != own })
}

// Asked is the capability of a device that a question is about, or nil.
func (in *Intent) Asked(d *home.Device) *home.Capability {
	names, want := in.Slots["measure"], home.Bool
	switch state := in.Slots["state"]; {
	case names == "" && state == "":
		for i, c := range d.Capabilities { // the main one
			if c.Type != home.Trigger && c.Type != home.Event && !c.Unreported {
				return &d.Capabilities[i]
			}
		}
	case state == "":
		want = home.Number
	case state == "home" || state == "away":
		want = home.Text
	case state == "open" || state == "closed":
		names = home.Open
	case state == "locked" || state == "unlocked":
		names = home.Locked
	case names == "" && d.Kind == home.Sensor && len(d.Capabilities) > 0:
		names = d.Capabilities[0].Name
	case names == "":
		names = home.On
	}
	if in.named != nil && want != home.Number || want == home.Text {
		names += "," + home.Reading // it does not say what it measures, but the speaker does
	}
	for name := range strings.SplitSeq(names, ",") {
		if c := d.Capability(name); c != nil && c.Type == want && !c.Unreported && (in.named != nil || !c.Diagnostic) {
			return c
		}
	}
	return nil
}
