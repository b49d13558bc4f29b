package rules

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"

	"github.com/spf13/cobra"

	"example.com/peep/agent/cli"
	"example.com/peep/agent/rules/internal/rule"
	"example.com/peep/internal/console"
	"example.com/peep/internal/textfile"
)

func (*plugin) ExtendCLI(prog *cli.Program) {
	say := func(cmd *cobra.Command, command string, args any) error {
		var reply string
		if err := prog.Call(cmd.Context(), name+"."+command, args, &reply); err != nil {
			return err
		}
		_, err := fmt.Fprintln(cmd.OutOrStdout(), console.Printable(strings.TrimSpace(reply)))
		return err
	}
	simple := func(use, short string, args cobra.PositionalArgs) *cobra.Command {
		return &cobra.Command{Use: use, Short: short, Args: args, RunE: func(cmd *cobra.Command, words []string) error {
			return say(cmd, cmd.Name(), named{strings.Join(words, " ")})
		}}
	}
	saveFile := func(cmd *cobra.Command, path string, e edit) (err error) {
		if e.Text, err = readRule(cmd.InOrStdin(), path); err != nil {
			return err
		}
		return say(cmd, "save", e)
	}

	list := &cobra.Command{Use: "list", Short: "List the rules in plain words", Args: cobra.NoArgs}
	report := cli.Report(list)
	list.RunE = func(cmd *cobra.Command, _ []string) error {
		var rows []row
		if err := prog.Call(cmd.Context(), name, nil, &rows); err != nil {
			return err
		}
		return report(rows, func(w io.Writer) { fmt.Fprintln(w, console.Printable(listing(rows))) })
	}

	save := &cobra.Command{Use: "save FILE", Short: "Keep the rule in a YAML file, or with - on standard input", Args: cobra.ExactArgs(1)}
	check := save.Flags().Bool("check", false, "only read it back")
	save.RunE = func(cmd *cobra.Command, args []string) error { return saveFile(cmd, args[0], edit{Check: *check}) }

	change := &cobra.Command{Use: "edit NAME", Short: "Change a rule in $EDITOR", Args: cobra.MinimumNArgs(1)}
	change.RunE = func(cmd *cobra.Command, words []string) error {
		var rows []row
		if err := prog.Call(cmd.Context(), name, nil, &rows); err != nil {
			return err
		}
		var entries []*entry
		for _, r := range rows {
			entries = append(entries, &entry{id: r.ID, stored: stored{Text: r.Text}, rule: &rule.Rule{Name: r.Name}})
		}
		e, err := pick(entries, strings.Join(words, " "))
		if err != nil {
			return err
		}
		path, err := inEditor(cmd, e.Text)
		if err == nil {
			if err = saveFile(cmd, path, edit{ID: e.id, Version: e.version()}); err != nil {
				return fmt.Errorf("%w. Your text is in %s, for `peep rules save`", err, path)
			}
		}
		return errors.Join(err, os.Remove(path))
	}

	one := cobra.MinimumNArgs(1)
	prog.Root.AddCommand(cli.Group(name, "List and change the house's rules", list, save, change,
		simple("show NAME", "Print a rule as YAML", one),
		simple("pause NAME", "Keep a rule from running", one),
		simple("resume NAME", "Let a paused rule run again", one),
		simple("delete NAME", "Delete a rule", one),
		simple("why [DEVICE]", "Say what last set a device", cobra.ArbitraryArgs)))
}

func readRule(in io.Reader, path string) (string, error) {
	if path != "-" {
		f, err := os.Open(path)
		if err != nil {
			return "", err
		}
		defer f.Close()
		in = f
	}
	text, err := io.ReadAll(io.LimitReader(in, 4*rule.MaxText)) // over the limit even as UTF-16
	clean := rule.Clean(string(text))
	if err == nil && len(clean) <= rule.MaxText {
		err = textfile.Check(clean) // here, since the way to peep is JSON, which would hide the fault
	}
	return clean, err
}

// inEditor gives the path of a temporary file that the user has had their way with.
func inEditor(cmd *cobra.Command, text string) (path string, _ error) {
	f, err := os.CreateTemp("", "rule-*.yaml")
	if err != nil {
		return "", err
	}
	_, err = f.WriteString(text)
	if err = errors.Join(err, f.Close()); err != nil {
		return f.Name(), err
	}
	editor := exec.CommandContext(cmd.Context(), "sh", "-c", cmp.Or(os.Getenv("VISUAL"), os.Getenv("EDITOR"), "vi")+` "$1"`, "sh", f.Name())
	editor.Stdin, editor.Stdout, editor.Stderr = cmd.InOrStdin(), cmd.OutOrStdout(), cmd.ErrOrStderr()
	if err := editor.Run(); err != nil {
		return f.Name(), fmt.Errorf("the editor failed (%w), so the rule is as it was: set EDITOR", err)
	}
	return f.Name(), nil
}
