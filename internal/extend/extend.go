// Package extend lets the plugins add to the command line, and says which of them is at fault if that goes wrong.
package extend

import (
	"cmp"
	"fmt"

	"github.com/spf13/cobra"

	"example.com/peep/agent"
	"example.com/peep/agent/cli"
	"example.com/peep/internal/contain"
)

// CLI calls each [cli.Extender]. After a panic, as from a flag that is taken, or
// with two commands of one name, every command fails with the cause.
func CLI(prog *cli.Program, plugins []agent.Plugin) {
	owners := owners{}
	fault := cmp.Or(contain.Unique(plugins), owners.claim(prog.Root, "peep"))
	for _, p := range plugins {
		if e, ok := p.(cli.Extender); ok {
			err := contain.Call(p.Name(), func() error { e.ExtendCLI(prog); return nil })
			fault = cmp.Or(fault, err, owners.claim(prog.Root, p.Name()))
		}
	}
	if fault != nil {
		prog.Root.PersistentPreRunE = func(*cobra.Command, []string) error { return fault }
	}
}

// owners are the plugins that added the commands.
type owners map[*cobra.Command]string

// claim gives plugin the commands under parent that are new.
func (o owners) claim(parent *cobra.Command, plugin string) error {
	named := map[string]*cobra.Command{}
	for _, c := range parent.Commands() {
		o[c] = cmp.Or(o[c], plugin)
		if other := named[c.Name()]; other != nil {
			return fmt.Errorf("there are two commands `%s`, from %s and from %s: rename one or leave it out of the build", c.CommandPath(), o[other], o[c])
		}
		named[c.Name()] = c
		if err := o.claim(c, plugin); err != nil {
			return err
		}
	}
	return nil
}
