// Package mention finds a text however it is written, and cuts it out of prose and JSON.
package mention

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Longest is the most bytes that a text may have.
const Longest = 4096

// Text is what to look for. Case, accents, spacing and JSON's escapes do not hide it.
type Text struct {
	folded string
	spared map[string]bool
}

// Of refuses a text so short that it would be found all over. No error quotes it.
func Of(text string) (Text, error) {
	if len(text) > Longest {
		return Text{}, fmt.Errorf("the text to forget has %d bytes, and the limit is %d: give a telling part of it", len(text), Longest)
	}
	t, weight := Text{flatten(strings.TrimSpace(text)), map[string]bool{}}, 0
	for _, r := range t.folded {
		if Dense(r) {
			weight += 3
		} else if InWord(r) {
			weight += 2
		}
	}
	if weight < 6 {
		return Text{}, errors.New("the text to forget is too short: give at least 3 letters or digits, or 2 Chinese, Japanese or Korean characters")
	}
	return t, nil
}

// Spare keeps an address whole where it is all of a JSON string, or of a key's
// part. Forgetting "room" must not leave the alarms of voice:room with nowhere to ring.
func (t Text) Spare(address string) {
	if t.In(address) {
		t.spared[address] = true
	}
}

// flatten folds s, and makes each run of white space one space.
func flatten(s string) string {
	var spaced bool
	return strings.Map(func(r rune) rune {
		again := spaced
		if spaced = unicode.IsSpace(r); !spaced {
			return r
		} else if again {
			return -1
		}
		return ' '
	}, Fold(s))
}

var escapes = regexp.MustCompile(`(\\u[0-9a-fA-F]{4}|\\["\\/nrt])+`)

func unescape(s string) string {
	if !strings.Contains(s, `\`) {
		return s
	}
	return escapes.ReplaceAllStringFunc(s, func(run string) string {
		_ = json.Unmarshal([]byte(`"`+run+`"`), &run) // the pattern admits nothing invalid
		return run
	})
}

// depth is how many layers of escapes are looked under: JSON in JSON in JSON.
const depth = 3

// In reports whether s has the text.
func (t Text) In(s string) bool {
	for range depth + 1 {
		if strings.Contains(flatten(s), t.folded) {
			return true
		}
		escaped := s
		if s = unescape(s); s == escaped {
			break
		}
	}
	return false
}

// Names reports whether a key has the text as whole words. Most keys are a
// program's own, and forgetting Tim must not take every "time" and "timer".
func (t Text) Names(key string) bool {
	key = flatten(strings.Join(slices.DeleteFunc(strings.Split(key, "/"), func(part string) bool { return t.spared[part] }), "/"))
	joins := func(r rune, _ int) bool { return InWord(r) && !Dense(r) }
	for at := range key {
		rest, found := strings.CutPrefix(key[at:], t.folded)
		if found && !joins(utf8.DecodeLastRuneInString(key[:at])) && !joins(utf8.DecodeRuneInString(rest)) {
			return true
		}
	}
	return false
}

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
	bullet   = regexp.MustCompile(`^\x{feff}?[ \t]*(([-*+>]|#+|\d+[.)]) +)*`)
	sentence = regexp.MustCompile(`(?s).*?([.!?]+["')”]*\s+|[。！？]+\s*|$)`)
)

func (t Text) cutSentences(s string) string {
	var lines [][]string // each is its bullet, then its sentences
	for line := range strings.Lines(s) {
		head := bullet.FindString(line)
		lines = append(lines, append([]string{head}, sentence.FindAllString(line[len(head):], -1)...))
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
		start := 0
		for before := range strings.SplitSeq(string(whole), t.folded) {
			if start += len(before); start < len(whole) {
				first, _ := slices.BinarySearch(ends, start+1)
				start += len(t.folded)
				last, _ := slices.BinarySearch(ends, start)
				for i := first; i <= last; i++ {
					hit[i] = true
				}
			}
		}
	}
	return hit
}
