package rule

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"example.com/peep/agent"
	"example.com/peep/internal/clockstep"
	"example.com/peep/internal/home"
	"example.com/peep/internal/signals"
)

// InputPrefix starts the id of one of the board's own inputs.
const InputPrefix = "input:"

// World is what rules are about.
type World struct {
	House    *home.House
	Inputs   signals.Inputs
	Location []float64 // latitude and longitude, or empty
	Language string
}

var errNoLocation = errors.New("the sun's times need a place: set location in peep.yaml, such as [48.86, 2.35], or give a time of day")

// Bind checks the rule against what an author of that level can see, and fills in its IDs.
// A name that no longer fits anything keeps the id that it had.
func (r *Rule) Bind(w World, level agent.Level, had map[string]string) error {
	b := binder{w, r, level, had}
	r.IDs = map[string]string{}
	var err error
	note := func(line int, fault error) { err = cmp.Or(err, clause{line: line}.wrap(fault)) }
	for _, t := range r.When {
		note(t.line, b.trigger(t))
	}
	for _, c := range r.If {
		note(c.line, b.condition(c))
	}
	for _, s := range r.Do {
		note(s.line, b.step(s))
	}
	return err
}

type binder struct {
	World
	rule  *Rule
	level agent.Level
	had   map[string]string
}

func (b binder) trigger(t Trigger) error {
	if t.At != nil {
		if t.At.sun != "" && len(b.Location) == 0 {
			return errNoLocation
		}
		return nil
	}
	if id := b.inputID(t.Device); id != "" && (t.button || b.House.Find(home.Query{Name: t.Device, Level: b.level}) == nil) {
		b.rule.IDs[t.Device] = id
		setOff := slices.Contains([]string{"", "true", "on", "pressed", "single", "touched"}, plainly(home.Fold(t.is), "motion"))
		if !setOff || t.For > 0 || t.not || t.above+t.below != "" {
			return fmt.Errorf("the board's %q only tells when it is set off: give its name alone", t.Device)
		}
		return nil
	}
	p, err := b.probe(t.Test)
	if err == nil && t.For > 0 && p.Type == home.Event {
		return errors.New("a press does not last: take out for")
	}
	return err
}

// inputID is "" unless one of the board's inputs has that name.
func (w World) inputID(name string) string {
	for _, in := range w.Inputs {
		if home.Fold(in.Name) == home.Fold(name) {
			return InputPrefix + in.Name
		}
	}
	return ""
}

func (b binder) condition(c Condition) error {
	if c.During != nil {
		if c.During.needsSun() && len(b.Location) == 0 {
			return errNoLocation
		}
		return nil
	}
	p, err := b.probe(c.Test)
	if err == nil && p.Type == home.Event {
		return errors.New("a press is no state: put it under when")
	}
	return err
}

func (b binder) probe(t Test) (Probe, error) {
	d, err := b.device(t.Device, "")
	if err != nil {
		return Probe{}, err
	}
	return t.Probe(d)
}

func (b binder) step(s Step) error {
	if s.Verb != Set {
		return nil
	}
	if s.Kind == "" {
		if _, err := b.device(s.Text, s.Room); err != nil {
			return err
		}
	}
	wish, _ := home.ParseWish(s.To) // Parse has read it
	err := fmt.Errorf("there is no %s there", s.Kind)
	for _, d := range b.rule.Targets(b.World, s, b.level) {
		// "toggle" and "up" count from a state that the device may not have told yet.
		probable := *d
		probable.State = home.State{}
		for _, c := range d.Capabilities {
			probable.State[c.Name] = c.Min
			if c.Type == home.Bool {
				probable.State[c.Name] = false
			}
		}
		if _, err = probable.Check(wish); err == nil {
			return nil
		}
		err = fmt.Errorf("%q: %w", d.Name, err)
	}
	return err
}

