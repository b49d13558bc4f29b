// Package mention finds a text however it is written, and cuts it out of prose and JSON.
package mention

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"example.com/peep/internal/lazy"
)

// Longest is the most bytes that a text may have.
const Longest = 4096

// Text is what to look for. Case, accents, spacing and JSON's escapes do not hide it.
type Text struct {
	folded string
	word   bool   // so short that it counts only by itself: Tim is not in "time"
	digits string // if it is a number, which may be grouped in any way
	spared map[string]bool
}

// Of refuses a text so short that it would be found all over. No error quotes it.
func Of(text string) (Text, error) {
	if len(text) > Longest {
		return Text{}, fmt.Errorf("the text to forget has %d bytes, and the limit is %d: give a telling part of it", len(text), Longest)
	}
	t, weight := Text{folded: flatten(strings.TrimSpace(text)), spared: map[string]bool{}}, 0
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
	t.word = shortWord().MatchString(t.folded) && !strings.ContainsFunc(t.folded, Dense)
	if number().FindString(t.folded) == t.folded {
		t.digits = ungroup.Replace(t.folded)
	}
	return t, nil
}

var (
	shortWord = lazy.Regexp(`^\pL{1,5}$`)
	number    = lazy.Regexp(`\d+(?:[ ,.-]{1,2}\d+)*`)
	ungroup   = strings.NewReplacer(" ", "", ",", "", ".", "", "-", "")
)

// places gives the start and end of each mention in a flattened string.
func (t Text) places(flat string) (found [][]int) {
	start := 0
	for before := range strings.SplitSeq(flat, t.folded) {
		start += len(before)
		end := start + len(t.folded)
		if end <= len(flat) && (!t.word || apart(flat[:start], strings.TrimPrefix(flat[end:], "s"))) {
			found = append(found, []int{start, end})
		}
		start = end
	}
	if t.digits != "" {
		for _, at := range number().FindAllStringIndex(flat, -1) {
			if ungroup.Replace(flat[at[0]:at[1]]) == t.digits {
				found = append(found, at)
			}
		}
	}
	return found
}

// apart reports whether no word runs on into what stands between two strings.
func apart(before, after string) bool {
	joins := func(r rune, _ int) bool { return InWord(r) && !Dense(r) }
	return !joins(utf8.DecodeLastRuneInString(before)) && !joins(utf8.DecodeRuneInString(after))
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

var escapes = lazy.Regexp(`(\\u[0-9a-fA-F]{4}|\\["\\/nrt])+`)

func unescape(s string) string {
	if !strings.Contains(s, `\`) {
		return s
	}
	return escapes().ReplaceAllStringFunc(s, func(run string) string {
		_ = json.Unmarshal([]byte(`"`+run+`"`), &run) // the pattern admits nothing invalid
		return run
	})
}

// depth is how many layers of escapes are looked under: JSON in JSON in JSON.
const depth = 3

// In reports whether s has the text.
func (t Text) In(s string) bool {
	for range depth + 1 {
		if t.places(flatten(s)) != nil {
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
// program's own, and forgetting "record" must not take every "recorded".
func (t Text) Names(key string) bool {
	key = flatten(strings.Join(slices.DeleteFunc(strings.Split(key, "/"), func(part string) bool { return t.spared[part] }), "/"))
	return slices.ContainsFunc(t.places(key), func(at []int) bool { return apart(key[:at[0]], key[at[1]:]) })
}
