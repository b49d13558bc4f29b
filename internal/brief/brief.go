// Package brief makes a text short enough to quote.
package brief

import "strings"

// Line makes each run of white space one space, and trims the ends.
func Line(text string) string { return strings.Join(strings.Fields(text), " ") }

// Clip keeps at most limit bytes of whole characters, and marks a cut.
func Clip(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit], "") + "…"
}
