// Package rule reads a rule, holds it to a house, and says it back in plain words.
//
// [Parse] needs no house, so a stored rule loads before any device is known.
// [Rule.Bind] ties each name in it to an id, which outlasts a rename.
package rule

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"example.com/peep/internal/brief"
	"example.com/peep/internal/home"
	"example.com/peep/internal/when"
)

// Rule runs its steps when any trigger fires while all conditions hold.
type Rule struct {
	Name string
	When []Trigger
	If   []Condition
	Do   []Step
	IDs  map[string]string // of devices and inputs, by their names as written
}

// Trigger is a time, or else a test that comes true and stays so For a while.
type Trigger struct {
	At *Time
	Test
	For time.Duration
}

// Condition is a part of the week, or else a test.
type Condition struct {
	During *Window
	Test
}

// Verb is what a step does.
type Verb string

// The verbs.
const (
	Set    Verb = "set"    // Text is a device, unless Kind is given; To is the setting
	Say    Verb = "say"    // Text, in the room
	Notify Verb = "notify" // Text, To a channel or else to the author
	Wait   Verb = "wait"
	Ask    Verb = "ask" // Text starts a turn
)

// Step is one action.
type Step struct {
	Verb        Verb
	Text, To    string
	Kind        home.Kind
	Room, Floor string
	Wait        time.Duration

	line int
}

// Parse reads a rule. Its errors name the line, and what to write there.
func Parse(text string) (*Rule, error) {
	root, err := document(text)
	if err != nil {
		return nil, err
	}
	keys, values, err := pairs(root)
	if err != nil {
		return nil, err
	}
	r := &Rule{}
	for _, key := range keys {
		if !slices.Contains([]string{"name", "when", "if", "do"}, key) {
			return nil, fmt.Errorf("line %d: unknown key %.40q: a rule has name, when, if and do", values[key].Line, key)
		}
		if key == "name" {
			r.Name = brief.Line(values[key].Value)
			continue
		}
		list, err := clauses(key, values[key])
		for _, c := range list {
			err = cmp.Or(err, c.wrap(r.add(key, c)))
		}
		if err != nil {
			return nil, err
		}
	}
	switch {
	case home.Fold(r.Name) == "" || len(r.Name) > maxName:
		return nil, fmt.Errorf("give the rule a name of at most %d bytes", maxName)
	case r.When == nil:
		return nil, errors.New("when is missing: give one such as {device: Front door, is: open} or {at: sunset}")
	case r.Do == nil || r.Do[len(r.Do)-1].Verb == Wait:
		return nil, errors.New("do must end with an action, such as {set: Hall light, to: on}")
	}
	return r, nil
}

func (r *Rule) add(section string, c clause) (err error) {
	switch section {
	case "when":
		var t Trigger
		err = t.read(c)
		r.When = append(r.When, t)
	case "if":
		var cond Condition
		err = cond.read(c)
		r.If = append(r.If, cond)
	default:
		var s Step
		err = s.read(c)
		r.Do = append(r.Do, s)
	}
	return err
}

func (t *Trigger) read(c clause) (err error) {
	t.line = c.line
	if c.head == "at" {
		t.At, err = parseTime(c.values["at"])
		return err
	}
	if err = t.Test.read(c); err == nil && c.values["for"] != "" {
		t.For, err = when.Span(c.values["for"])
	}
	return err
}

func (cond *Condition) read(c clause) (err error) {
	cond.line = c.line
	if c.head != "device" {
		cond.During, err = parseWindow(c.values["time"], c.values["days"])
		return err
	}
	if err = cond.Test.read(c); err == nil && cond.anyChange() {
		return errors.New("say what the device must be, with is, not, above or below")
	}
	return err
}

func (s *Step) read(c clause) (err error) {
	*s = Step{Verb: Verb(c.head), Text: c.values[c.head], To: c.values["to"], Room: c.values["room"], Floor: c.values["floor"], line: c.line}
	switch s.Verb {
	case Wait:
		s.Wait, err = when.Span(s.Text)
	case Set:
		if all, kind, _ := strings.Cut(home.Fold(s.Text), " "); all == "all" || all == "every" {
			kind = strings.TrimSuffix(strings.Replace(strings.TrimPrefix(kind, "the "), "switches", "switch", 1), "s")
			if slices.Contains([]home.Kind{home.Light, home.Switch, home.Cover, home.Valve, home.Fan, home.Thermostat, home.Lock}, home.Kind(kind)) {
				s.Kind = home.Kind(kind)
			}
		}
		if s.To == "" {
			return errors.New("to is missing: give one such as on, off or brightness=40")
		}
		_, err = home.ParseWish(s.To)
	}
	return err
}
