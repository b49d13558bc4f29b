package cmd

import (
	"context"
	"errors"
	"fmt"
	"log/slog"

	"github.com/spf13/cobra"

	"example.com/peep/internal/console"
	"example.com/peep/internal/control"
	"example.com/peep/internal/firmware"
	"example.com/peep/tape"
)

func (a *app) runCommand() *cobra.Command {
	var verbose bool
	cmd := &cobra.Command{
		Use:   "run",
		Short: "Run the device until it is stopped",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			var level slog.Level
			if verbose {
				level = slog.LevelDebug
			}
			a.opts.Log = console.Log(cmd.ErrOrStderr(), level)
			if err := a.whileBusy(cmd.Context(), func() error { return a.takeTape(cmd.Context()) }); err != nil {
				return err
			}
			return a.release(a.device.Run())
		},
	}
	cmd.Flags().BoolVarP(&verbose, "verbose", "v", false, "log more")
	return cmd
}

// takeTape may wait for a passing command to end, but not for another `peep run`.
func (a *app) takeTape(ctx context.Context) (err error) {
	if a.device, err = firmware.Open(ctx, a.opts, firmware.ForRun); !errors.Is(err, tape.ErrBusy) {
		return err
	}
	other, dialErr := control.Dial(ctx, a.Home)
	if dialErr != nil {
		return err
	}
	defer other.Close()
	if other.Holder.Running {
		return fmt.Errorf("peep is already running in %s (pid %d): stop it, or choose another --home", a.Home, other.Holder.PID)
	}
	_ = other.Call(yieldCommand, nil, nil) // only a chat has it
	return fmt.Errorf("%w (pid %d)", err, other.Holder.PID)
}
