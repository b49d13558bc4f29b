// Package cli has the hooks by which a plugin joins the command line. They run in
// the order of the plugins and, but for a [Check], before there is a config or a kernel.
package cli

import (
	"context"
	"encoding/json"
	"io"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"example.com/peep/agent"
)

// Extender adds commands and flags.
type Extender interface{ ExtendCLI(*Program) }

// Onboarder asks its share of `peep init`. An error ends the interview, and
// nothing is written.
type Onboarder interface {
	Onboard(context.Context, *Interview) error
}

// Program is the command line that is being put together.
type Program struct {
	Root *cobra.Command // `peep`
	Init *cobra.Command // `peep init`
	Run  *cobra.Command // `peep run`
	Home string         // the home folder; set by the time that a command runs

	// Plugins are those of this build, in the order in which their hooks are called.
	Plugins []agent.Plugin

	// Call runs an agent.Command in whichever process holds the tape: a running
	// peep, or else this one. Its value is decoded into result, unless that is nil.
	Call func(ctx context.Context, command string, args, result any) error
}

// Group makes a command that only holds others, and refuses any that it lacks.
func Group(name, short string, commands ...*cobra.Command) *cobra.Command {
	group := &cobra.Command{
		Use:   name,
		Short: short,
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	group.AddCommand(commands...)
	return group
}

// Report gives a command the flag --json, and returns its way of printing:
// value as JSON, or else what plain writes, with its tabs set as columns.
func Report(cmd *cobra.Command) func(value any, plain func(io.Writer)) error {
	asJSON := cmd.Flags().Bool("json", false, "print JSON")
	return func(value any, plain func(io.Writer)) error {
		if *asJSON {
			return json.NewEncoder(cmd.OutOrStdout()).Encode(value)
		}
		table := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
		plain(table)
		return table.Flush()
	}
}
