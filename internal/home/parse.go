package home

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// Parse reads a value for the capability. The present one, which may be nil, is for "toggle", "up" and "down".
func (c *Capability) Parse(text string, now any) (any, error) {
	word := Fold(text)
	switch c.Type {
	case Bool, Trigger:
		if on, known := now.(bool); word == "toggle" && c.Name == On {
			if !known {
				return nil, errors.New("it has not told whether it is on: say on or off")
			}
			return !on, nil
		}
		if slices.Contains([]string{"true", "on", "yes", "1", c.Name}, word) {
			return true, nil
		}
		if c.Type == Bool && slices.Contains([]string{"false", "off", "no", "0", opposite(c.Name)}, word) && word != "" {
			return false, nil
		}
	case Number:
		return c.number(text, now)
	case RGB:
		if color, ok := ParseColor(text); ok {
			return color, nil
		}
	case Choice, Event:
		if i := slices.IndexFunc(c.Choices, func(s string) bool { return s == text || word != "" && Fold(s) == word }); i >= 0 {
			return c.Choices[max(i, slices.Index(c.Choices, text))], nil
		}
	case Text:
		if text == Tidy(text) {
			return text, nil
		}
	}
	return nil, c.refuse(text)
}

func opposite(name string) string {
	switch name {
	case Open:
		return "closed"
	case Locked:
		return "unlocked"
	}
	return ""
}

func (c *Capability) refuse(text string) error {
	return fmt.Errorf("%s cannot be %.40q: it takes %s", c.Name, text, c.Range())
}

// Range says in a few words what the capability takes.
func (c *Capability) Range() string {
	switch {
	case c.Type == Bool:
		return "true|false"
	case c.Type == Trigger:
		return "true"
	case c.Type == RGB:
		return "a name or #rrggbb"
	case c.Type == Number && c.Min < c.Max:
		return fmt.Sprintf("%g..%g%s", c.Min, c.Max, c.Unit)
	case c.Type == Number:
		return "a number"
	case len(c.Choices) > 0:
		return tidy(strings.Join(c.Choices, "|"), 3*mostName)
	}
	return "one short line"
}

func (c *Capability) number(text string, now any) (any, error) {
	ranged := c.Min < c.Max
	clamp := func(n float64) float64 {
		if ranged {
			return min(max(n, c.Min), c.Max)
		}
		return n
	}
	word, by, _ := strings.Cut(strings.ToLower(strings.TrimSpace(text)), " ")
	if kelvin := whites(Fold(text)); c.Name == ColorTemp && kelvin > 0 {
		return clamp(kelvin), nil
	}
	switch {
	case ranged && (word == "max" || word == "maximum"):
		return c.Max, nil
	case ranged && (word == "min" || word == "minimum"):
		return max(c.Min, c.least()), nil
	case word == "up" || word == "down":
		from, known := now.(float64)
		step, ok := c.quantity(cmp.Or(by, c.stride()))
		if !known {
			return nil, fmt.Errorf("it has not told its %s: give a number", c.Name)
		} else if !ok {
			return nil, c.refuse(text)
		}
		step = max(step, c.Step)
		if word == "down" {
			step = -step
		}
		return clamp(max(c.snap(from+step), c.least())), nil
	}
	n, ok := c.quantity(text)
	if !ok || n != clamp(n) {
		return nil, c.refuse(text)
	}
	return clamp(c.snap(n)), nil
}

// least keeps a light that is dimmed from going out.
func (c *Capability) least() float64 {
	if c.Name == Brightness {
		return 1
	}
	return math.Inf(-1)
}

func (c *Capability) stride() string {
	switch c.Unit {
	case "%":
		return "10"
	case "K":
		return "500"
	}
	return "1"
}

// quantity reads a number, bare or in the capability's own unit.
func (c *Capability) quantity(text string) (float64, bool) {
	bare := func(s string) string { return strings.TrimSpace(strings.ReplaceAll(strings.ToLower(s), "°", "")) }
	n, err := strconv.ParseFloat(strings.TrimSpace(strings.TrimSuffix(bare(text), bare(c.Unit))), 64)
	return n, err == nil && !math.IsNaN(n) && !math.IsInf(n, 0)
}

// snap rounds to the device's step, but never down to "off".
func (c *Capability) snap(n float64) float64 {
	if c.Step < 1e-6 { // finer than what is kept, and perhaps so fine that the steps overflow
		return n
	}
	steps := math.Round((n - c.Min) / c.Step)
	if c.Unit == "%" && n > 0 && c.Min == 0 {
		return math.Round(max(steps, 1) * c.Step)
	}
	return math.Round((c.Min+steps*c.Step)*1000) / 1000
}
