package speechapi

import (
	"slices"
	"strings"
	"unicode"

	"example.com/peep/internal/brief"
	"example.com/peep/internal/lazy"
)

// Whisper learnt from subtitles, and describes noise as they do. Square brackets
// never hold speech; the other marks may, beside more of it.
var (
	caption = lazy.Regexp(`\[[^\]]*\]|【[^】]*】`)
	aside   = lazy.Regexp(`\([^)]*\)|（[^）]*）|\*[^*]*\*|♪[^♪]*♪`)
)

// For silence it writes what ends a video. These begin such a line, in the form
// that [plain] gives; nobody says them to an assistant.
const credits = "thanks for watching|thank you for watching|thank you so much for watching|thank you very much for watching|" +
	"please subscribe|please like and subscribe|like and subscribe|don t forget to subscribe|don t forget to like|" +
	"subscribe to my channel|see you in the next video|i ll see you in the next video|" +
	"subtitles by|subtitled by|subs by|captions by|captioning by|closed captioning|transcribed by|transcription by|" +
	"untertitel der|untertitel im auftrag|untertitelung|sous titres réalisés|sous titrage|merci d avoir regardé|" +
	"subtítulos realizados|subtítulos por|gracias por ver el v|sottotitoli creati|sottotitoli a cura|legendas pela|" +
	"ondertiteld door|ondertitels ingediend|субтитры сделал|редактор субтитров|продолжение следует|" +
	"字幕由|字幕by|字幕志愿者|中文字幕志愿者|请不吝点赞|請不吝點贊|谢谢观看|謝謝觀看|感谢观看|感謝觀看|ご視聴ありがとう|시청해주셔서"

// words is a transcript on one line without its captions, or "" if it had nothing else.
func words(transcript string) string {
	text := withoutCredits(brief.Line(caption().ReplaceAllString(transcript, " ")))
	// "you" is Whisper's word for a moment of nothing.
	if !slices.ContainsFunc(strings.Fields(plain(aside().ReplaceAllString(text, " "))), func(word string) bool { return word != "you" }) {
		return ""
	}
	return text
}

// withoutCredits cuts the text at the first sentence that is a credit.
func withoutCredits(text string) string {
	begins := true
	for i, r := range text {
		if begins && isWord(r) {
			begins = false
			if isCredit(plain(text[i:min(len(text), i+100)])) {
				return strings.TrimSpace(text[:i])
			}
		}
		begins = begins || r == '…' || unicode.Is(unicode.Sentence_Terminal, r)
	}
	return text
}

func isCredit(line string) bool {
	for credit := range strings.SplitSeq(credits, "|") {
		// "Please subscribe me to …" and "thanks for watching the oven" are requests.
		if rest, ok := strings.CutPrefix(line, credit); ok && !isRequest(credit, rest) {
			return true
		}
	}
	return false
}

func isRequest(credit, rest string) bool {
	next, _, _ := strings.Cut(strings.TrimSpace(rest), " ")
	return strings.HasSuffix(credit, "watching") && slices.Contains([]string{"the", "my", "our", "over"}, next) ||
		strings.HasSuffix(credit, "subscribe") && (next == "me" || next == "us")
}

// plain is text's words in lower case, with one space between them.
func plain(text string) string {
	return strings.Join(strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !isWord(r) }), " ")
}

func isWord(r rune) bool { return unicode.IsLetter(r) || unicode.IsNumber(r) }
