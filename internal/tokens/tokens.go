// Package tokens measures requests without a tokenizer.
package tokens

import (
	"unicode/utf8"

	"example.com/peep/agent"
	"example.com/peep/tape"
)

// Limit is the service, found by agent.Lookup, that gives the size of the
// model's context in tokens. It may change as peep learns more of the server.
type Limit func() int

const (
	perMessage = 8
	perImage   = 1000
)

// Text errs high: a token for three ASCII bytes, and one for any other rune.
func Text(s string) int {
	var thirds int
	for _, r := range s {
		if r < utf8.RuneSelf {
			thirds++
		} else {
			thirds += 3
		}
	}
	return (thirds + 2) / 3
}

// Entry is what an entry adds to a request.
func Entry(e tape.Entry) int {
	if e.Kind == tape.Event {
		return 0
	}
	return Text(e.Text) + Text(e.Name) + Text(e.Call) + perMessage
}

// Request is the size of a whole request.
func Request(req agent.Request) int {
	n := Text(req.System) + Text(req.Facts) + perImage*len(req.Images)
	for _, e := range req.Entries {
		n += Entry(e)
	}
	for _, tool := range req.Tools {
		n += Text(tool.Name) + Text(tool.Description) + Text(string(tool.Parameters)) + 3*perMessage
	}
	return n
}

// Budget is how much of a context a request may fill. The rest is the answer's.
func Budget(context int) int { return context - min(context/4, 8192) }
