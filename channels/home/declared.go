package home

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"example.com/peep/channels/home/internal/bus"
	"example.com/peep/channels/home/internal/discovery"
	"example.com/peep/channels/home/internal/scale"
	"example.com/peep/internal/home"
)

// declared is a device that does not announce itself.
type declared struct {
	Name, Room, Class string
	Aliases           []string
	Kind              string `oneof:"switch,light,fan,cover,valve,lock,thermostat,sensor,button,scene"`

	State, Command, Available string // topics
	Template                  string // takes the value from a state's payload
	On, Off                   string // payloads
	Unit                      string
	More                      []string `pairs:""` // any other keys of Home Assistant's discovery
}

func (d declared) check() error {
	switch {
	case home.Fold(d.Name) == "":
		return errors.New("it has no name: give it one")
	case d.State+d.Command == "" && len(d.More) == 0:
		return errors.New("it has no topic: set its state, its command or both")
	case d.Command != "" && bus.CheckTopic(d.Command) != nil:
		return bus.CheckTopic(d.Command)
	case d.State != "":
		return bus.CheckFilter(d.State)
	}
	return nil
}

// declare puts the device into the terms of a discovery message.
func (d declared) declare(bridge *discovery.Bridge) error {
	platform := cmp.Or(d.Kind, scale.Pick(d.Command == "", "sensor", "switch"))
	keys := map[string]any{}
	set := func(names, value string) {
		for name := range strings.FieldsSeq(names) {
			if value != "" {
				keys[name] = value
			}
		}
	}
	set("state_topic", d.State)
	set("command_topic", d.Command)
	set("availability_topic", d.Available)
	set("value_template", d.Template)
	set("unit_of_measurement", d.Unit)
	set("payload_on payload_open payload_lock payload_press state_open state_locked", d.On)
	set("payload_off payload_close payload_unlock state_closed state_unlocked", d.Off)
	switch {
	case platform == "sensor" && (d.On+d.Off != "" || scale.Sensed(d.Class) == home.Open || d.Class == "motion"):
		platform = "binary_sensor"
	case platform == "thermostat":
		platform = "climate"
		set("temperature_state_topic", d.State)
		set("temperature_command_topic", d.Command)
		set("temperature_unit", strings.TrimPrefix(d.Unit, "°"))
	case platform == "button" && d.Command == "":
		platform = "event"
	case platform == "lock":
		delete(keys, "state_open")
	}
	for _, pair := range d.More {
		key, value, _ := strings.Cut(pair, "=")
		if key = discovery.Expand(key); strings.HasSuffix(key, "modes") || strings.HasSuffix(key, "_list") {
			var list []any
			for item := range strings.SplitSeq(value, ",") {
				list = append(list, strings.TrimSpace(item))
			}
			keys[key] = list
		} else {
			keys[key] = value
		}
	}
	return bridge.Declare(platform, home.Device{
		ID: d.id(), Name: d.Name, Room: d.Room, Aliases: d.Aliases, Class: scale.Key(d.Class), Roomless: true,
	}, keys)
}

func (d declared) id() string {
	return "config:" + strings.ReplaceAll(home.Fold(d.Room+" "+d.Name), " ", "_")
}

func checkDeclared(devices []declared) error {
	seen := map[string]bool{}
	for i, d := range devices {
		err := d.check()
		if err == nil && seen[d.id()] {
			err = errors.New("another in its room has that name: give each its own")
		}
		if err != nil {
			return fmt.Errorf("device %d under home.devices (%.40q): %w", i+1, d.Name, err)
		}
		seen[d.id()] = true
	}
	return nil
}
