package tools

import (
	"context"
	"encoding/json"
	"errors"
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
	run := t.Run
	t.Run = func(ctx context.Context, call agent.Call) (string, error) {
		if ambiguous(call) {
			return "", errors.New("an argument is given twice: give each once, in lower case")
		}
		return run(ctx, call)
	}
	t.Risk = func(call agent.Call) string {
		args, err := tool.Args[A](call)
		if err != nil || ambiguous(call) {
			return "" // Run refuses it
		}
		return risk(args)
	}
	return t
}

// ambiguous finds a pair such as "path" and "PATH", of which Risk could read one and Run the other.
func ambiguous(call agent.Call) bool {
	var args map[string]json.RawMessage
	_ = json.Unmarshal([]byte(call.Args), &args) // tool.Args says what is wrong
	names := map[string]bool{}
	for name := range args {
		names[strings.ToLower(name)] = true
	}
	return len(names) < len(args)
}
