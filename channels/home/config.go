package home

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"example.com/peep/channels/home/internal/bus"
	"example.com/peep/channels/home/internal/hass"
	"example.com/peep/internal/home"
)

type config struct {
	Enabled     string   `bare:"" oneof:"on,off,true,false"`
	Zigbee2MQTT []string // base topics
	Birth       bool     // ask devices for their discovery messages, as Home Assistant does when it starts
	Assistant   struct{ URL, Token string }
	Devices     []declared
	Hide        []string // names or ids, in which * is any text
	Confirm     []string
	Rooms       []room
	Wait        time.Duration `range:"100ms,10s"` // for a device's answer
}

type room struct {
	Name, Floor string
	Aliases     []string
}

func (c *config) off() bool { return c.Enabled == "off" || c.Enabled == "false" }

func (c *config) check() error {
	for i, base := range c.Zigbee2MQTT {
		c.Zigbee2MQTT[i] = strings.Trim(base, "/ ")
		if err := bus.CheckTopic(c.Zigbee2MQTT[i]); err != nil {
			return fmt.Errorf("home.zigbee2mqtt: %w: give the base_topic of Zigbee2MQTT", err)
		}
	}
	for i, r := range c.Rooms {
		if home.Fold(r.Name) == "" {
			return fmt.Errorf("room %d under home.rooms has no name: give it one", i+1)
		}
	}
	c.Assistant.Token = strings.TrimSpace(c.Assistant.Token)
	if (c.Assistant.URL == "") != (c.Assistant.Token == "") {
		return errors.New("home.assistant needs both a url and a token: make a long-lived access token in your profile there")
	}
	if _, err := hass.Address(c.Assistant.URL); err != nil && c.Assistant.URL != "" {
		return err
	}
	return checkDeclared(c.Devices)
}

// picker matches devices by id, name or alias.
func picker(patterns []string) func(*home.Device) bool {
	if len(patterns) == 0 {
		return nil
	}
	return func(d *home.Device) bool {
		names := append([]string{d.ID, d.Name}, d.Aliases...)
		return slices.ContainsFunc(patterns, func(pattern string) bool {
			return slices.ContainsFunc(names, func(name string) bool { return matches(pattern, name) })
		})
	}
}

// matches is not path.Match, to which a name's slashes and brackets would mean something.
func matches(pattern, name string) bool {
	parts, rest := strings.Split(pattern, "*"), home.Fold(name)
	if len(parts) == 1 {
		return rest == home.Fold(pattern)
	}
	first, middle, last := parts[0], parts[1:len(parts)-1], parts[len(parts)-1]
	rest, found := strings.CutPrefix(rest, home.Fold(first))
	for _, part := range middle {
		if found {
			_, rest, found = strings.Cut(rest, home.Fold(part))
		}
	}
	return found && strings.HasSuffix(rest, home.Fold(last))
}
