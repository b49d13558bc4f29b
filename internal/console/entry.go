package console

import (
	"strings"

	"example.com/peep/internal/brief"
	"example.com/peep/tape"
)

// Describe puts an entry on one line.
func Describe(e tape.Entry) string {
	label := string(e.Role)
	if e.Kind != tape.Message {
		label = strings.TrimPrefix(string(e.Kind), "tool_") + " " + e.Name
	}
	if e.Failed {
		label += " (failed)"
	}
	return Printable(brief.Line(label + ": " + e.Text))
}
