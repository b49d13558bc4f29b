package trust

import (
	"fmt"
	"path"
	"slices"

	"example.com/peep/agent"
	"example.com/peep/internal/tool"
)

// config narrows what a tool's own level allows. A list for one level holds for
// those below it too.
type config struct {
	lists
	Household, Guest lists
}

// lists hold patterns of tool names, such as "mcp_*".
type lists struct{ Allow, Deny []string }

func (c config) patterns() []string {
	return slices.Concat(c.Allow, c.Deny, c.Household.Allow, c.Household.Deny, c.Guest.Allow, c.Guest.Deny)
}

func (c config) check() error {
	for _, pattern := range c.patterns() {
		if _, err := path.Match(pattern, ""); err != nil {
			return fmt.Errorf("trust: %q is not a pattern: give a tool's name, with * for any run of letters", pattern)
		}
	}
	return nil
}

func (c config) permits(level agent.Level, name string) bool {
	return c.permit(name) && (level > agent.Household || c.Household.permit(name)) && (level > agent.Guest || c.Guest.permit(name))
}

// permit needs no leave for reading on, since it was given for the result.
func (l lists) permit(name string) bool {
	listed := func(pattern string) bool { return tool.Matches(pattern, name) }
	return !slices.ContainsFunc(l.Deny, listed) && (l.Allow == nil || name == tool.ReadMore || slices.ContainsFunc(l.Allow, listed))
}

// idle describes the patterns that match none of the tools: a misspelt one denies nothing.
func (c config) idle(tools []agent.Tool) (notes []string) {
	for _, pattern := range c.patterns() {
		if !slices.ContainsFunc(tools, func(t agent.Tool) bool { return tool.Matches(pattern, t.Name) }) {
			notes = append(notes, fmt.Sprintf("%q matches no tool that is on: /help has their names", pattern))
		}
	}
	return notes
}
