package board

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"example.com/peep/agent"
	"example.com/peep/agent/cli"
	"example.com/peep/internal/board"
	"example.com/peep/internal/board/profile"
	"example.com/peep/internal/command"
)

// view is a profile, and for the one in use who has each pin.
type view struct {
	profile.Profile
	Wires []board.Holding `json:"wires,omitempty"`
}

func (p *plugin) Commands() []agent.Command {
	return []agent.Command{command.New("board", command.Local, func(context.Context, struct{}) (any, error) {
		b := board.Of(p.host)
		v := view{b.Profile, b.Holdings()}
		if p.fault == nil && v.Name == "" && len(v.Card)+len(v.Wires) == 0 {
			return nil, errors.New("the config names no board: set board to one from `peep board list`, or give its name here")
		}
		return v, p.fault
	})}
}

func (*plugin) ExtendCLI(prog *cli.Program) {
	prog.Root.AddCommand(cli.Group("board", "Show the HATs and wirings that peep knows", list(), show(prog)))
}

func list() *cobra.Command {
	cmd := &cobra.Command{Use: "list", Short: "List the profiles", Args: cobra.NoArgs}
	report := cli.Report(cmd)
	cmd.RunE = func(*cobra.Command, []string) error {
		var all []profile.Profile
		for _, name := range profile.Names() {
			found, err := profile.Find(name)
			if err != nil {
				return err
			}
			all = append(all, found)
		}
		return report(all, func(w io.Writer) {
			for _, p := range all {
				fmt.Fprintf(w, "%s\t%s\n", p.Name, p.About)
			}
		})
	}
	return cmd
}

func show(prog *cli.Program) *cobra.Command {
	cmd := &cobra.Command{Use: "show [NAME]", Short: "Show a profile, or the one in use with the config's changes", Args: cobra.MaximumNArgs(1)}
	cmd.ValidArgsFunction = func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
		return profile.Names(), cobra.ShellCompDirectiveNoFileComp
	}
	report := cli.Report(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		var v view
		if len(args) == 1 {
			v.Profile, err = profile.Find(args[0])
		} else {
			err = prog.Call(cmd.Context(), "board", nil, &v)
		}
		if err != nil {
			return err
		}
		return report(v, v.print)
	}
	return cmd
}

func (v view) print(w io.Writer) {
	rows := func(title string, lines ...string) {
		for _, line := range lines {
			if line != "" {
				fmt.Fprintf(w, "%s\t%s\n", title, line)
				title = ""
			}
		}
	}
	rows(v.Name, v.About, v.Note)
	rows("config.txt", v.Boot...)
	rows("card", strings.Join(v.Card, " or "))
	if v.Gain > 0 {
		rows("gain", fmt.Sprint(v.Gain, " dB"))
	}
	rows("mixer", v.Mixer...)
	if p := v.Panel; p.Kind != "" {
		rows("panel", fmt.Sprintf("%s, %dx%d, on spi%d.%d", p.Kind, p.Width, p.Height, p.Bus, p.ChipSelect))
	}
	if len(v.Wires) > 0 { // which are the body as the config has it
		for _, h := range v.Wires {
			rows(fmt.Sprint("GPIO ", h.Pin), h.Holder)
		}
		return
	}
	for _, in := range v.Body.Inputs {
		rows("input", fmt.Sprintf("%s: %s, on GPIO %s", in.Name, in.Kind, in.Pin))
	}
	for _, l := range v.Body.Lights {
		if l.Bus != "" {
			rows("light", fmt.Sprintf("%s: %d %s, on %s", l.Name, l.Count, l.Kind, l.Bus))
		} else {
			rows("light", fmt.Sprintf("%s: %s, on GPIO %s", l.Name, l.Kind, strings.Join(l.Pin, ", ")))
		}
	}
}
