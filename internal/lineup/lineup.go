// Package lineup places a user's plugins among peep's, alike for a build and for its tests.
package lineup

import (
	"slices"

	"example.com/peep/agent"
)

// Join needs the plugins "trust" and "results" in builtIn, in that order.
//
// Guards go ahead of trust, so that nobody is asked about a call that will be
// denied or changed, and so that a guard can have a call asked about. One that
// also answers turns cannot: it would take the yes and the commands.
func Join(builtIn, own []agent.Plugin) []agent.Plugin {
	var guards, rest []agent.Plugin
	for _, p := range own {
		_, guard := p.(agent.ToolGuard)
		if _, runner := p.(agent.Runner); guard && !runner {
			guards = append(guards, p)
		} else {
			rest = append(rest, p)
		}
	}
	at := func(name string) int {
		return slices.IndexFunc(builtIn, func(p agent.Plugin) bool { return p.Name() == name })
	}
	trust, results := at("trust"), at("results")
	return slices.Concat(builtIn[:trust], guards, builtIn[trust:results], rest, builtIn[results:])
}
