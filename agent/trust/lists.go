package trust

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"example.com/peep/agent"
)

// config narrows what a tool's own level allows. A list for one level holds for
// those below it too.
type config struct {
	lists
	Household, Guest lists
}

// lists hold patterns of tool names, such as "mcp_*".
type lists struct{ Allow, Deny []string }

func (c config) check() error {
	for _, pattern := range slices.Concat(c.Allow, c.Deny, c.Household.Allow, c.Household.Deny, c.Guest.Allow, c.Guest.Deny) {
		if _, err := path.Match(pattern, ""); err != nil {
			return fmt.Errorf("trust: %q is not a pattern: give a tool's name, with * for any run of letters", pattern)
		}
	}
	return nil
}

func (c config) permits(level agent.Level, tool string) bool {
	return c.permit(tool) && (level > agent.Household || c.Household.permit(tool)) && (level > agent.Guest || c.Guest.permit(tool))
}

func (l lists) permit(tool string) bool {
	matches := func(pattern string) bool {
		ok, _ := path.Match(strings.ToLower(pattern), strings.ToLower(tool)) // checked at the start
		return ok
	}
	return !slices.ContainsFunc(l.Deny, matches) && (l.Allow == nil || slices.ContainsFunc(l.Allow, matches))
}
