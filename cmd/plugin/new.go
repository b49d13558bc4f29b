package plugin

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"example.com/peep/agent"
	"example.com/peep/agent/cli"
)

// A new plugin is a copy of this example, with its name in the example's place.
// So it is code that is tested, and that suits the checkout which it will be built with.
const starter = "starter"

// taken are the keys of peep.yaml that no listed plugin owns.
var taken = []string{"name", "room", "timezone", "language", "location", "units", "tape"}

func newCommand(prog *cli.Program) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "new NAME",
		Short: "Write a Go module with a plugin, its test, and a peep that has it",
		Long: "Write a Go module with a plugin, its test, and a peep that has it beside the standard ones.\n" +
			"It goes in the new folder NAME, which may be a path, and is built with your checkout of peep.",
		Example: "  peep plugin new dice --source ~/src/peep",
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 {
				return errors.New("give the plugin one name, as in `peep plugin new dice`")
			}
			return nil
		},
	}
	source := cmd.Flags().String("source", "", "the `folder` of peep's checkout (default: the one round this folder, or round this binary)")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		folder := filepath.Clean(args[0])
		name := filepath.Base(folder)
		if err := checkName(name, prog.Plugins); err != nil {
			return err
		}
		checkout, err := findCheckout(*source)
		if err != nil {
			return err
		}
		files, err := module(checkout, name)
		if err != nil {
			return fmt.Errorf("%w: the checkout is older than this peep, or not whole: update it", err)
		}
		if err := write(folder, files); err != nil {
			return err
		}
		fmt.Fprintf(cmd.OutOrStdout(), nextSteps, name, folder, checkout)
		return nil
	}
	return cmd
}

const nextSteps = `The plugin %[1]s is in %[2]s/plugin.go, and is built with %[3]s. In its folder:

  go test
  go build -o peep
  ./peep ask "/%[1]s_greet Ada"    # calls its tool, with no model
  ./peep run

docs/plugins.md in the checkout has the hooks, and how to put this peep on a board.
`

// checkName allows what can be a config section, a part of a tool's name and of a module's path.
func checkName(name string, plugins []agent.Plugin) error {
	if !regexp.MustCompile(`^[a-z][a-z0-9_-]{0,31}$`).MatchString(name) {
		return fmt.Errorf("%.40q cannot name a plugin: use up to 32 of a-z, 0-9, - and _, starting with a letter", name)
	}
	if slices.Contains(taken, name) || slices.ContainsFunc(plugins, func(p agent.Plugin) bool { return p.Name() == name }) {
		return fmt.Errorf("peep already has a plugin or a setting named %s: choose another name", name)
	}
	return nil
}

// module gives the new module's files.
func module(checkout, name string) (map[string]string, error) {
	files := map[string]string{".gitignore": "/peep\n"}
	for _, path := range []string{"main.go", "plugin.go", "plugin_test.go"} {
		text, err := os.ReadFile(filepath.Join(checkout, "examples", starter, path))
		if err != nil {
			return nil, err
		}
		files[path] = strings.ReplaceAll(string(text), starter, name)
	}
	// With peep's own requirements and sums, it builds from the module cache, with no network.
	mod, errMod := os.ReadFile(filepath.Join(checkout, "go.mod"))
	sum, errSum := os.ReadFile(filepath.Join(checkout, "go.sum"))
	files["go.sum"] = string(sum)
	files["go.mod"] = moduleLine().ReplaceAllLiteralString(string(mod), "module example.org/peep-"+name) +
		fmt.Sprintf("\nrequire %[1]s v0.0.0\n\nreplace %[1]s => %[2]q\n", modulePath, checkout)
	return files, errors.Join(errMod, errSum)
}

// write makes the whole folder or nothing. It takes one that is there only if that is empty.
func write(folder string, files map[string]string) (err error) {
	if found, _ := os.ReadDir(folder); len(found) > 0 { // MkdirAll meets any fault
		return fmt.Errorf("%s is there already, and not empty: choose another name or place", folder)
	}
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return fmt.Errorf("%w: choose another name or place", err)
	}
	for name, text := range files {
		if err = os.WriteFile(filepath.Join(folder, name), []byte(text), 0o666); err != nil {
			break
		}
	}
	if err != nil {
		for name := range files {
			_ = os.Remove(filepath.Join(folder, name)) // some were never written
		}
	}
	return err
}
