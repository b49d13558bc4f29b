package cmd

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"example.com/peep/agent/cli"
	"example.com/peep/internal/control"
	"example.com/peep/tape"
)

func (a *app) tapeForget() *cobra.Command {
	var what tape.Erasure
	cmd := &cobra.Command{
		Use:   "forget TEXT",
		Short: "Erase a text from the whole home folder, or a session from the tape, for good",
		Args: func(_ *cobra.Command, args []string) error {
			if (len(args) == 0) == (what.Session == "") {
				return errors.New("give either the text to forget, or --session")
			}
			return nil
		},
	}
	cmd.Flags().BoolVar(&what.DryRun, "dry-run", false, "only count what would go")
	show := cli.Report(sessionFlag(cmd, &what.Session, "erase this whole session instead"))
	return a.onTape(cmd, func(store *control.Client, args []string) error {
		what.Text = strings.Join(args, " ")
		report, err := store.Forget(what)
		if err != nil {
			return err
		}
		return show(report, func(w io.Writer) { fmt.Fprintln(w, report) })
	})
}
