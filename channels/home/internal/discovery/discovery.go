// Package discovery is the bridge to devices that announce themselves as Home
// Assistant's MQTT discovery has it, and to those that a user declares in the same terms.
package discovery

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"example.com/peep/channels/home/internal/bus"
	"example.com/peep/channels/home/internal/jinja"
	"example.com/peep/channels/home/internal/scale"
	"example.com/peep/internal/home"
)

const (
	mostComponents = 512
	mostTemplates  = 1024 // that are kept for other devices of the same make
)

// Bridge is the state that entities share.
type Bridge struct {
	bus       *bus.Bus
	templates map[string]*jinja.Template
	remotes   map[string][]string // the presses of each, by its id
}

// Attach follows the configs under a prefix.
func Attach(b *bus.Bus, prefix string) *Bridge {
	br := &Bridge{bus: b, templates: map[string]*jinja.Template{}, remotes: map[string][]string{}}
	b.Configs("discovery", []string{prefix + "/+/+/config", prefix + "/+/+/+/config"}, func(setup *bus.Config, payload []byte) {
		path := strings.TrimSuffix(setup.Topic[len(prefix)+1:], "/config")
		setup.Complain(br.read(setup, path, payload))
	})
	return br
}

func (br *Bridge) read(setup *bus.Config, path string, payload []byte) error {
	var object map[string]any
	if json.Unmarshal(payload, &object) != nil || object == nil {
		return errors.New("it is no JSON object")
	}
	root := expand(object)
	platform, _, _ := strings.Cut(path, "/")
	switch {
	case root.has("migrate_discovery") || expand(root["origin"]).text("name", "") == "peep": // its own controls, or another peep's
		return nil
	case platform != "device":
		return br.add(setup, platform, "mqtt:"+root.text("unique_id", path), root)
	}
	components, _ := root["components"].(map[string]any)
	if len(components) == 0 || len(components) > mostComponents {
		return fmt.Errorf("it must have 1 to %d components", mostComponents)
	}
	delete(root, "components")
	for _, key := range slices.Sorted(maps.Keys(components)) {
		own, c := expand(components[key]), maps.Clone(root)
		maps.Copy(c, own)
		if len(own) > 1 { // a platform alone is a removal
			setup.Complain(br.add(setup, c.text("platform", ""), "mqtt:"+c.text("unique_id", path+"/"+key), c))
		}
	}
	return nil
}

// Declare adds a device of the user's own, given by the keys of a discovery message.
func (br *Bridge) Declare(platform string, d home.Device, keys map[string]any) error {
	setup := br.bus.Fixed("config")
	e := &entity{Bridge: br, setup: setup, config: expand(keys), device: d}
	setup.Complain(e.build(platform))
	if setup.Faults() != "" {
		return errors.New(setup.Faults())
	}
	return nil
}

func (br *Bridge) add(setup *bus.Config, platform, id string, c config) error {
	about, class := expand(c["device"]), scale.Key(c.text("device_class", ""))
	identifiers := scale.Texts(about["identifiers"])
	connections, _ := about["connections"].([]any)
	for _, connection := range connections {
		identifiers = append(identifiers, scale.Texts(connection)...)
	}
	d := home.Device{
		ID: id, Class: class, Room: about.text("suggested_area", ""), Roomless: true, Rank: home.Discovered,
		Model: about.text("manufacturer", "") + " " + about.text("model", ""), Part: c.text("unique_id", ""),
		Hidden: c.has("entity_category") || scale.Either(c["enabled_by_default"], "true", "false") == false,
	}
	d.Hardware = cmp.Or(scale.Hardware(identifiers), d.Part)

	// An entity's name follows its device's. One that gives none is named for its class, unless it is the device itself.
	box, own := about.text("name", ""), c.text("name", "")
	if _, given := c["name"]; !given {
		own = strings.ReplaceAll(class, "_", " ")
	}
	d.Name = cmp.Or(own, box, id[len("mqtt:"):])
	if own != "" && !strings.HasPrefix(home.Fold(own), home.Fold(box)) {
		d.Name = box + " " + own
		if platform != "sensor" && platform != "binary_sensor" && c.has("name") {
			d.Aliases = []string{own}
		}
	}
	if platform == "device_automation" {
		d.ID, d.Name, d.Part = "mqtt:"+strings.Join(identifiers, " ")+"/action", cmp.Or(box, d.Name), ""
	}
	err := (&entity{Bridge: br, setup: setup, config: c, device: d}).build(platform)
	if d.Hidden && errors.Is(err, errUnsupported) { // such as the update of a firmware
		return nil
	}
	return err
}
