package hass

import (
	"cmp"
	"slices"
	"strings"

	"example.com/peep/channels/home/internal/scale"
	"example.com/peep/internal/home"
)

// What the server exposes when nobody has said otherwise. It notes that choice only once its own assistant has been used.
const (
	usualDomains = "climate cover fan humidifier light media_player scene switch vacuum water_heater"
	usualClasses = "binary_sensor.door binary_sensor.garage_door binary_sensor.lock binary_sensor.motion binary_sensor.opening " +
		"binary_sensor.presence binary_sensor.window sensor.aqi sensor.carbon_monoxide sensor.carbon_dioxide sensor.humidity sensor.pm10 " +
		"sensor.pm25 sensor.temperature sensor.volatile_organic_compounds"
)

// record is an entry of any of the server's registries.
type record struct {
	ID, Name, Platform  string
	Manufacturer, Model string
	Aliases             []any

	Entity   string `json:"entity_id"`
	Unique   string `json:"unique_id"`
	Device   string `json:"device_id"`
	Area     string `json:"area_id"`
	Floor    string `json:"floor_id"`
	Category string `json:"entity_category"`
	Hidden   string `json:"hidden_by"`
	Disabled string `json:"disabled_by"`
	Class    string `json:"device_class"`
	Original string `json:"original_device_class"`

	Identifiers, Connections []any
	Options                  struct {
		Conversation struct {
			Exposed *bool `json:"should_expose"`
		}
	}
}

// survey finds the exposed entities, and gives the house its rooms and floors.
func (s *Server) survey(c *client) (_ map[string]*entity, err error) {
	ask := func(command object, result any) {
		if err == nil {
			_, err = c.send(c.alive, command, result, nil)
		}
	}
	var entries, devices, areas, floors []record
	var chosen struct {
		Entities map[string]struct{ Conversation bool } `json:"exposed_entities"`
		New      bool                                   `json:"expose_new"`
		Units    struct{ Temperature string }           `json:"unit_system"`
	}
	ask(object{"type": "get_config"}, &chosen)
	s.degrees.Store(scale.Unit(chosen.Units.Temperature))
	ask(object{"type": "homeassistant/expose_entity/list"}, &chosen)
	ask(object{"type": "homeassistant/expose_new_entities/get", "assistant": "conversation"}, &chosen)
	ask(object{"type": "config/entity_registry/list"}, &entries)
	ask(object{"type": "config/device_registry/list"}, &devices)
	ask(object{"type": "config/area_registry/list"}, &areas)
	ask(object{"type": "config/floor_registry/list"}, &floors)

	ids := []string{}
	for id, to := range chosen.Entities {
		if to.Conversation {
			ids = append(ids, id)
		}
	}
	for _, r := range entries {
		if chosen.New && r.Options.Conversation.Exposed == nil && r.Category+r.Hidden+r.Disabled == "" {
			ids = append(ids, r.Entity)
		}
	}
	var whole map[string]record // only these have aliases and classes
	ask(object{"type": "config/entity_registry/get_entries", "entity_ids": ids}, &whole)
	if err != nil {
		return nil, err
	}

	rooms, boxes, exposed := s.places(areas, floors), map[string]record{}, map[string]*entity{}
	for _, d := range devices {
		boxes[d.ID] = d
	}
	for _, id := range ids {
		r := whole[id]
		box := boxes[r.Device]
		if box.Manufacturer == "peep" || !chosen.Entities[id].Conversation && !usual(id, cmp.Or(r.Class, r.Original)) {
			continue
		}
		var identifiers []string
		for _, pair := range slices.Concat(box.Identifiers, box.Connections) {
			identifiers = append(identifiers, scale.Texts(pair)...)
		}
		exposed[id] = &entity{about: home.Device{
			ID: "ha:" + cmp.Or(r.ID, id), Aliases: scale.Texts(r.Aliases), Room: rooms[cmp.Or(r.Area, box.Area)], Source: Source, Rank: home.Served,
			Model: box.Manufacturer + " " + box.Model, Part: r.Unique,
			Hardware: cmp.Or(scale.Hardware(identifiers), scale.Pick(r.Platform == "mqtt", r.Unique, "")),
		}}
	}
	return exposed, nil
}

func usual(id, class string) bool {
	domain, _, _ := strings.Cut(id, ".")
	return slices.Contains(strings.Fields(usualDomains), domain) || slices.Contains(strings.Fields(usualClasses), domain+"."+class)
}

// places gives the names of the rooms, by their ids.
func (s *Server) places(areas, floors []record) map[string]string {
	var rooms, storeys []home.Place
	roomNames, floorNames := map[string]string{}, map[string]string{}
	for _, f := range floors {
		floorNames[f.Floor], storeys = f.Name, append(storeys, home.Place{Name: f.Name, Aliases: scale.Texts(f.Aliases)})
	}
	for _, a := range areas {
		roomNames[a.Area], rooms = a.Name, append(rooms, home.Place{Name: a.Name, Aliases: scale.Texts(a.Aliases), Floor: floorNames[a.Floor]})
	}
	s.House.SetPlaces(rooms, storeys)
	return roomNames
}
