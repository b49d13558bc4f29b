package tool

import (
	"errors"
	"path"
	"strings"

	"example.com/peep/agent"
)

// ReadMore names the tool that reads on in another's result.
const ReadMore = "read_more"

// Policy is the service that says which tools the user's lists leave to a level.
type Policy func(level agent.Level, tool string) bool

// Permitted asks the build's policy, if it has one.
func Permitted(host *agent.Host, level agent.Level, tool string) bool {
	permits, ok := agent.Lookup[Policy](host)
	return !ok || permits(level, tool)
}

// Matches reports whether a pattern such as "mcp_*" takes in a tool's name, in any letter case. A bad one takes none.
func Matches(pattern, name string) bool {
	ok, _ := path.Match(strings.ToLower(pattern), strings.ToLower(name))
	return ok
}

// Forbidden is the error for a tool that is not [Permitted].
func Forbidden(tool string) error {
	return errors.New("the lists under trust in peep.yaml forbid " + tool)
}
