package cmd

import (
	"fmt"
	"io"
	"runtime"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"

	"example.com/peep/agent/cli"
)

var version string // set by the linker; `go install` leaves it empty

func thisVersion() string {
	if version != "" {
		return version
	}
	if built, ok := debug.ReadBuildInfo(); ok && strings.HasPrefix(built.Main.Version, "v") {
		return built.Main.Version
	}
	return "dev"
}

func versionCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "version", Short: "Print the version", Args: cobra.NoArgs}
	cmd.PersistentPreRun = func(*cobra.Command, []string) {} // it needs no home folder
	show := cli.Report(cmd)
	cmd.RunE = func(*cobra.Command, []string) error {
		platform := runtime.GOOS + "/" + runtime.GOARCH
		return show(map[string]string{"version": thisVersion(), "platform": platform, "go": runtime.Version()}, func(w io.Writer) {
			fmt.Fprintln(w, "peep", thisVersion(), platform, runtime.Version())
		})
	}
	return cmd
}
