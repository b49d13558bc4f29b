package rule

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"example.com/peep/internal/home"
)

// Test is a question about a device or one of the board's inputs, as it was written.
type Test struct {
	Device string

	what, is     string
	not          bool
	above, below string
	button       bool
	line         int
}

func (t *Test) read(c clause) error {
	v := c.values
	*t = Test{
		Device: v[c.head], what: v["what"], button: c.head == "button", line: c.line,
		is: cmp.Or(v["is"], v["not"]), not: v["not"] != "", above: v["above"], below: v["below"],
	}
	if t.not && v["is"] != "" || t.is != "" && t.above+t.below != "" {
		return errors.New("give only one of is, not, and above or below")
	}
	return nil
}

func (t *Test) anyChange() bool { return t.is+t.above+t.below == "" }

// Probe is a test as it applies to one device.
type Probe struct {
	home.Capability
	value        any // nil for a range, or any change
	not          bool
	above, below float64
	ranged       bool
}

// Passes is false for a value that is not known.
func (p Probe) Passes(v any) bool {
	if n, number := v.(float64); p.ranged {
		return number && n > p.above && n < p.below
	}
	if text, ok := v.(string); ok && p.value != nil && strings.EqualFold(text, p.value.(string)) {
		v = p.value
	}
	return v != nil && (p.value == nil || (v == p.value) != p.not)
}

// Begins reports whether a change makes the test true. One that asks for no value begins with each change.
func (p Probe) Begins(c home.Change) bool {
	return p.Passes(c.New) && (p.value == nil && !p.ranged || !p.Passes(c.Old))
}

// Holds reports whether the test is true of the device as it is. One that is offline has no known state.
func (p Probe) Holds(d *home.Device) bool {
	if p.Name == home.Available {
		return p.Passes(!d.Offline)
	}
	return !d.Offline && p.Passes(d.State[p.Name])
}

// Probe finds the capability that the test is about: the one that it names, or else the first that its value fits.
func (t *Test) Probe(d *home.Device) (Probe, error) {
	word := home.Fold(t.is)
	if word == "offline" || word == "online" {
		return Probe{Capability: home.Capability{Name: home.Available, Type: home.Bool}, value: word == "online", not: t.not}, nil
	}
	var text *Probe // any word fits one, so it comes last
	for _, c := range d.Capabilities {
		if c.Type == home.Trigger || c.Diagnostic && t.what == "" {
			continue
		}
		if t.what != "" && home.Fold(t.what) != home.Fold(c.Name) || t.button && c.Type != home.Event {
			continue
		}
		if p, ok := t.fit(c); ok && c.Type != home.Text {
			return p, nil
		} else if ok && text == nil {
			text = &p
		}
	}
	if text == nil {
		var has []string
		for _, c := range d.Capabilities {
			has = append(has, fmt.Sprintf("%s (%s)", c.Name, c.Range()))
		}
		return Probe{}, fmt.Errorf("that does not fit %q, which tells of %s", d.Name, cmp.Or(strings.Join(has[:min(len(has), 12)], ", "), "nothing"))
	}
	return *text, nil
}

func (t *Test) fit(c home.Capability) (p Probe, ok bool) {
	p = Probe{Capability: c, not: t.not, above: math.Inf(-1), below: math.Inf(1), ranged: t.above+t.below != ""}
	c.Min, c.Max, c.Step = 0, 0, 0 // a limit need not be a value that could be set
	read := func(text string) any {
		v, err := c.Parse(text, nil)
		if ok = ok && err == nil; !ok {
			return 0.0
		}
		return v
	}
	ok = !p.ranged || c.Type == home.Number
	if t.above != "" {
		p.above = read(t.above).(float64)
	}
	if t.below != "" {
		p.below = read(t.below).(float64)
	}
	switch word := home.Fold(t.is); {
	case t.is == "", c.Type == home.Event && (word == "pressed" || word == "any") && !slices.Contains(c.Choices, word):
	case c.Type == home.Bool:
		p.value = read(plainly(word, c.Name))
	case c.Type == home.Event && c.Choices == nil:
		p.value = t.is
	default:
		p.value = read(t.is)
	}
	return p, ok && p.above < p.below
}

// plainly turns the words that people have for a sensor's two states into those that its capability takes.
func plainly(word, capability string) string {
	switch word {
	case "opened", "opens":
		return home.Open
	case "close", "closes", "shut":
		return "closed"
	case "detected", "occupied", "wet", "active", home.Fold(capability):
		return "true"
	case "clear", "empty", "dry", "inactive", "no " + home.Fold(capability):
		return "false"
	}
	return word
}
