package skills

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"example.com/peep/agent"
	"example.com/peep/agent/cli"
	"example.com/peep/internal/command"
	"example.com/peep/internal/console"
)

// entry is a line of `peep skill list`.
type entry struct {
	Name        string `json:"name"`
	From        string `json:"from"`
	Description string `json:"description,omitempty"`
	Problem     string `json:"problem,omitempty"` // why it cannot be used
}

func (p *plugin) Commands() []agent.Command {
	return []agent.Command{command.New("skill.list", command.Local, func(context.Context, struct{}) (any, error) {
		p.layer(agent.Owner) // for the health list
		var entries []entry
		for _, s := range slices.Concat(p.find(agent.Owner)) {
			entries = append(entries, entry{s.name, s.shelf.origin, s.description, s.excuse()})
		}
		return entries, nil
	})}
}

func (*plugin) ExtendCLI(prog *cli.Program) {
	prog.Root.AddCommand(cli.Group("skill", "Add, list and remove skills", addCommand(prog), listCommand(prog), removeCommand(prog)))
}

func addCommand(prog *cli.Program) *cobra.Command {
	var r request
	cmd := &cobra.Command{
		Use:   "add FOLDER|URL [NAME...]",
		Short: "Install a skill from a folder or a git repository",
		Example: `  peep skill add ./bedtime
  peep skill add https://github.com/OWNER/REPO/tree/main/skills/tea
  peep skill add git@HOST:OWNER/REPO.git tea coffee`,
		Args: cobra.MinimumNArgs(1),
	}
	cmd.Flags().StringVar(&r.path, "path", "", "look only in this `folder` of the source")
	cmd.Flags().StringVar(&r.ref, "ref", "", "the `branch`, tag or commit (default: the repository's own)")
	cmd.Flags().BoolVar(&r.all, "all", false, "take every skill that the source has")
	cmd.Flags().BoolVar(&r.replace, "replace", false, "overwrite an installed skill of the same name")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		r.source = args[0]
		for _, name := range args[1:] {
			if !goodName(name) { // which is not quoted, as it may be a second URL
				return errors.New("give one folder or URL, and after it only names of skills")
			}
			r.names = append(r.names, strings.ToLower(name))
		}
		home := homeShelf(prog.Home)
		added, err := home.add(cmd.Context(), r)
		for _, s := range home.scan() {
			if slices.Contains(added, s.name) {
				fmt.Fprintln(cmd.OutOrStdout(), console.Printable(s.welcome()))
			}
		}
		return err
	}
	return cmd
}

func (s skill) welcome() string {
	text := fmt.Sprintf("Added %s: %s", s.name, shorten(s.description, 60))
	if s.always {
		text += "\n  All of it will be in every prompt."
	}
	if excuse := s.excuse(); excuse != "" {
		text += "\n  It " + excuse + "."
	}
	return text
}

func listCommand(prog *cli.Program) *cobra.Command {
	cmd := &cobra.Command{Use: "list", Short: "List the skills, and say why any is off", Args: cobra.NoArgs}
	show := cli.Report(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		var entries []entry
		if err := prog.Call(cmd.Context(), "skill.list", nil, &entries); err != nil {
			return err
		}
		return show(entries, func(w io.Writer) {
			for _, e := range entries {
				about := cmp.Or(strings.TrimPrefix(e.Problem, "is "), shorten(e.Description, 30))
				fmt.Fprintln(w, console.Printable(e.Name+"\t"+e.From+"\t"+about))
			}
		})
	}
	return cmd
}

func removeCommand(prog *cli.Program) *cobra.Command {
	return &cobra.Command{
		Use:   "remove NAME...",
		Short: "Delete skills from the home folder",
		Args:  cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, names []string) error {
			for _, name := range names {
				if err := homeShelf(prog.Home).remove(name); err != nil {
					return err
				}
				fmt.Fprintf(cmd.OutOrStdout(), "Removed %s.\n", name)
			}
			return nil
		},
	}
}
