// Package home is the model of a house, whatever its devices speak.
//
// Bridges put each [Device] into the one [House] and report its state. Tools,
// reflexes and rules find it there, set it, and follow each [Change]. A *Device
// that the house hands out is a snapshot: nobody may change it, and it stays
// valid for ever.
package home

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"example.com/peep/agent"
)

// Kind is what a device is. A group has the kind of its members. A bridge may
// bring other kinds, such as "person" or "vacuum".
type Kind string

// The kinds, with the capabilities that each usually has. The first is the main one.
const (
	Light      Kind = "light"        // On, Brightness, Color, ColorTemp
	Switch     Kind = "switch"       // On
	Cover      Kind = "cover"        // Open, Position, Tilt, Stop
	Valve      Kind = "valve"        // Open, Position
	Fan        Kind = "fan"          // On, Speed, Mode
	Thermostat Kind = "thermostat"   // Target, Temperature, Mode, On
	Lock       Kind = "lock"         // Locked
	Sensor     Kind = "sensor"       // one named for each thing measured: Temperature, "motion", Open; else Reading
	Button     Kind = "button"       // Action if people press it, Activate if peep does
	Scene      Kind = "scene"        // Activate
	Script     Kind = "script"       // Activate
	Player     Kind = "media_player" // Playing, On, Volume, Muted, Next, Previous
)

// The capabilities that mean the same, in the same unit, on every device.
const (
	On          = "on"         // Bool
	Brightness  = "brightness" // Number, percent
	Color       = "color"      // RGB
	ColorTemp   = "color_temp" // Number, kelvin
	Open        = "open"       // Bool; also of a door's or window's sensor
	Position    = "position"   // Number, percent open
	Tilt        = "tilt"       // Number, percent
	Moving      = "moving"     // Choice: opening, closing, stopped
	Stop        = "stop"       // Trigger
	Speed       = "speed"      // Number, percent
	Locked      = "locked"     // Bool
	Temperature = "temperature"
	Target      = "target_temperature" // Number, in its Unit
	Mode        = "mode"               // Choice
	Playing     = "playing"            // Bool
	Volume      = "volume"             // Number, percent
	Muted       = "muted"              // Bool
	Next        = "next"               // Trigger
	Previous    = "previous"           // Trigger
	Activate    = "activate"           // Trigger
	Action      = "action"             // Event
	Reading     = "value"              // of a sensor that does not say what it measures
)

// Type says which Go type a capability's values have.
type Type string

// The types.
const (
	Bool    Type = "bool"    // bool
	Number  Type = "number"  // float64
	Choice  Type = "choice"  // string, one of Choices
	Text    Type = "text"    // string
	RGB     Type = "color"   // string, "#rrggbb"
	Trigger Type = "trigger" // set to true to make it happen; it has no state
	Event   Type = "event"   // string; each report is a change, and none is kept
)

// Capability is one thing that a device reports or can be told.
type Capability struct {
	Name       string   `json:"name"`
	Type       Type     `json:"type"`
	Unit       string   `json:"unit,omitempty"`
	Min        float64  `json:"min,omitempty"`
	Max        float64  `json:"max,omitempty"` // equal to Min: no known range
	Step       float64  `json:"step,omitempty"`
	Choices    []string `json:"choices,omitempty"`
	Settable   bool     `json:"settable,omitempty"`
	Unreported bool     `json:"unreported,omitempty"` // the device never tells its value
	Diagnostic bool     `json:"diagnostic,omitempty"` // shown only to those who ask for it
}

// Toggle is a Bool that can be set.
func Toggle(name string) Capability { return Capability{Name: name, Type: Bool, Settable: true} }

// Percent is a Number from 0 to 100 that can be set.
func Percent(name string) Capability {
	return Capability{Name: name, Type: Number, Unit: "%", Max: 100, Settable: true}
}

// Press is a Trigger.
func Press(name string) Capability {
	return Capability{Name: name, Type: Trigger, Settable: true, Unreported: true}
}

