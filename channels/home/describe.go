package home

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"example.com/peep/agent"
	"example.com/peep/internal/brief"
	"example.com/peep/internal/home"
)

// summary counts devices by kind and by room.
func summary(devices []*home.Device) string {
	kinds, rooms, floors := map[string]int{}, map[string]int{}, map[string]int{}
	for _, d := range devices {
		kinds[string(d.Kind)]++
		if d.Room != "" {
			rooms[fmt.Sprintf("%q", d.Room)]++
		}
		if d.Floor != "" {
			floors[fmt.Sprintf("%q", d.Floor)]++
		}
		if d.State[home.On] == true && !d.Group() {
			kinds[string(d.Kind)+" on"]++
		}
	}
	counts := func(title string, of map[string]int) string {
		var parts []string
		for _, key := range slices.Sorted(maps.Keys(of)) {
			parts = append(parts, fmt.Sprint(key, " ", of[key]))
		}
		if parts == nil {
			return ""
		}
		return title + brief.Clip(strings.Join(parts, ", "), mostResult/5) + "."
	}
	return cmp.Or(counts("", kinds), "none.") + counts(" Rooms: ", rooms) + counts(" Floors: ", floors)
}

// label names a device so that the name, or else the id, finds it again.
func (p *plugin) label(d *home.Device) string {
	label := fmt.Sprintf("%q", d.Name)
	if len(p.house.Find(home.Query{Name: d.Name, Level: agent.Owner})) > 1 {
		label += fmt.Sprintf(" id %q", home.Tidy(d.ID))
	}
	return label
}

func (p *plugin) describe(d *home.Device, whole, diagnostic bool) string {
	about := kindOf(d)
	if d.Room != "" {
		about += fmt.Sprintf(" in %q", d.Room)
	}
	if whole && len(d.Aliases) > 0 {
		about += fmt.Sprintf(", also %q", d.Aliases)
	}
	most := mostValues
	if whole || diagnostic {
		most = len(d.Capabilities)
	}
	line := fmt.Sprintf("%s (%s): %s", p.label(d), about, stateOf(d, most, diagnostic))
	if old := p.host.Now().Sub(d.Seen); !d.Seen.IsZero() && (whole || old > time.Hour) {
		line += ", as of " + age(old) + " ago"
	}
	if !d.Offline && p.house.Stale(d) {
		line += ", but the link to it is down"
	}
	var takes []string
	for _, c := range d.Capabilities {
		if whole && c.Settable && (diagnostic || !c.Diagnostic) {
			takes = append(takes, c.Name+"="+c.Range())
		}
	}
	if takes != nil {
		line += ". Takes " + strings.Join(takes, ", ")
	}
	return line
}

func kindOf(d *home.Device) string {
	switch {
	case d.Group():
		return string(d.Kind) + " group"
	case d.Class != "" && d.Class != string(d.Kind):
		return d.Class + " " + string(d.Kind)
	}
	return string(d.Kind)
}

// stateOf gives the first few values that a device has reported.
func stateOf(d *home.Device, most int, diagnostic bool) string {
	var parts []string
	stateless := true
	for _, c := range d.Capabilities {
		if v, known := d.State[c.Name]; known && len(parts) < most && (diagnostic || !c.Diagnostic) {
			parts = append(parts, c.Say(v))
		}
		stateless = stateless && (c.Unreported || c.Diagnostic || c.Type == home.Event)
	}
	state := strings.Join(parts, ", ")
	switch {
	case d.Offline && state != "":
		return "offline; was " + state
	case d.Offline:
		return "offline"
	case stateless:
		return cmp.Or(state, "no state")
	}
	return cmp.Or(state, "not reported yet")
}

func age(d time.Duration) string {
	switch {
	case d < 2*time.Minute:
		return fmt.Sprintf("%d s", max(d, 0)/time.Second)
	case d < 2*time.Hour:
		return fmt.Sprintf("%d min", d/time.Minute)
	}
	return fmt.Sprintf("%d h", d/time.Hour)
}
