package readable

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// prose holds back spaces and marks until there is a word to follow them, so
// that empty elements leave nothing.
type prose struct {
	text strings.Builder

	// What goes ahead of the next word:
	space, newline bool
	mark           string // of a heading or an item
	cells          int    // bars, one for each cell, so that an empty one keeps its column
	bracket        bool   // of a link
}

func (p *prose) write(text string, verbatim bool) {
	for len(text) > 0 {
		r, size := utf8.DecodeRuneInString(text)
		char := text[:size] // a bad byte stays one, for the caller to see
		text = text[size:]
		if unicode.IsSpace(r) && !verbatim {
			p.space = true
			continue
		}
		if p.newline {
			p.text.WriteString("\n")
		} else if p.space || p.cells > 0 {
			p.text.WriteString(" ")
		}
		p.text.WriteString(strings.Repeat("| ", p.cells) + p.mark)
		if p.bracket {
			p.text.WriteString("[")
		}
		p.text.WriteString(char)
		p.space, p.newline, p.mark, p.cells, p.bracket = false, false, "", 0, false
	}
}

func (p *prose) from(offset int) string { return strings.TrimSpace(p.text.String()[offset:]) }
