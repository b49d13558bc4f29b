package cmd

import (
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"example.com/peep/agent/cli"
	"example.com/peep/internal/console"
	"example.com/peep/internal/control"
)

func (a *app) statusCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "status", Short: "Show how each part of the running peep is doing", Args: cobra.NoArgs}
	show := cli.Report(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		client, err := control.Dial(cmd.Context(), a.Home)
		if err == nil {
			defer client.Close()
		}
		if errors.Is(err, control.ErrNobody) || err == nil && !client.Holder.Running {
			return errors.Join(a.notRunning(), show(map[string]bool{"running": false}, func(io.Writer) {}))
		} else if err != nil {
			return err
		}
		status, err := client.Status()
		if err != nil {
			return err
		}
		return show(status, func(w io.Writer) {
			fmt.Fprintf(w, "%s is %s (peep %s, pid %d)\n", status.Name, status.Phase, status.Version, status.PID)
			for _, h := range status.Health {
				fmt.Fprintf(w, "%s\t%s\t%s\n", h.Part, h.Condition, console.Printable(h.Detail))
			}
			fmt.Fprintf(w, "tokens\ttoday\t%d in, %d out\n", status.Tokens.In, status.Tokens.Out)
		})
	}
	return cmd
}

func (a *app) notRunning() error {
	if err := a.opts.CheckConfig(); err != nil {
		return fmt.Errorf("not running, and it cannot start: %w", err)
	}
	return fmt.Errorf("not running in %s: start it with `peep run`", a.Home)
}
