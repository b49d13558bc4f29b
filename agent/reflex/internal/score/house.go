package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"example.com/peep/agent"
	"example.com/peep/agent/reflex/internal/intent"
	"example.com/peep/internal/home"
)

// fixtures are the house of one file.
type fixtures struct {
	Floors []struct{ Name string }
	Areas  []struct {
		Name, Floor string
		Here        bool `yaml:"context_area"`
	}
	Entities []entity
}

type entity struct {
	Name, Domain, Area string
	Attributes         struct {
		Class string `yaml:"device_class"`
	}
}

// furniture stands in every room that lacks it. A file lists only the things
// that its sentences name, and a reflex fires only if there is a device to act on.
const furniture = "light fan switch lock valve climate media_player cover/awning cover/blind cover/curtain cover/damper " +
	"cover/door cover/garage cover/gate cover/shade cover/shutter cover/window"

func (f *fixtures) world() intent.World {
	w := intent.World{House: &home.House{}, Level: agent.Household, Lists: f.lists}
	var rooms, floors []home.Place
	for _, area := range f.Areas {
		rooms = append(rooms, home.Place{Name: area.Name, Floor: area.Floor})
		if area.Here {
			w.Room = area.Name
		}
	}
	for i, floor := range f.Floors {
		floors = append(floors, home.Place{Name: floor.Name})
		if !slices.ContainsFunc(rooms, func(room home.Place) bool { return room.Floor == floor.Name }) {
			rooms = append(rooms, home.Place{Name: fmt.Sprint("Xroom ", i), Floor: floor.Name})
		}
	}
	if w.Room == "" {
		w.Room, rooms = "Xhere", append(rooms, home.Place{Name: "Xhere"})
	}
	entities := slices.Clone(f.Entities)
	for _, room := range rooms {
		for piece := range strings.FieldsSeq(furniture) {
			e := entity{Area: room.Name}
			e.Domain, e.Attributes.Class, _ = strings.Cut(piece, "/")
			if !slices.ContainsFunc(f.Entities, func(own entity) bool { own.Name = ""; return own == e }) {
				e.Name = fmt.Sprint("Xthing ", len(entities))
				entities = append(entities, e)
			}
		}
	}
	w.House.SetPlaces(rooms, floors)
	for i, e := range entities {
		if e.Domain != "todo" {
			w.House.Put(e.device(fmt.Sprint(e.Domain, ".", i)))
		}
	}
	return w
}

func (f *fixtures) lists() (names []string) {
	for _, e := range f.Entities {
		if e.Domain == "todo" {
			names = append(names, e.Name)
		}
	}
	return names
}

// device can do all that one of its domain might.
func (e entity) device(id string) home.Device {
	d := home.Device{ID: id, Name: e.Name, Room: e.Area, Kind: home.Kind(e.Domain), Class: e.Attributes.Class}
	on, number := home.Toggle(home.On), func(name, unit string, most float64, settable bool) home.Capability {
		return home.Capability{Name: name, Type: home.Number, Unit: unit, Max: most, Settable: settable}
	}
	switch e.Domain {
	case "light":
		color := home.Capability{Name: home.Color, Type: home.RGB, Settable: true}
		d.Capabilities = []home.Capability{on, home.Percent(home.Brightness), color, number(home.ColorTemp, "K", 10000, true)}
	case "switch", "input_boolean":
		d.Kind, d.Capabilities = home.Switch, []home.Capability{on}
	case "fan":
		d.Capabilities = []home.Capability{on, home.Percent(home.Speed)}
	case "cover", "valve":
		d.Capabilities = []home.Capability{home.Toggle(home.Open), home.Percent(home.Position), home.Press(home.Stop)}
	case "lock":
		d.Capabilities = []home.Capability{home.Toggle(home.Locked)}
	case "climate":
		d.Kind, d.Capabilities = home.Thermostat, []home.Capability{number(home.Target, "", 100, true), number(home.Temperature, "", 0, false), on}
	case "media_player":
		d.Capabilities = []home.Capability{home.Toggle(home.Playing), on, home.Percent(home.Volume), home.Toggle(home.Muted)}
	case "scene", "script":
		d.Capabilities = []home.Capability{home.Press(home.Activate)}
	case "sensor":
		d.Capabilities = []home.Capability{number(cmp.Or(d.Class, home.Reading), "", 0, false)}
	case "binary_sensor":
		name := cmp.Or(d.Class, home.Reading)
		if slices.Contains([]string{"door", "window", "garage_door", "opening"}, name) {
			name = home.Open
		}
		d.Kind, d.Capabilities = home.Sensor, []home.Capability{{Name: name, Type: home.Bool}}
	default:
		d.Capabilities = []home.Capability{{Name: home.Reading, Type: home.Text}}
	}
	return d
}
