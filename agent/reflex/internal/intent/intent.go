// Package intent decides what a text asks for, and of which devices, or that it
// is not sure. It changes nothing: the plugin acts, and `make intents` scores.
//
// Each reading that the grammar finds gets a weight by how much of it the house
// and the language know. Only the heaviest count, so a device that cannot do
// what was asked never hands the order on to its neighbours.
package intent

import (
	"maps"
	"slices"
	"sort"
	"strconv"
	"strings"
	"time"

	"example.com/peep/agent"
	"example.com/peep/agent/reflex/internal/grammar"
	"example.com/peep/internal/home"
)

// Longer texts are for the model.
const (
	maxText  = 400 // bytes
	maxWords = 48
)

func schema() grammar.Schema {
	return grammar.Schema{
		Intents: strings.Fields(`on off open close lock unlock halt player music brightness color white position speed target volume
			reading state later timer_start timer_cancel timer_pause timer_resume timer_add timer_subtract timer_status
			alarm_set alarm_cancel alarm_status list_add list_remove list_done list_show list_clear tell time date stop nevermind`),
		Filled: strings.Fields(`device room floor list percent degrees kelvin hours minutes seconds hour minute clock label item command`),
		Fixed: strings.Fields(`device room floor list kind class called scope all one both bare value plus change unit measure state ask
			hours minutes seconds as hour minute before half night day label`),
	}
}

// World is what a text may speak of.
type World struct {
	House *home.House
	Room  string // where peep stands
	Level agent.Level
	Lists func() []string                // their names; may be nil
	Music func(action, what string) bool // whether peep's own player can do that; may be nil
}

// Intent is what a text asks for.
type Intent struct {
	Name    string
	Slots   map[string]string
	Length  time.Duration  // that a timer is to run, gain or lose
	Started time.Duration  // that the timer in question was set for
	Devices []*home.Device // as they are now
	Tie     bool           // not all of Devices are meant: ask which

	named  []*entry // all that go by the name that was said
	partly bool     // that name is only the end of theirs
	weight int
}

// Number is a slot's value, or 0.
func (in *Intent) Number(slot string) float64 {
	n, _ := strconv.ParseFloat(in.Slots[slot], 64)
	return n
}

// Understand returns nil unless it is sure.
func (l *Language) Understand(text string, w World) *Intent {
	if len(text) > maxText {
		return nil
	}
	s := sentence{Language: l, World: w, text: text, words: l.Words(text), index: l.indexOf(w.House), spans: map[span][]int{}}
	if len(s.words) > maxWords {
		return nil
	}
	var best []*Intent
	for _, reading := range l.Read(s.words, s.fill) {
		switch in := s.interpret(reading); {
		case in == nil:
		case best == nil || in.weight > best[0].weight:
			best = []*Intent{in}
		case in.weight == best[0].weight:
			best = append(best, in)
		}
	}
	sort.SliceStable(best, func(i, j int) bool { return len(best[i].Slots) > len(best[j].Slots) })
	best = slices.DeleteFunc(best, func(in *Intent) bool { return !s.resolve(in) })
	if len(best) == 0 || slices.ContainsFunc(best[1:], best[0].differs) {
		return nil
	}
	return best[0]
}

// differs overlooks the slots that only narrow the devices down.
func (in *Intent) differs(other *Intent) bool {
	sense := func(in *Intent) map[string]string {
		slots := maps.Clone(in.Slots)
		for _, narrows := range []string{"kind", "class", "one", "bare", "scope", "all"} {
			if in.Devices != nil || narrows == "bare" {
				delete(slots, narrows)
			}
		}
		return slots
	}
	return in.Name != other.Name || in.Length != other.Length || in.Started != other.Started || !maps.Equal(sense(in), sense(other)) ||
		!slices.EqualFunc(in.Devices, other.Devices, func(a, b *home.Device) bool { return a.ID == b.ID })
}

// Capability is the one that the intent sets, or "" if it sets none.
func (in *Intent) Capability() string {
	switch in.Name {
	case "on", "off":
		return home.On
	case "open", "close":
		return home.Open
	case "lock", "unlock":
		return home.Locked
	case "halt":
		return home.Stop
	case "white":
		return home.ColorTemp
	case "target":
		return home.Target
	case home.Brightness, home.Color, home.Position, home.Speed, home.Volume:
		return in.Name
	case "player":
		switch value := in.Slots["value"]; value {
		case "play", "pause":
			return home.Playing
		case "mute", "unmute":
			return home.Muted
		default:
			return value
		}
	}
	return ""
}

// Wish is the setting, as the house's tool takes it.
func (in *Intent) Wish() string {
	switch in.Name {
	case "on", "off", "open", "close", "lock", "unlock":
		return in.Name
	case "halt":
		return home.Stop
	case "player":
		return in.Slots["value"]
	}
	return in.Capability() + "=" + strings.TrimSpace(in.Slots["change"]+" "+in.Slots["value"])
}

// String is for those who write sentences: "brightness value=40 → Desk lamp".
func (in *Intent) String() string {
	parts, hidden := []string{in.Name}, []string{"bare", "one", "all", "both"}
	if in.Devices != nil { // their names say it better
		hidden = append(hidden, "device", "kind", "class", "called", "scope", "room", "floor")
	}
	for _, slot := range slices.Sorted(maps.Keys(in.Slots)) {
		if !slices.Contains(hidden, slot) {
			parts = append(parts, slot+"="+in.Slots[slot])
		}
	}
	if in.Length > 0 {
		parts = append(parts, "length="+in.Length.String())
	}
	if in.Started > 0 {
		parts = append(parts, "started="+in.Started.String())
	}
	var names []string
	for _, d := range in.Devices {
		names = append(names, d.Name)
	}
	if in.Tie {
		parts = append(parts, "→", strings.Join(names, " or "))
	} else if names != nil {
		parts = append(parts, "→", strings.Join(names, ", "))
	}
	return strings.Join(parts, " ")
}
