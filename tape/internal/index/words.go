package index

import (
	"hash/crc32"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/blevesearch/snowballstem"
	"github.com/blevesearch/snowballstem/english"

	"example.com/peep/internal/erase/mention"
)

// longestWord is in bytes. What is longer is a key or a blob, and is known by its start.
const longestWord = 48

// The words that say nothing of a subject. Like all else in this file they are
// part of the tape's format, since check compares the index with the entries.
const (
	stopCharacters = "的了是我你您他她它们这那哪什么吗呢吧啊呀在有和与就也都还不没很好请谢怎样个一要会能说"
	stopList       = `a about after again all also am an and any are as at be because been before being both but by can could d did do does
		doing each for from had has have having he hello her here hers hey hi him his how i if in into is it its just ll m me mine more most my
		no nor not now of off oh ok okay on once only or other our ours out over please re s she should so some such tell than thank thanks
		that the their theirs them then there these they this those to too up us ve very was we were what whats when where which while who whom
		whose why with would yeah yes you your yours`
)

var stopWords = slices.Sorted(strings.FieldsSeq(stopList))

// words gives the words of a text that are worth finding, folded, and a
// checksum that is the same for texts that differ only in case and punctuation.
func words(text string) (found []string, sum uint32) {
	all := make([]byte, 0, len(text))
	for rest := mention.Fold(text); ; {
		rest = strings.TrimLeftFunc(rest, func(r rune) bool { return !mention.InWord(r) })
		if rest == "" {
			return found, crc32.ChecksumIEEE(all)
		}
		first, _ := utf8.DecodeRuneInString(rest)
		dense, run := mention.Dense(first), rest
		rest = strings.TrimLeftFunc(rest, func(r rune) bool { return mention.InWord(r) && mention.Dense(r) == dense })
		run = run[:len(run)-len(rest)]
		all = append(append(all, run...), ' ')
		if dense {
			found = appendGrams(found, []rune(run))
		} else if after, negative := strings.CutPrefix(rest, "'t"); negative && strings.HasSuffix(run, "n") { // don't
			rest = after
		} else if _, stop := slices.BinarySearch(stopWords, run); !stop {
			found = append(found, strings.ToValidUTF8(run[:min(len(run), longestWord)], ""))
		}
	}
}

// appendGrams takes each character and each pair for a word, which needs no dictionary.
func appendGrams(found []string, run []rune) []string {
	stop := func(i int) bool { return strings.ContainsRune(stopCharacters, run[i]) }
	for i := range run {
		if !stop(i) {
			found = append(found, string(run[i]))
		}
		if i > 0 && (!stop(i-1) || !stop(i)) {
			found = append(found, string(run[i-1:i+1]))
		}
	}
	return found
}

// stem gives the term under which all the English forms of a word are kept.
func stem(word string) string {
	if !spelled(word) {
		return word
	}
	env := snowballstem.NewEnv(word)
	english.Stem(env)
	return env.Current()
}

// spelled reports whether a word can have forms and typos. A number that is one digit off is another number.
func spelled(word string) bool {
	return len(word) > 2 && !strings.ContainsFunc(word, func(r rune) bool { return unicode.IsDigit(r) || mention.Dense(r) })
}
