package tools

import (
	"strconv"
	"strings"
	"unicode"

	"example.com/peep/agent"
	"example.com/peep/internal/tool"
)

// visible spells out what could hide a part of a question from the owner, such
// as a terminal's escape codes or a change of writing direction.
func visible(text string) string {
	var b strings.Builder
	for _, r := range text {
		if unicode.IsGraphic(r) || r == '\n' || r == '\t' {
			b.WriteRune(r)
		} else {
			b.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		}
	}
	return b.String()
}

// risky gives a tool its Risk, from the same arguments that Run will get.
func risky[A any](t agent.Tool, risk func(A) string) agent.Tool {
	t.Risk = func(call agent.Call) string {
		args, err := tool.Args[A](call)
		if err != nil {
			return "" // Run refuses it
		}
		return risk(args)
	}
	return t
}
