// Package housetest furnishes the house that the reflexes' tests talk to.
package housetest

import (
	"context"
	"strings"

	"example.com/peep/internal/home"
)

// Room is where peep stands.
const Room = "Kitchen"

// Each line is a name, a room, a kind and a class.
const devices = `Ceiling light;Kitchen;light
Worktop;Kitchen;light
Extractor;Kitchen;fan
Coffee maker;Kitchen;switch
Roller;Kitchen;cover;blind
Kitchen sensor;Kitchen;sensor;temperature
Kitchen motion;Kitchen;sensor;motion
Desk lamp;Office;light
Floor lamp;Office;light
Office;Office;thermostat
Office air conditioner;Office;switch
Lights;Hall;light
Hall thermostat;Hall;thermostat
Front door;Hall;lock
Front door;Hall;sensor;door
Back door;Garden;lock
Porch light;Garden;switch
Reading lamp;Bedroom;light
Ceiling light;Bedroom;light
Ceiling fan;Bedroom;fan
Left curtain;Bedroom;cover;curtain
Right curtain;Bedroom;cover;curtain
Bedroom window;Bedroom;sensor;door
Reading lamp;Living room;light
Lamp 2;Living room;light
Lamp by the radio;Living room;light
TV;Living room;media_player
Garage door;Garage;cover;garage
Water heater;Garage;switch
Freezer;Garage;sensor;temperature
Main valve;Garage;valve
Movie night;;scene
Good morning;;script
Jane;;person
檯燈;書房;light
吊燈;書房;light
客厅空调;客厅;switch
落地灯;客厅;light
客厅窗帘;客厅;cover;curtain`

// Furnish fills a house. The ids are "room/name/kind", and each device obeys at once.
func Furnish(h *home.House) {
	h.SetPlaces([]home.Place{
		{Name: "Bedroom", Floor: "Upstairs"}, {Name: "Office", Floor: "Upstairs", Aliases: []string{"study"}},
		{Name: "Kitchen", Floor: "Ground floor", Aliases: []string{"厨房"}},
	}, nil)
	for line := range strings.Lines(devices) {
		f := strings.Split(strings.TrimSpace(line)+";", ";")
		h.Put(Device(h, f[0], f[1], home.Kind(f[2]), f[3]))
	}
}

// Device has what is usual for its kind.
func Device(h *home.House, name, room string, kind home.Kind, class string) home.Device {
	d := home.Device{ID: room + "/" + name + "/" + string(kind), Name: name, Room: room, Kind: kind, Class: class, State: home.State{}}
	d.Send = func(_ context.Context, s home.State) error {
		h.Report(d.ID, s, home.Live)
		return nil
	}
	has := func(c home.Capability, value any) {
		d.Capabilities = append(d.Capabilities, c)
		if value != nil {
			d.State[c.Name] = value
		}
	}
	degrees := home.Capability{Name: home.Temperature, Type: home.Number, Unit: "°C"}
	switch kind {
	case home.Light:
		has(home.Toggle(home.On), false)
		if name != "Floor lamp" {
			has(home.Percent(home.Brightness), 50.0)
			has(home.Capability{Name: home.Color, Type: home.RGB, Settable: true}, nil)
			has(home.Capability{Name: home.ColorTemp, Type: home.Number, Unit: "K", Min: 2200, Max: 6500, Settable: true}, 3000.0)
		}
	case home.Switch:
		has(home.Toggle(home.On), false)
	case home.Fan:
		has(home.Toggle(home.On), false)
		has(home.Percent(home.Speed), 50.0)
	case home.Cover, home.Valve:
		has(home.Toggle(home.Open), false)
		has(home.Percent(home.Position), 0.0)
		has(home.Press(home.Stop), nil)
	case home.Thermostat:
		has(home.Capability{Name: home.Target, Type: home.Number, Unit: "°C", Min: 5, Max: 30, Step: 0.5, Settable: true}, 20.0)
		has(degrees, 19.5)
	case home.Lock:
		has(home.Toggle(home.Locked), true)
	case home.Player:
		has(home.Toggle(home.Playing), true)
		has(home.Toggle(home.On), true)
		has(home.Percent(home.Volume), 30.0)
	case home.Scene, home.Script:
		has(home.Press(home.Activate), nil)
	case home.Sensor:
		if class == home.Temperature {
			has(degrees, 22.25)
		} else {
			has(home.Capability{Name: strings.Replace(class, "door", home.Open, 1), Type: home.Bool}, true)
		}
	default:
		has(home.Capability{Name: home.Reading, Type: home.Text}, "home")
	}
	return d
}
