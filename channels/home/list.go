package home

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"example.com/peep/agent"
	"example.com/peep/agent/cli"
	"example.com/peep/internal/command"
	"example.com/peep/internal/home"
	"example.com/peep/internal/order"
)

const (
	listCommand = "home.list"
	listWaits   = 30 * time.Second
)

type listArgs struct {
	Words string
	All   bool // hidden devices and diagnostic values too
}

type listing struct {
	Devices  []home.Device  `json:"devices"`
	Hidden   int            `json:"hidden"` // how many are left out
	Problems []home.Problem `json:"problems"`
	Time     time.Time      `json:"time"`
}

func (p *plugin) Commands() []agent.Command {
	return []agent.Command{command.New(listCommand, command.Local, p.listing)}
}

func (p *plugin) listing(ctx context.Context, a listArgs) (any, error) {
	ready := p.await(ctx, listWaits)
	l := listing{Devices: []home.Device{}, Problems: p.house.Problems(), Time: p.host.Now()}
	if !ready {
		l.Problems = append(l.Problems, home.Problem{Source: name, What: "the list", Why: "devices are still coming in: try again"})
	}
	found := p.house.Find(home.Query{Words: a.Words, Level: agent.Owner, Hidden: true})
	order.By(found, home.ByRoom)
	for _, d := range found {
		switch {
		case a.All:
			l.Devices = append(l.Devices, *d)
		case d.Hidden:
			l.Hidden++
		default:
			l.Devices = append(l.Devices, d.Only(func(c home.Capability) bool { return !c.Diagnostic }))
		}
	}
	return l, nil
}

// ExtendCLI implements [cli.Extender].
func (*plugin) ExtendCLI(program *cli.Program) {
	var a listArgs
	list := &cobra.Command{Use: "list [WORDS]", Short: "List the devices, and what was not understood"}
	list.Flags().BoolVar(&a.All, "all", false, "show hidden devices, diagnostic values and ids too")
	report := cli.Report(list)
	list.RunE = func(cmd *cobra.Command, words []string) error {
		var l listing
		a.Words = strings.Join(words, " ")
		if err := program.Call(cmd.Context(), listCommand, a, &l); err != nil {
			return err
		}
		return report(l, func(w io.Writer) { l.write(w, a) })
	}
	program.Root.AddCommand(cli.Group(name, "See the devices of the house", list))
}

func (l listing) write(w io.Writer, a listArgs) {
	switch {
	case len(l.Devices) > 0:
		fmt.Fprintln(w, "ROOM\tNAME\tKIND\tFROM\tSEEN\tSTATE")
	case a.Words != "":
		fmt.Fprintln(w, "No device matches.")
	case l.Hidden+len(l.Problems) == 0:
		fmt.Fprintln(w, "No devices. Set mqtt.url to the house's broker, or home.assistant to its Home Assistant: see docs/home.md.")
	}
	for _, d := range l.Devices {
		seen, name, state := "-", d.Name, stateOf(&d, len(d.Capabilities), true)
		if !d.Seen.IsZero() {
			seen = age(l.Time.Sub(d.Seen))
		}
		var takes, awaited []string
		for _, c := range d.Capabilities {
			if c.Settable {
				takes = append(takes, c.Name)
			} else if d.State[c.Name] == nil {
				awaited = append(awaited, c.Name)
			}
		}
		note := func(format string, list []string) {
			if len(list) > 0 {
				state += fmt.Sprintf(format, strings.Join(list, ", "))
			}
		}
		note("; tells %s", awaited)
		note("; takes %s", takes)
		if a.All {
			note("; also called %s", d.Aliases)
			note("; id %s", []string{home.Tidy(d.ID)})
		}
		if d.Hidden {
			name += " (hidden)"
		}
		fmt.Fprintf(w, "%s\t%s\t%s\t%s\t%s\t%s\n", cmp.Or(d.Room, "-"), name, kindOf(&d), strings.Join(append([]string{d.Source}, d.Also...), "+"), seen, state)
	}
	if l.Hidden > 0 {
		fmt.Fprintf(w, "\n%d hidden: add --all to see them.\n", l.Hidden)
	}
	if len(l.Problems) > 0 {
		fmt.Fprintln(w, "\nNot understood:")
	}
	for _, problem := range l.Problems {
		fmt.Fprintf(w, "  %s: %s: %s\n", problem.Source, problem.What, problem.Why)
	}
}
