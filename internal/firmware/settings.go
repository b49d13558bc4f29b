package firmware

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"example.com/peep/agent"
	"example.com/peep/internal/config"
	"example.com/peep/internal/textfile"
	"example.com/peep/internal/zone"
)

// settings are the keys of peep.yaml that belong to no plugin.
type settings struct {
	Name     string
	Room     string
	Timezone string
	Language string
	Location []float64 `range:"-180,180"`
	Units    string    `oneof:"metric,imperial"`
}

// reserved sections are accepted, and listed as off, in a build that has no
// plugin for them.
var reserved = []string{"board", "broker", "web"}

// ConfigPath is the config file: the one that was named, or the home folder's.
func (o Options) ConfigPath() string { return cmp.Or(o.Config, filepath.Join(o.Home, "peep.yaml")) }

// CheckConfig reads the config, and reports the first thing wrong with it.
func (o Options) CheckConfig() error {
	o.Plugins = append(slices.Clip(o.Plugins), newKeeper(nil))
	_, _, err := o.configure()
	return err
}

// configure hands each plugin its section, and names those that nobody took.
func (o Options) configure() (device agent.Device, unused []string, err error) {
	var s settings
	sections, err := config.Sections(&s, o.Plugins)
	if err != nil {
		return device, nil, err
	}
	spare := make([]any, len(reserved))
	for i, name := range reserved {
		if sections[name] == nil {
			sections[name] = &spare[i]
		}
	}
	err = config.Load(o.ConfigPath(), &s, sections)
	if errors.Is(err, fs.ErrNotExist) && o.Config != "" {
		return device, nil, fmt.Errorf("%w: check --config, or run `peep init` with it", err)
	} else if errors.Is(err, fs.ErrNotExist) {
		err = textfile.Misnamed(o.ConfigPath(), "peep.yml", "peep.yaml.txt")
	}
	if err != nil {
		return device, nil, err
	}
	for i, name := range reserved {
		if spare[i] != nil {
			unused = append(unused, name)
		}
	}
	if device, err = s.device(); err != nil {
		return device, nil, fmt.Errorf("%s: %w", o.ConfigPath(), err)
	}
	device.Home, device.Version = o.Home, o.Version
	return device, unused, nil
}

func (s settings) device() (agent.Device, error) {
	host, _ := os.Hostname() // without one, the last default below holds
	host, _, _ = strings.Cut(host, ".")
	d := agent.Device{
		Name:     cmp.Or(s.Name, host, "peep"),
		Room:     s.Room,
		Language: cmp.Or(strings.ToLower(s.Language), "en"),
		Units:    cmp.Or(s.Units, "metric"),
		Location: s.Location,
	}
	if len(d.Name) > 64 || strings.ContainsAny(d.Name, "/+#") || strings.ContainsFunc(d.Name, unicode.IsControl) {
		return d, fmt.Errorf("name %.70q cannot be part of a topic: use at most 64 bytes, without / + or #", d.Name)
	}
	if n := len(s.Location); n != 0 && (n != 2 || s.Location[0] < -90 || s.Location[0] > 90) {
		return d, errors.New("location must be a latitude and a longitude, such as [48.86, 2.35]")
	}
	var err error
	if d.Zone, err = zone.Load(cmp.Or(s.Timezone, "Local")); err != nil {
		return d, fmt.Errorf("timezone %.60q is unknown: give a name such as Europe/Paris", s.Timezone)
	}
	return d, nil
}
