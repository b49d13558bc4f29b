// Package cmd is peep's command line. A program's main is a call of [Main] with
// the plugins that it wants.
package cmd

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"log"
	"os"
	"os/signal"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"example.com/peep/agent"
	"example.com/peep/agent/cli"
	"example.com/peep/internal/console"
	"example.com/peep/internal/doctor"
	"example.com/peep/internal/extend"
	"example.com/peep/internal/firmware"
)

// Main runs the command in os.Args and exits. The first SIGINT or SIGTERM stops
// it in good order, and a second at once.
func Main(plugins ...agent.Plugin) {
	log.SetOutput(io.Discard) // peep logs through slog; the FLAC decoder chatters here on every frame of some files
	putOffCollection()
	fallBackOnRoots()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop)
	if err := Run(ctx, os.Args[1:], os.Stdin, os.Stdout, os.Stderr, plugins...); err != nil {
		console.Complain(os.Stderr, err)
		os.Exit(1)
	}
}

// putOffCollection lets a passing command end before Go first collects, at 12 MB in place of 4.
func putOffCollection() {
	usual := debug.SetGCPercent(300)
	time.AfterFunc(2*time.Second, func() { debug.SetGCPercent(usual) })
}

// Run runs one command. The plugins must be new: each serves for one call.
func Run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer, plugins ...agent.Plugin) error {
	a := &app{opts: firmware.Options{Version: thisVersion(), Plugins: append(slices.Clip(plugins), doctor.Plugin(plugins))}}
	root := a.command()
	if len(args) > 0 && strings.HasPrefix(args[0], cobra.ShellCompRequestCmd) {
		completeNames(root)
	}
	root.SetArgs(append([]string{}, args...)) // given nil, cobra would read os.Args
	root.SetIn(stdin)
	root.SetOut(stdout)
	root.SetErr(stderr)
	cmd, err := root.ExecuteContextC(ctx)
	if err == nil || !strings.HasPrefix(err.Error(), "unknown command ") {
		return err
	}
	// cobra's suggestions take several lines, and it makes none for a subcommand.
	unknown, near, ok := strings.Cut(err.Error(), "\n\nDid you mean this?")
	if ok {
		return fmt.Errorf("%s: did you mean %s?", unknown, strings.Join(strings.Fields(near), " or "))
	}
	return fmt.Errorf("%w: see `%s --help`", err, cmd.CommandPath())
}

// app is what the commands share.
type app struct {
	cli.Program
	opts   firmware.Options
	device *firmware.Device // set while this process holds the tape
	wanted context.Context  // if set, it ends when `peep run` asks for the tape
}

func (a *app) command() *cobra.Command {
	a.Root = &cobra.Command{
		Use:               "peep",
		Short:             "peep is a small assistant that lives on a shelf and remembers",
		SilenceErrors:     true,
		SilenceUsage:      true,
		PersistentPreRunE: func(*cobra.Command, []string) error { return a.findHome() },
	}
	a.Root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w: see `%s --help`", err, cmd.CommandPath())
	})
	flags := a.Root.PersistentFlags()
	flags.StringVar(&a.Home, "home", "", "the home `folder` (default $PEEP_HOME, else ~/.peep)")
	flags.StringVar(&a.opts.Config, "config", "", "the config `file` (default peep.yaml in the home folder)")

	a.Init, a.Run, a.Call, a.Plugins = a.initCommand(), a.runCommand(), a.call, slices.Clone(a.opts.Plugins)
	a.Root.AddCommand(a.Init, a.Run, a.askCommand(), a.chatCommand(), a.statusCommand(), a.doctorCommand(), a.tapeCommand(), versionCommand())
	extend.CLI(&a.Program, a.opts.Plugins)
	return a.Root
}

func (a *app) findHome() (err error) {
	if a.Home = cmp.Or(a.Home, os.Getenv("PEEP_HOME")); a.Home == "" {
		user, err := os.UserHomeDir()
		if err != nil {
			return fmt.Errorf("%w: name peep's folder with --home or PEEP_HOME", err)
		}
		a.Home = filepath.Join(user, ".peep")
	}
	a.Home, err = filepath.Abs(a.Home)
	a.opts.Home = a.Home
	return err
}
