package tool

import "example.com/peep/agent"

// ReadMore names the tool that reads on in another's result.
const ReadMore = "read_more"

// Policy is the service that says which tools the user's lists leave to a level.
type Policy func(level agent.Level, tool string) bool

// Permitted asks the build's policy, if it has one.
func Permitted(host *agent.Host, level agent.Level, tool string) bool {
	permits, ok := agent.Lookup[Policy](host)
	return !ok || permits(level, tool)
}
