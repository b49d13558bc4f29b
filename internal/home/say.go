package home

import (
	"fmt"
	"maps"
	"strings"
)

// Say puts values into words, in the order of the capabilities: "on, brightness 40%".
func (d *Device) Say(values State) string {
	var parts []string
	values = maps.Clone(values)
	for _, c := range d.Capabilities {
		if v, ok := values[c.Name]; ok {
			parts = append(parts, c.Say(v))
			delete(values, c.Name)
		}
	}
	return strings.Join(parts, ", ")
}

// Say puts one value into words.
func (c *Capability) Say(v any) string {
	switch v := v.(type) {
	case bool:
		switch {
		case v:
			return c.Name
		case c.Name == On:
			return "off"
		case opposite(c.Name) != "":
			return opposite(c.Name)
		}
		return c.Name + " false"
	case float64:
		return fmt.Sprintf("%s %.10g%s", c.Name, v, c.Unit)
	}
	return fmt.Sprintf("%s %q", c.Name, v)
}