// State holds values by the name of their capability. One that is not known is absent.
type State map[string]any

// Device is one thing that people would name: each relay of a double switch is one.
type Device struct {
	ID      string   `json:"id"` // survives a rename
	Name    string   `json:"name"`
	Aliases []string `json:"aliases,omitempty"`
	Room    string   `json:"room,omitempty"`
	Floor   string   `json:"floor,omitempty"`
	Kind    Kind     `json:"kind"`
	Class   string   `json:"class,omitempty"` // as Home Assistant names them: garage, blind, door, motion, outlet
	Model   string   `json:"model,omitempty"`
	Source  string   `json:"source"`            // the bridge that drives it
	Also    []string `json:"also,omitempty"`    // other bridges that found it
	Members []string `json:"members,omitempty"` // the ids of what a group or scene sets

	Capabilities []Capability `json:"capabilities"`
	State        State        `json:"state,omitempty"`
	Seen         time.Time    `json:"seen,omitzero"` // of its last report
	Offline      bool         `json:"offline,omitempty"`
	Hidden       bool         `json:"hidden,omitempty"`
	Confirm      bool         `json:"confirm,omitempty"` // every setting needs a yes
	Level        agent.Level  `json:"-"`                 // the least that may see it; default Household
	Tool         string       `json:"-"`                 // another that sets it: whoever is denied that one may not set it at all

	// Hardware is its radio's address, and Part names which of its relays this is, or
	// has those words. Of devices that share them, the one of the highest Rank stands for all.
	Hardware, Part string `json:"-"`
	Rank           int    `json:"-"`
	// Roomless says that its bridge knows no rooms, so one may be read from its name.
	Roomless bool `json:"-"`
	// Send gives the device checked values. Its answer comes by [House.Report].
	Send func(context.Context, State) error `json:"-"`
}

// Capability finds one by name, or returns nil.
func (d *Device) Capability(name string) *Capability {
	if i := slices.IndexFunc(d.Capabilities, func(c Capability) bool { return c.Name == name }); i >= 0 {
		return &d.Capabilities[i]
	}
	return nil
}

// Can reports whether the capability can be set.
func (d *Device) Can(name string) bool {
	c := d.Capability(name)
	return c != nil && c.Settable
}

// Is reports whether it is of a kind. A relay called "Porch light" is a light as well as a switch.
func (d *Device) Is(kind Kind) bool {
	if d.Kind != Switch || kind != Light && kind != Fan {
		return d.Kind == kind
	}
	name := " " + strings.TrimRight(Fold(d.Name), "0123456789 ")
	endings := []string{" light", " lights", " lighting", " lamp", "灯", "燈"}
	if kind == Fan {
		endings = []string{" fan", " fans", "扇"}
	}
	return slices.ContainsFunc(endings, func(end string) bool { return strings.HasSuffix(name, end) })
}

// Group reports whether it only stands for other devices.
func (d *Device) Group() bool { return len(d.Members) > 0 && d.Kind != Scene }

// Only gives a copy with the capabilities that keep picks, and their values.
func (d *Device) Only(keep func(Capability) bool) Device {
	part := *d
	part.Capabilities, part.State = []Capability{}, State{}
	for _, c := range d.Capabilities {
		if !keep(c) {
			continue
		}
		part.Capabilities = append(part.Capabilities, c)
		if v, known := d.State[c.Name]; known {
			part.State[c.Name] = v
		}
	}
	return part
}

// ByRoom compares devices by the names of their rooms. Those with none come last.
func ByRoom(a, b *Device) int { return cmp.Compare(cmp.Or(a.Room, "\xff"), cmp.Or(b.Room, "\xff")) }

// Place is a room, or a floor.
type Place struct {
	Name    string   `json:"name"`
	Aliases []string `json:"aliases,omitempty"`
	Floor   string   `json:"floor,omitempty"` // of a room
}

// Problem is something that a bridge did not understand.
type Problem struct {
	Source string `json:"source"`
	What   string `json:"what"` // a device's name, or a topic
	Why    string `json:"why"`
}