func (b binder) device(name, room string) (*home.Device, error) {
	find := func(q home.Query) []*home.Device {
		q.Level, q.Room = b.level, room
		return b.House.Find(q)
	}
	found := find(home.Query{Name: name})
	if id := b.had[name]; id != "" && len(found) != 1 {
		found = find(home.Query{Name: id})
	}
	if words := strings.TrimPrefix(home.Fold(name), "the "); found == nil && words != "" {
		found = find(home.Query{Words: words})
	}
	var names []string
	for _, d := range found[:min(len(found), 8)] {
		names = append(names, fmt.Sprintf("%q", Called(b.House, d)))
	}
	switch id := b.rule.IDs[name]; {
	case len(found) > 1:
		return nil, fmt.Errorf("%.60q fits %d devices: say which, such as %s", name, len(found), strings.Join(names, ", "))
	case len(found) == 1 && id != "" && id != found[0].ID:
		return nil, fmt.Errorf("%.60q stands for two things in this rule: write %s here", name, names[0])
	case len(found) == 1:
		b.rule.IDs[name] = found[0].ID
		return found[0], nil
	}
	for _, in := range b.Inputs {
		names = append(names, in.Name)
	}
	if names != nil {
		return nil, fmt.Errorf("there is no device %.60q: look its name up. The board's own inputs are %s", name, strings.Join(names, ", "))
	}
	return nil, fmt.Errorf("there is no device %.60q: look its name up", name)
}

// Called is a device's name, after its room's if another has that name too.
func Called(h *home.House, d *home.Device) string {
	if len(h.Find(home.Query{Name: d.Name, Level: agent.Owner})) > 1 {
		return strings.TrimSpace(d.Room + " " + d.Name)
	}
	return d.Name
}

// Device is what a name in the rule stands for, or nil if that is not in the house.
func (r *Rule) Device(w World, name string) *home.Device { return w.House.Device(r.IDs[name]) }

// Targets are the devices that a step would set now.
func (r *Rule) Targets(w World, s Step, level agent.Level) []*home.Device {
	if s.Kind != "" {
		return slices.DeleteFunc(w.House.Find(home.Query{Kind: s.Kind, Room: s.Room, Floor: s.Floor, Level: level}), (*home.Device).Group)
	}
	if d := r.Device(w, s.Text); d != nil {
		return []*home.Device{d}
	}
	return nil
}

// Effect says whether a step would need a yes, and whether it would leave all as it is.
func (r *Rule) Effect(w World, s Step, level agent.Level) (risky, idle bool) {
	wish, _ := home.ParseWish(s.To) // Parse has read it
	idle = true
	for _, d := range r.Targets(w, s, level) {
		want, err := d.Check(wish)
		risky = risky || err == nil && w.House.Risk(d, want) != ""
		for name, v := range want {
			idle = idle && !d.Group() && d.State[name] == v // a group is on while any member is
		}
	}
	return risky, idle
}

// Allows reports whether every condition holds. One that cannot be told does not.
func (r *Rule) Allows(w World, now time.Time) bool {
	return !slices.ContainsFunc(r.If, func(c Condition) bool {
		if c.During != nil {
			return clockstep.Unset(now) || !c.During.Has(now, w.Location)
		}
		d := r.Device(w, c.Device)
		if d == nil {
			return true
		}
		p, err := c.Probe(d)
		return err != nil || !p.Holds(d)
	})
}

// InReach reports whether all the devices that the rule names, or would set by their kind, are there and in touch.
func (r *Rule) InReach(w World, level agent.Level) bool {
	for name := range r.IDs {
		if d := r.Device(w, name); d != nil && w.House.Stale(d) {
			return false
		}
	}
	for _, s := range r.Do {
		if s.Kind == "" {
			continue
		}
		if targets := r.Targets(w, s, level); len(targets) == 0 || !w.House.Heard() || slices.ContainsFunc(targets, w.House.Stale) {
			return false
		}
	}
	return r.Missing(w) == nil
}

// Missing lists the names in the rule that stand for nothing now.
func (r *Rule) Missing(w World) (names []string) {
	for name, id := range r.IDs {
		if w.inputID(name) != id && w.House.Device(id) == nil {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}
