// Package tags takes out of a model's text what is not meant for people:
// <think> blocks, and mood tags such as [mood:happy].
package tags

import (
	"strings"
	"unicode"

	"example.com/peep/internal/lazy"
)

// longest bounds a tag, and so the text that a Filter holds back.
const longest = 64

var (
	thinkTag = lazy.Regexp(`^(?i)[<\[](/?)think(?:ing)?[>\]]`)
	// Models bend the form that they were given, so its near relatives count too.
	moodTag = lazy.Regexp(`^(?i)[<\[]mood(?:\s*[:=]|\s+\w+=)\s*["']?(?:[\pL_-]+,? ){0,2}([\pL_-]+)["']?\s*/?[>\]]|^<mood>\s*([\pL_-]+)\s*</mood>`)
)

// Filter reads a stream of text. What it passes on does not depend on where
// the stream was split.
type Filter struct {
	Text func(string) // gets what is left, without leading space
	Mood func(string) // gets each mood's name, in its place among the text

	held     string // may be the start of a tag
	thinking bool
	inWord   bool // the last text passed on did not end in a space
	trim     bool // a tag has just gone, and its space goes with it
	begun    bool
}

// Write takes the next piece of the stream.
func (f *Filter) Write(delta string) { f.scan(f.held+delta, false) }

// Flush ends the stream and readies the filter for another.
func (f *Filter) Flush() {
	f.scan(f.held, true)
	*f = Filter{Text: f.Text, Mood: f.Mood}
}

// Strip filters a whole text.
func Strip(text string) string {
	var out strings.Builder
	f := Filter{Text: func(s string) { out.WriteString(s) }, Mood: func(string) {}}
	f.scan(text, true)
	return out.String()
}

func (f *Filter) scan(s string, last bool) {
	f.held = ""
	for {
		open := strings.IndexAny(s, "<[")
		if open < 0 {
			f.pass(s)
			return
		}
		f.pass(s[:open])
		s = s[open:]
		n := f.tag(s[:min(len(s), longest)])
		switch {
		case n > 0:
			f.trim = !f.inWord
		case !last && len(s) < longest && mayBecomeTag(s[1:]):
			f.held = s
			return
		default:
			n = 1
			f.pass(s[:n])
		}
		s = s[n:]
	}
}

// tag acts on the tag that starts s, if one does, and returns its length.
func (f *Filter) tag(s string) int {
	if m := thinkTag().FindStringSubmatch(s); m != nil {
		f.thinking = m[1] == ""
		return len(m[0])
	}
	if m := moodTag().FindStringSubmatch(s); m != nil && !f.thinking {
		f.Mood(strings.ToLower(m[1] + m[2]))
		return len(m[0])
	}
	return 0
}

func mayBecomeTag(s string) bool {
	for _, word := range []string{"think", "/think", "mood"} {
		if n := min(len(s), len(word)); strings.EqualFold(s[:n], word[:n]) {
			return true
		}
	}
	return false
}

func (f *Filter) pass(text string) {
	if f.trim || !f.begun {
		text = strings.TrimLeftFunc(text, unicode.IsSpace)
	}
	if f.thinking || text == "" {
		return
	}
	f.begun, f.trim = true, false
	f.inWord = !strings.ContainsAny(text[len(text)-1:], " \t\r\n")
	f.Text(text)
}
