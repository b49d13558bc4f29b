package home

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// Wish holds values as people and models write them, by capability. The key "" holds a bare word, such as "off".
type Wish map[string]string

// ErrUnable is a wish for a capability that a device lacks.
var ErrUnable = errors.New("cannot set")

// ParseWish reads "off", or "brightness=40, color=red".
func ParseWish(text string) (Wish, error) {
	wish, last := Wish{}, ""
	for part := range strings.SplitSeq(strings.Trim(text, "{} "), ",") {
		name, value, named := strings.Cut(part, "=")
		if !named {
			name, value, named = strings.Cut(part, ":")
		}
		if name = strings.ReplaceAll(Fold(name), " ", "_"); !named {
			name, value = "", part
		}
		name = cmp.Or(synonym(name), name)
		value = strings.Trim(value, ` "'`)
		switch _, twice := wish[name]; {
		case !named && last == Color && Fold(value) != "" && Fold(value)[0] <= '9': // color=255,0,0
			wish[Color] += "," + value
			continue
		case twice || value == "":
			return nil, fmt.Errorf("%.60q is no setting: write a word such as off, or pairs such as brightness=40, color=red", text)
		}
		wish[name], last = value, name
	}
	return wish, nil
}

func synonym(name string) string {
	switch name {
	case "colour":
		return Color
	case "colour_temp", "color_temperature", "colour_temperature", "kelvin":
		return ColorTemp
	}
	return ""
}

// Check holds a wish to the device's capabilities, and gives the values to [House.Set].
//
// A number may be "up", "down", "up 5", "min" or "max". A bare word is on, off, toggle, open, close, lock,
// unlock, play, pause, mute, unmute, a trigger's name, or a value for the device's main capability.
func (d *Device) Check(wish Wish) (State, error) {
	want := State{}
	for _, name := range slices.Sorted(maps.Keys(wish)) {
		text := wish[name]
		if name == "" || name == "state" && !d.Can(name) {
			name, text = d.meaning(text)
		}
		if name == Temperature && !d.Can(name) && d.Can(Target) {
			name = Target
		}
		if name == Color && d.Can(ColorTemp) && whites(Fold(text)) > 0 && (!d.Can(Color) || Fold(text) != "white") {
			name = ColorTemp
		}
		if !d.Can(name) {
			return nil, fmt.Errorf("%w %.40s: %s", ErrUnable, cmp.Or(name, strconv.Quote(text)), d.settable())
		}
		v, err := d.Capability(name).Parse(text, d.State[name])
		if err != nil {
			return nil, err
		}
		want[name] = v
	}
	if d.Can(On) && (want[On] == false || want[Brightness] == 0.0 || want[Speed] == 0.0) {
		return State{On: false}, nil // sent with a level, "off" would light it again
	}
	if d.Can(On) && d.State[On] == false && (want[Color] != nil || want[ColorTemp] != nil) {
		want[On] = true // or it would take the colour in the dark
	}
	return want, nil
}

func (d *Device) settable() string {
	var names []string
	for _, c := range d.Capabilities {
		if c.Settable && !c.Diagnostic {
			names = append(names, c.Name)
		}
	}
	if names == nil {
		return "it can only be read"
	}
	return "it takes " + strings.Join(names[:min(len(names), 12)], ", ")
}

// meaning turns a bare word into a capability and its value. "On" never unlocks or opens.
func (d *Device) meaning(word string) (name, value string) {
	switch folded := Fold(word); folded {
	case "on", "true", "activate", "run", "press", "start":
		if d.Can(Activate) {
			return Activate, "true"
		}
		return On, "true"
	case "off", "false", "toggle":
		return On, folded
	case "open", "close", "closed":
		return Open, strconv.FormatBool(folded == "open")
	case "lock", "locked", "unlock", "unlocked":
		return Locked, strconv.FormatBool(folded[0] == 'l')
	case "play", "resume", "pause":
		return Playing, strconv.FormatBool(folded != "pause")
	case "mute", "unmute":
		return Muted, strconv.FormatBool(folded == "mute")
	}
	for _, c := range d.Capabilities {
		if c.Type == Trigger && Fold(c.Name) == Fold(word) {
			return c.Name, "true"
		}
	}
	for _, c := range d.Capabilities {
		if d.meantFor(c, word) {
			return c.Name, word
		}
	}
	return "", word
}

// meantFor reports whether a bare word is a value for c. A number out of range is, so that the refusal gives the range.
func (d *Device) meantFor(c Capability, word string) bool {
	switch {
	case !c.Settable, c.Diagnostic, c.Type == Bool, c.Type == Trigger:
		return false
	case c.Type == Text && len(d.Capabilities) > 1: // it would take any word
		return false
	case c.Type == Number && strings.ContainsAny(word, "0123456789"):
		return true
	}
	_, err := c.Parse(word, d.State[c.Name])
	return err == nil
}
