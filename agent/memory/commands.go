package memory

import (
	"context"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"example.com/peep/agent"
	"example.com/peep/agent/cli"
	"example.com/peep/internal/console"
)

const shownInChat = 10 // edits

func (p *plugin) command(ctx context.Context, t *agent.Turn, args string) (string, error) {
	verb, rest, _ := strings.Cut(strings.ToLower(args), " ")
	switch verb {
	case "", "log":
		log, err := p.notes.log()
		return log[max(0, len(log)-shownInChat):].String(), err
	case "undo":
		return outcome(p.undo(rest))
	case "dream":
		return outcome(p.dream(ctx, t))
	}
	return "", fmt.Errorf("/memory cannot %.40q: it takes log, undo or dream", verb)
}

func outcome(e edit, err error) (string, error) {
	switch {
	case err != nil:
		return "", err
	case len(e.Changes) == 0:
		return "There is nothing to change.", nil
	}
	return e.String(), nil
}

func (p *plugin) undo(which string) (edit, error) {
	if which = strings.TrimSpace(which); which == "" {
		return p.notes.undo(0)
	}
	number, err := strconv.Atoi(which)
	if err != nil || number < 1 {
		return edit{}, fmt.Errorf("%.40q is not an edit's number: the log shows them", which)
	}
	return p.notes.undo(number)
}

func (p *plugin) Commands() []agent.Command {
	return []agent.Command{
		{Name: "memory.log", Run: func(context.Context, func(any) error, func(any)) (any, error) { return p.notes.log() }},
		{Name: "memory.undo", Run: func(_ context.Context, decode func(any) error, _ func(any)) (any, error) {
			var which string
			if err := decode(&which); err != nil {
				return nil, err
			}
			return p.undo(which)
		}},
	}
}

func (*plugin) ExtendCLI(prog *cli.Program) {
	prog.Root.AddCommand(cli.Group(name, "See and undo peep's edits to MEMORY.md and USER.md",
		calling[edits](prog, &cobra.Command{Use: "log", Short: "Show the edits, oldest first", Args: cobra.NoArgs}),
		calling[edit](prog, &cobra.Command{Use: "undo [NUMBER]", Short: "Undo an edit (default: the last)", Args: cobra.MaximumNArgs(1)})))
}

// calling makes cmd print the result of the agent's command of the same name.
func calling[T fmt.Stringer](prog *cli.Program, cmd *cobra.Command) *cobra.Command {
	show := cli.Report(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		var result T
		if err := prog.Call(cmd.Context(), name+"."+cmd.Name(), strings.Join(args, ""), &result); err != nil {
			return err
		}
		return show(result, func(w io.Writer) { fmt.Fprintln(w, console.Printable(result.String())) })
	}
	return cmd
}
