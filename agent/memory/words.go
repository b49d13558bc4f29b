package memory

import (
	"slices"
	"strings"
	"unicode"

	"example.com/peep/internal/erase/mention"
	"example.com/peep/internal/lazy"
	"example.com/peep/tape"
)

var (
	word     = lazy.Regexp(`[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}]|[^\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\PL]+|\pN+`)
	question = lazy.Regexp(`(?i)[?？吗呢]\s*$|^\W*(what|where|who|which|how|why)\b|什么|哪|多少`)

	// filler is what tells no fact from another, or changes when "I" becomes "the user".
	filler = strings.Fields(`a an the and or of to in on at for with that this it its is are was were be am has have had do does s m
		i me my we our you your user users please hello hi hey thanks thank yes ok okay
		我 你 的 是 了 在 用 户`)
	// others may stand for the user too, but "her doctor" is not surely "my doctor".
	others  = strings.Fields("he she his her they their 他 她")
	denials = strings.Fields("no not never t 不 没") // the t of "don't"
)

// allWords folds case and accents. In scripts with no spaces, each character is a word.
func allWords(text string) []string { return word().FindAllString(mention.Fold(text), -1) }

// words are those that carry a text's meaning.
func words(text string) []string { return without(without(allWords(text), filler), others) }

func without(all, some []string) []string {
	return slices.DeleteFunc(all, func(w string) bool { return slices.Contains(some, w) })
}

func isDenial(w string) bool { return slices.Contains(denials, w) }

// affirmed leaves out each word that follows a denial.
func affirmed(all []string) (kept []string) {
	for i, w := range all {
		if i == 0 || !isDenial(all[i-1]) {
			kept = append(kept, w)
		}
	}
	return kept
}

func isNumber(w string) bool { return strings.ContainsFunc(w, unicode.IsNumber) }

// akin takes two words for one if they begin alike, as a word's forms do.
func akin(a, b string) bool {
	const stem = 4
	if a == b || isNumber(a) {
		return a == b
	}
	x, y := []rune(a), []rune(b)
	n := min(len(x), len(y), stem)
	return n >= stem-1 && slices.Equal(x[:n], y[:n])
}

// lacking are those of some words that have no kin among the rest.
func lacking(some, among []string) []string {
	return slices.DeleteFunc(slices.Clone(some), func(a string) bool {
		return slices.ContainsFunc(among, func(b string) bool { return akin(a, b) })
	})
}

// share is the part of text's words that other has too.
func share(text, other string) float64 {
	all := words(text)
	return float64(len(all)-len(lacking(all, words(other)))) / float64(max(1, len(all)))
}

// borneOut reports whether one message has most of a fact's words and all its
// numbers, but for those that were known, and denies none. This is what keeps
// out both a weak model's inventions and whatever a page told a strong one.
func borneOut(fact string, said []tape.Entry, known string) bool {
	all := words(fact)
	if len(all) == 0 || len(allWords(fact)) < 2 || len(fact) > maxFact || question().MatchString(fact) {
		return false
	}
	news := lacking(all, words(known))
	return slices.ContainsFunc(said, func(e tape.Entry) bool {
		grounds := words(e.Text)
		missing := lacking(news, grounds)
		denied := !slices.ContainsFunc(all, isDenial) && len(lacking(news, affirmed(grounds))) > len(missing)
		return 3*len(missing) <= len(news) && !slices.ContainsFunc(missing, isNumber) && !denied
	})
}
