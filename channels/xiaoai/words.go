package xiaoai

import (
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"
)

const wakeWord = "小爱同学"

func inWord(r rune) bool { return unicode.IsLetter(r) || unicode.IsNumber(r) }

// after gives what follows a phrase at the start of text. A recogniser's case,
// spaces and punctuation do not count.
func after(text, phrase string) (rest string, found bool) {
	rest = text
	var last rune
	for _, want := range phrase {
		if !inWord(want) {
			continue
		}
		rest = strings.TrimLeftFunc(rest, func(r rune) bool { return !inWord(r) })
		got, size := utf8.DecodeRuneInString(rest)
		if unicode.ToLower(got) != unicode.ToLower(want) {
			return text, false
		}
		rest, last = rest[size:], got
	}
	if next, _ := utf8.DecodeRuneInString(rest); unicode.Is(unicode.Latin, last) && unicode.Is(unicode.Latin, next) {
		return text, false // "peep" does not start "peephole"
	}
	return strings.TrimLeft(rest, " ,.:;!?，。：；！？、"), true
}

// triggered gives the question after the longest trigger that text starts with.
func triggered(text string, triggers []string) (question string, found bool) {
	question = text
	for _, trigger := range triggers {
		if rest, ok := after(text, trigger); ok && len(rest) <= len(question) { // "*" has no letters, so all starts with it
			question, found = rest, true
		}
	}
	return question, found
}

// isFarewell is true of the words that end a conversation.
func isFarewell(text string) bool {
	return slices.ContainsFunc([]string{"停", "停止", "停下", "闭嘴", "再见", "退出", "没事了", "stop", "goodbye"}, func(word string) bool {
		rest, found := after(text, word)
		return found && rest == ""
	})
}

// timeToSay is an estimate, since not every speaker tells when it is speaking.
func timeToSay(text string) (d time.Duration) {
	for _, r := range text {
		if unicode.Is(unicode.Han, r) {
			d += time.Second / 4
		} else {
			d += time.Second / 14
		}
	}
	return d
}

// phrase is what is said with no model.
type phrase struct{ en, zh string }

var (
	sorry   = phrase{"Sorry, I can't answer that just now.", "抱歉，我现在回答不了，等会儿再问我吧。"}
	goAhead = phrase{"Yes?", "请说。"}
)

func (p phrase) in(language string) string {
	if strings.HasPrefix(language, "zh") {
		return p.zh
	}
	return p.en
}
