package cmd

import (
	"context"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"example.com/peep/agent/cli"
	"example.com/peep/internal/safefile"
)

func (a *app) initCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "init",
		Short: "Ask a few questions, try the answers and write the config",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			ctx, path := cmd.Context(), a.opts.ConfigPath()
			if err := absent(path); err != nil {
				return err
			}
			iv := cli.NewInterview(ctx, a.Home, cmd.InOrStdin(), cmd.OutOrStdout())
			if err := a.interview(ctx, iv); err != nil {
				return fmt.Errorf("%w (nothing was written)", err)
			}
			text, err := iv.YAML()
			if err != nil {
				return err
			}
			if err := absent(path); err != nil { // the questions may have taken a while
				return err
			}
			if err := safefile.Write(path, text, 0o600); err != nil {
				return err
			}
			iv.Say("Wrote %s. Now try `peep ask hello`, or `peep run`.", path)
			return nil
		},
	}
}

func (a *app) interview(ctx context.Context, iv *cli.Interview) error {
	for _, p := range a.opts.Plugins {
		if o, ok := p.(cli.Onboarder); ok && ctx.Err() == nil {
			if err := o.Onboard(ctx, iv); err != nil {
				return err
			}
		}
	}
	return context.Cause(ctx)
}

func absent(path string) error {
	if _, err := os.Lstat(path); err == nil {
		return fmt.Errorf("%s already exists, and init never overwrites: edit it, or move it away", path)
	}
	return nil
}
