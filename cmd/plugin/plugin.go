// Package plugin has the commands for a plugin's author: `peep plugin new` and `peep plugin list`.
package plugin

import (
	"example.com/peep/agent"
	"example.com/peep/agent/cli"
)

// New returns the plugin.
func New() agent.Plugin { return plugin{} }

type plugin struct{}

func (plugin) Name() string { return "plugin" }

func (plugin) ExtendCLI(prog *cli.Program) {
	prog.Root.AddCommand(cli.Group("plugin", "Start a plugin of your own, or list those of this build", newCommand(prog), listCommand(prog)))
}
