package mention

import (
	"encoding/json"
	"slices"
	"strings"

	"example.com/peep/internal/lazy"
)

// Cut gives s without the sentences that have the text. JSON, and JSON Lines, stay valid.
func (t Text) Cut(s string) string {
	if !t.In(s) {
		return s
	}
	if isJSON(s) {
		return string(t.CutJSON([]byte(s)))
	}
	if lines := strings.Split(strings.TrimSpace(s), "\n"); !slices.ContainsFunc(lines, func(line string) bool { return !isJSON(line) }) {
		for i, line := range lines {
			lines[i] = string(t.CutJSON([]byte(line)))
		}
		return strings.Join(lines, "\n") + "\n"
	}
	for t.In(s) { // a cut may bring two halves together
		before := s
		if s = t.cutSentences(s); s == before {
			return "" // it hides in a way that no sentence shows
		}
	}
	return s
}

func isJSON(s string) bool { return strings.ContainsAny(s, "{[") && json.Valid([]byte(s)) }

var (
	bullet   = lazy.Regexp(`^\x{feff}?[ \t]*(([-*+>]|#+|\d+[.)]) +)*`)
	sentence = lazy.Regexp(`(?s).*?([.!?]+["')”]*\s+|[。！？]+\s*|$)`)
)

func (t Text) cutSentences(s string) string {
	var lines [][]string // each is its bullet, then its sentences
	for line := range strings.Lines(s) {
		head := bullet().FindString(line)
		lines = append(lines, append([]string{head}, sentence().FindAllString(line[len(head):], -1)...))
	}
	hit := t.overlaps(slices.Concat(lines...))
	var out strings.Builder
	for _, pieces := range lines {
		var kept string
		for i, piece := range pieces {
			if i > 0 && !hit[i] {
				kept += piece
			}
		}
		line := strings.Join(pieces, "")
		if !slices.Contains(hit[:len(pieces)], true) {
			out.WriteString(line)
		} else if kept = strings.TrimSpace(kept); kept != "" {
			if !hit[0] {
				out.WriteString(pieces[0])
			}
			out.WriteString(kept + line[len(strings.TrimRight(line, "\r\n")):])
		}
		hit = hit[len(pieces):]
	}
	return out.String()
}

// overlaps marks the pieces that hold any part of the text, which may span several.
func (t Text) overlaps(pieces []string) []bool {
	hit := make([]bool, len(pieces))
	for range depth + 1 {
		var whole []byte
		ends := make([]int, len(pieces))
		for i, piece := range pieces {
			flat := flatten(piece)
			if len(whole) > 0 && whole[len(whole)-1] == ' ' {
				flat = strings.TrimPrefix(flat, " ")
			}
			whole = append(whole, flat...)
			ends[i], pieces[i] = len(whole), unescape(piece)
		}
		for _, at := range t.places(string(whole)) {
			first, _ := slices.BinarySearch(ends, at[0]+1)
			last, _ := slices.BinarySearch(ends, at[1])
			for i := first; i <= last; i++ {
				hit[i] = true
			}
		}
	}
	return hit
}
