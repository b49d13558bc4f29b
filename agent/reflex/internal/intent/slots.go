package intent

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"example.com/peep/agent"
	"example.com/peep/agent/reflex/internal/grammar"
)

// What a word weighs in a reading. The grammar's own weigh nothing.
const (
	ofPlace  = 11 // "kitchen lights" are the room's, even if a device is called Kitchen
	ofName   = 10
	ofEnding = -1
	ofFree   = -3
)

const maxSpan = 12 // words in a name or a number

// sentence is one text on its way to an intent.
type sentence struct {
	*Language
	World
	text  string
	words []grammar.Word
	index *index
	spans map[span][]int
	lists map[string]string
}

type span struct {
	slot string
	from int
}

func (s *sentence) fill(slot string, from int) []int {
	ends, known := s.spans[span{slot, from}]
	if known {
		return ends
	}
	last := min(len(s.words), from+maxSpan)
	if slot == "command" {
		last = len(s.words)
	}
	for to := from + 1; to <= last; to++ {
		if _, ok := s.value(slot, s.words[from:to]); ok {
			ends = append(ends, to)
		}
	}
	s.spans[span{slot, from}] = ends
	return ends
}

// value is what some words would mean in a filled slot.
func (s *sentence) value(slot string, words []grammar.Word) (value string, ok bool) {
	said := s.text[words[0].From:words[len(words)-1].To]
	switch slot {
	case "device":
		key := s.Key(words)
		return said, s.index.whole[key] != nil || s.index.partly[key] != nil
	case "room":
		value, ok = s.index.rooms[s.Key(words)]
	case "floor":
		value, ok = s.index.floors[s.Key(words)]
	case "list":
		value, ok = s.listNames()[s.Key(words)]
	case "command":
		return said, true
	case "item":
		return said, !s.Has("unsure", words) && !s.Is("vague", words) && !strings.ContainsAny(said, "?!;。？！") && !strings.Contains(said, ". ")
	case "label":
		_, number := s.Number(words[:1])
		return said, len(said) <= 40 && !number && !s.Has("unsure", words) && !s.Has("glue", words) && !strings.ContainsAny(said, ",.?!;，。？！")
	case "clock":
		return clock(words)
	default:
		n, ok := s.Number(words)
		return strconv.FormatFloat(n, 'f', -1, 64), ok && fits(slot, n)
	}
	return value, ok
}

func fits(slot string, n float64) bool {
	switch slot {
	case "percent", "degrees":
		return n <= 100
	case "kelvin":
		return n >= 1000 && n <= 10000
	case "hour":
		return n <= 24 && n == math.Trunc(n)
	case "minute":
		return n < 60 && n == math.Trunc(n)
	}
	return true
}

// clock reads 7:30, and what recognisers make of it: 7.30 and 730.
func clock(words []grammar.Word) (string, bool) {
	text := words[0].Text
	if len(words) == 3 && words[1].Text == ":" && len(words[2].Text) == 2 {
		text += words[2].Text
	} else if hour, minute, dotted := strings.Cut(text, "."); len(words) > 1 || dotted && len(minute) != 2 {
		return "", false
	} else {
		text = hour + minute
	}
	n, err := strconv.Atoi(text)
	return text, err == nil && len(text) >= 3 && len(text) <= 4 && n < 2400 && n%100 < 60
}

func (s *sentence) listNames() map[string]string {
	if s.lists == nil {
		s.lists = map[string]string{}
		if s.Lists != nil {
			for _, name := range s.Lists() {
				s.lists[s.Key(s.Words(name))] = name
			}
		}
	}
	return s.lists
}

// interpret returns nil for a reading that contradicts itself or the house, as
// "dim the fan" does.
func (s *sentence) interpret(r grammar.Reading) *Intent {
	in := &Intent{Name: r.Intent, Slots: map[string]string{}}
	var (
		length length
		device []grammar.Word
	)
	for _, slot := range r.Slots {
		name, value, words := slot.Name, slot.Value, s.words[slot.From:slot.To]
		if len(words) > 0 {
			value, _ = s.value(name, words)
		}
		switch name {
		case "hours", "minutes", "seconds", "as":
			if !length.take(in, name, value, len(words) > 0) {
				return nil
			}
			continue
		case "device":
			device = words
			if len(words) == 0 {
				device = s.Words(value)
			}
		case "room", "floor":
			in.weight += ofPlace * len(words)
		case "list":
			in.weight += ofName * len(words)
		case "label", "item", "command":
			in.weight += ofFree * len(words)
		case "percent", "degrees", "kelvin":
			name = "value"
			if s.mayBeATime(slot) {
				return nil
			}
		case "plus":
			more, _ := strconv.ParseFloat(value, 64) // what is no number adds nothing
			in.Slots["value"] = strconv.FormatFloat(in.Number("value")+more, 'f', -1, 64)
			continue
		}
		if old, set := in.Slots[name]; set && old != value {
			return nil
		}
		in.Slots[name] = value
	}
	in.Length += length.sum
	if in.Slots["bare"] != "" && strings.ContainsAny(s.text, "?？") { // "Kitchen light on?" asks
		return nil
	}
	if in.Slots["bare"] != "" && in.Slots["value"] != "" && s.index.whole[s.Key(s.words)] != nil { // "Lamp 2" is a name, and no level
		return nil
	}
	if device != nil && !s.name(in, device) {
		return nil
	}
	return in
}

// mayBeATime tells the number in "lights on at 7" from those in "at 70" and "at 7%".
func (s *sentence) mayBeATime(slot grammar.Slot) bool {
	n, _ := s.Number(s.words[slot.From:slot.To])
	return n <= 24 && slot.From > 0 && s.Is("at", s.words[slot.From-1:slot.From]) &&
		(slot.To == len(s.words) || !s.Is("unit", s.words[slot.To:slot.To+1]))
}

// name finds the devices that some words name, among those of the kind that was said.
func (s *sentence) name(in *Intent, words []grammar.Word) bool {
	key, kinds := s.Key(words), strings.Split(in.Slots["kind"], ",")
	fit := func(e *entry) bool {
		return cmp.Or(e.Level, agent.Household) <= s.Level &&
			(kinds[0] == "" || slices.Contains(kinds, e.kind) || slices.Contains(kinds, string(e.Kind)))
	}
	if in.named = only(s.index.whole[key], fit); in.named != nil {
		in.weight += ofName * len(words)
		return true
	}
	in.named = only(s.index.partly[key], fit)
	in.partly = len(in.named) != 1 || s.Key(s.Words(in.named[0].Name))+"s" != key // "the lamp's" and "the lamps" hold its whole name
	in.weight += ofEnding
	return in.named != nil
}

// length adds up the parts of a length of time, until {as=…} says which it is.
type length struct {
	sum  time.Duration
	last time.Duration // the unit of the last number
}

func (l *length) take(in *Intent, slot, value string, said bool) bool {
	unit := time.Second
	switch slot {
	case "as":
		which := &in.Length
		if value == "started" {
			which = &in.Started
		}
		*which, *l = l.sum, length{}
		return *which > 0
	case "hours":
		unit = time.Hour
	case "minutes":
		unit = time.Minute
	}
	n, err := strconv.ParseFloat(value, 64)
	l.sum += time.Duration(n * float64(unit))
	if said && l.last != 0 && unit >= l.last { // "5 minutes 10 minutes" is a correction
		return false
	} else if said {
		l.last = unit
	}
	return err == nil && n >= 0 && n < 1e6
}
