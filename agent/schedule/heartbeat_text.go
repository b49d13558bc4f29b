package schedule

import (
	"strings"
	"unicode/utf8"

	"example.com/peep/internal/lazy"
)

var (
	comment = lazy.Regexp(`(?s)<!--.*?(-->|$)`)
	// A heading of either kind, a ticked box, an empty box or item, a rule, a fence.
	noTask = lazy.Regexp("(?m)^[ \t]*(#.*|\\w.*\n(===+|---+)|([-*+]|\\d+[.)])[ \t]*(\\[[xX]\\].*|\\[ ?\\])?|[-*_=]{3,}|```\\w*)[ \t]*$")
)

func hasTasks(text string) bool {
	text = comment().ReplaceAllString(text, "")
	return strings.TrimSpace(noTask().ReplaceAllString(text, "")) != ""
}

var wellMark = lazy.Regexp("(?i)^[\\s*`\"]*heartbeat.ok[\\s*`\".!]*|[\\s*`\"]*heartbeat.ok[\\s*`\".!]*$")

// news is what a beat's reply has to tell, if anything.
func news(reply string) string {
	rest := wellMark().ReplaceAllString(reply, "")
	if rest != reply && utf8.RuneCountInString(rest) <= maxAside {
		return ""
	}
	return rest
}
