package textfile

import (
	"fmt"
	"strings"

	"example.com/peep/internal/lazy"
)

var (
	blankLine  = lazy.Regexp(`(?m)^ *\t[ \t]*(\r?)$`)
	tabbedLine = lazy.Regexp(`(?m)^ *\t`)
)

// EmptyBlanks empties each blank line that has a tab, which YAML refuses and no editor shows.
func EmptyBlanks(text string) string { return blankLine().ReplaceAllString(text, "$1") }

// YAMLFault words the parser's error. For a tab, that may name neither the tab nor its line.
func YAMLFault(err error, text string) string {
	cause := strings.TrimPrefix(err.Error(), "yaml: ")
	if at := tabbedLine().FindStringIndex(text); at != nil && (strings.Contains(cause, "tab character") || strings.Contains(cause, "cannot start any token")) {
		return fmt.Sprintf("line %d starts with a tab", 1+strings.Count(text[:at[0]], "\n"))
	}
	return cause
}
