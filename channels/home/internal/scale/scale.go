// Package scale turns the values that devices send into the house's, and back.
// A reader gives nil for what is no value.
package scale

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"example.com/peep/internal/brief"
	"example.com/peep/internal/home"
)

// Float reads a number, or a string that holds one.
func Float(v any) (float64, bool) {
	switch v := v.(type) {
	case float64:
		return v, true
	case int64:
		return float64(v), true
	case string:
		if n, err := strconv.ParseFloat(strings.TrimSpace(v), 64); err == nil && !math.IsNaN(n) && !math.IsInf(n, 0) {
			return n, true
		}
	}
	return 0, false
}

// Number is [Float] as a reader.
func Number(v any) any {
	if n, ok := Float(v); ok {
		return n
	}
	return nil
}

// Text writes a string, number or bool plainly, and anything else as "".
func Text(v any) string {
	switch v := v.(type) {
	case string:
		return v
	case float64:
		return strconv.FormatFloat(v, 'f', -1, 64)
	case bool, int64:
		return fmt.Sprint(v)
	}
	return ""
}

// Word is [Text] as a reader.
func Word(v any) any {
	if v == nil {
		return nil
	}
	return Text(v)
}

// Texts reads a list, or one value as a list of one.
func Texts(v any) (texts []string) {
	list, ok := v.([]any)
	if !ok {
		list = []any{v}
	}
	for _, item := range list {
		if text := Text(item); text != "" {
			texts = append(texts, text)
		}
	}
	return texts
}

// Either reads one of two words, in any letter case.
func Either(v any, yes, no string) any {
	switch text := strings.TrimSpace(Text(v)); {
	case strings.EqualFold(text, yes):
		return true
	case strings.EqualFold(text, no):
		return false
	}
	return nil
}

// Pick gives yes for true, and no for anything else.
func Pick[T any](v any, yes, no T) T {
	if v == true {
		return yes
	}
	return no
}

// Span is a device's values for 0 and 100 percent. Only those two are read or written as the very ends.
type Span struct{ Low, High float64 }

// Read gives whole percent.
func (s Span) Read(v any) any {
	n, ok := Float(v)
	if !ok || s.Low == s.High {
		return nil
	}
	share := min(max(100*(n-s.Low)/(s.High-s.Low), 0), 100)
	return max(math.Round(share), min(math.Ceil(share), 1))
}

// Write gives a whole number of the device's.
func (s Span) Write(v any) any {
	percent, _ := v.(float64)
	steps := percent / 100 * math.Abs(s.High-s.Low)
	return s.Low + math.Copysign(max(math.Round(steps), min(math.Ceil(steps), 1)), s.High-s.Low)
}

// Percent makes the capability, with a step if the device's scale is the coarser.
func (s Span) Percent(name string) home.Capability {
	c := home.Percent(name)
	if steps := math.Abs(s.High - s.Low); steps >= 1 && steps < 100 {
		c.Step = 100 / steps
	}
	return c
}

// Mireds is a lamp's range of whites, in the unit that most lamps use.
type Mireds struct{ Low, High float64 }

// Capability has the range in round kelvin, so that 2700 fits a lamp that ends at 2703.
func (m Mireds) Capability() home.Capability {
	round := func(mireds float64) float64 { return math.Round(1e6/max(mireds, 1)/50) * 50 }
	return home.Capability{Name: home.ColorTemp, Type: home.Number, Unit: "K", Min: round(m.High), Max: round(m.Low), Settable: true}
}

// Read gives kelvin.
func (Mireds) Read(v any) any {
	if n, ok := Float(v); ok && n > 0 {
		return math.Round(1e5/n) * 10
	}
	return nil
}

// Write gives mireds.
func (m Mireds) Write(v any) any {
	kelvin, _ := v.(float64)
	return min(max(math.Round(1e6/kelvin), m.Low), m.High)
}

// Running reads a thermostat's mode as on or off.
func Running(mode any) any {
	if Text(mode) == "" {
		return nil
	}
	return Text(mode) != "off"
}

// OnMode is the mode that "on" means, or "" for a thermostat that cannot be switched.
func OnMode(modes []string) string {
	for _, mode := range append([]string{"heat_cool", "heat", "cool", "auto"}, modes...) {
		if mode != "off" && slices.Contains(modes, mode) && slices.Contains(modes, "off") {
			return mode
		}
	}
	return ""
}

// Key makes a capability's name, or a class, of a stranger's text.
func Key(text string) string {
	return strings.TrimSuffix(brief.Clip(strings.ReplaceAll(home.Fold(text), " ", "_"), 48), "…")
}

// Unit keeps a stranger's unit short, since it is shown without quotes.
func Unit(text string) string {
	return brief.Clip(strings.ReplaceAll(home.Tidy(text), `"`, "″"), 12)
}

// Sensed names the capability of a sensor of one of Home Assistant's classes.
func Sensed(class string) string {
	if slices.Contains([]string{"door", "window", "garage_door", "opening"}, class) {
		return home.Open
	}
	return cmp.Or(class, home.Reading)
}

// Hardware finds the address of a radio among the identifiers that Home Assistant keeps for a device.
func Hardware(identifiers []string) string {
	for _, id := range identifiers {
		id = strings.ToLower(id)
		if rest, ok := strings.CutPrefix(id, "zigbee2mqtt_"); ok && strings.HasPrefix(rest, "0x") {
			return rest
		} else if ok && !strings.HasPrefix(rest, "bridge") { // zigbee2mqtt_BASE_GROUP
			return "group " + rest[strings.LastIndexByte(rest, '_')+1:]
		}
		if mac := strings.ReplaceAll(id, ":", ""); len(mac) == 12 && strings.Trim(mac, "0123456789abcdef") == "" {
			return mac
		}
	}
	return ""
}
