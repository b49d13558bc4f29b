// Package grammar reads a language's file of sentences, and finds every way in
// which a text is one of them. It knows nothing of what they mean.
//
// docs/reflexes.md describes the file. A [Grammar] does not change once it is
// loaded, and is safe for concurrent use.
package grammar

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// Source is the text of one file.
type Source struct{ Name, Text string }

// Schema is what a file may speak of.
type Schema struct {
	Intents []string
	Filled  []string // slots that take words of the text: {room}
	Fixed   []string // slots that take a value from the file: {kind=light}
}

// Grammar is one language.
type Grammar struct {
	intents  map[string]*node
	rules    map[string]*node
	replies  map[string]string
	numerals map[string]numeral
	same     map[string]string
}

// entry is one line of a file, with the heading that it stands under.
type entry struct {
	file                string
	line                int
	heading, name, text string
}

// Load reads files, each of which adds to those before it. A line that cannot
// be used is left out, and gives a fault that names its place.
func Load(schema Schema, sources ...Source) (g *Grammar, faults []string) {
	g = &Grammar{map[string]*node{}, map[string]*node{}, map[string]string{}, map[string]numeral{}, map[string]string{}}
	var all []entry
	for _, s := range sources {
		all = appendEntries(all, s)
	}
	report := func(e entry, err error) {
		if err != nil {
			faults = append(faults, fmt.Sprintf("%s:%d: %v", e.file, e.line, err))
		}
	}
	for _, e := range all { // these two hold for the lines above them too
		switch e.heading {
		case "same":
			report(e, pairs(e.text, func(word, as string) bool { g.same[word] = as; return true }))
		case "rule":
			g.rules[e.name] = &node{op: either}
		}
	}
	c := compiler{Grammar: g, schema: schema, leaves: map[string]*node{}}
	for _, e := range all {
		report(e, g.add(&c, e))
	}
	return g, faults
}

// appendEntries composes their accents, as recognisers and keyboards give them.
func appendEntries(list []entry, s Source) []entry {
	var e entry
	lines := strings.Split(norm.NFC.String(s.Text), "\n")
	list = slices.Grow(list, len(lines))
	for i, line := range lines {
		if e.text = strings.TrimSpace(line); strings.HasPrefix(e.text, "#") {
			continue
		}
		head, rest, found := strings.Cut(e.text, ":")
		if wide, after, ok := strings.Cut(e.text, "："); ok && len(wide) < len(head) {
			head, rest, found = wide, after, true
		}
		// A heading that is misspelt must not leave its lines to the one above.
		var words []string
		if found {
			words = strings.Fields(strings.ToLower(head))
		}
		if flush := strings.HasPrefix(line, e.text); len(words) > 0 && len(words) <= 2 && (flush || rest == "" || slices.Contains([]string{"rule", "intent", "say"}, words[0])) {
			e.heading, e.name, e.text = words[0], strings.Join(words[1:], ""), strings.TrimSpace(rest)
		}
		if e.text != "" {
			e.file, e.line = s.Name, i+1
			list = append(list, e)
		}
	}
	return list
}

func (g *Grammar) add(c *compiler, e entry) error {
	if !utf8.ValidString(e.text) {
		return errors.New("it is not UTF-8: save the file as UTF-8")
	}
	switch e.heading {
	case "same":
		return nil
	case "numbers":
		return pairs(e.text, g.addNumeral)
	case "say":
		g.replies[e.name] = e.text
		return nil
	case "rule", "intent":
	default:
		return errors.New(`it stands under no heading: put "intent NAME:", "rule NAME:", "say NAME:", "numbers:" or "same:" above it`)
	}
	pattern, err := c.compile(e.text)
	switch {
	case err != nil:
		return err
	case e.heading == "rule" && pattern.reaches(g.rules[e.name], map[*node]bool{}):
		return fmt.Errorf("<%s> would stand for itself: write the repeats out", e.name)
	case e.heading == "rule":
		g.rules[e.name].parts = append(g.rules[e.name].parts, pattern)
		return nil
	case !slices.Contains(c.schema.Intents, e.name):
		return fmt.Errorf("there is no intent %.40q: docs/reflexes.md lists them", e.name)
	case g.intents[e.name] == nil:
		g.intents[e.name] = &node{op: either}
	}
	g.intents[e.name].parts = append(g.intents[e.name].parts, pattern)
	return nil
}

func pairs(text string, take func(word, value string) bool) error {
	for pair := range strings.FieldsSeq(strings.ToLower(text)) {
		if word, value, _ := strings.Cut(pair, "="); word == "" || value == "" || !take(word, value) {
			return fmt.Errorf("cannot read %.40q: write WORD=VALUE, such as two=2", pair)
		}
	}
	return nil
}

// Reply is the text under "say NAME", or "".
func (g *Grammar) Reply(name string) string { return g.replies[name] }

// Replies are the names of all that the language can say.
func (g *Grammar) Replies() []string { return slices.Sorted(maps.Keys(g.replies)) }
