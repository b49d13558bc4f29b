package memory

import (
	"slices"
	"strconv"
	"strings"

	"example.com/peep/internal/lazy"
	"example.com/peep/tape"
)

const (
	maxChanges = 8 // from one answer of a model
	maxDrops   = 3 // an answer that asks for more is not trusted with any

	related = 1.0 / 3 // the share of a note's words that shows a text to be about it
)

var proposal = lazy.Regexp(`(?im)^[ \t*\-\d.]*(?:(USER|MEMORY)[ *]*[:：]|(CHANGE|DROP) +(?:note +)?#?(\d+)[ *]*[:：]?)[ *]*(.*)$`)

// vet reads a dream's answer, and passes only the changes that the talk or the
// notes themselves give grounds for. The model may be very weak.
func (p *plugin) vet(answer string, listed []change, said []tape.Entry) []change {
	var changes, drops []change
	var wishes int
	for _, m := range proposal().FindAllStringSubmatch(answer, -1) {
		verb, fact := strings.ToUpper(m[1]+m[2]), factOf(m[4])
		var note change
		if n, _ := strconv.Atoi(m[3]); n >= 1 && n <= len(listed) {
			note = listed[n-1]
		}
		switch old := factOf(note.Old); {
		case verb == "DROP":
			wishes++
			if note.Old != "" && droppable(note, listed, drops, said) {
				drops = append(drops, note)
			}
		case slices.ContainsFunc(listed, func(c change) bool { return sameFact(c.Old, fact) }): // noted already
		case share(old, fact) >= related && borneOut(fact, said, old):
			note.New = p.line(fact)
			changes = append(changes, note)
		case !borneOut(fact, said, ""): // invented
		case verb == "USER" || note.File == userFile:
			changes = append(changes, change{File: userFile, New: p.line(fact)})
		default:
			changes = append(changes, change{File: memoryFile, New: p.line(fact)})
		}
	}
	if wishes > maxDrops {
		drops = nil
	}
	return append(changes[:min(len(changes), maxChanges)], drops...)
}

// droppable reports whether the talk touched on a note, or one that stays says the same.
func droppable(note change, listed, dropped []change, said []tape.Entry) bool {
	fact := factOf(note.Old)
	touches := func(e tape.Entry) bool {
		return share(fact, e.Text) >= 0.5 && !question().MatchString(e.Text) && !sameFact(fact, e.Text)
	}
	covers := func(other change) bool {
		return other != note && !slices.Contains(dropped, other) && share(fact, other.Old) == 1
	}
	return slices.ContainsFunc(said, touches) || slices.ContainsFunc(listed, covers)
}
