package firmware_test

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"example.com/peep/agent"
	"example.com/peep/agent/cli"
	"example.com/peep/cmd"
	"example.com/peep/internal/rig"
)

// odd brings whatever it is given.
type odd struct {
	name, tool, command, channel string
	config                       func() any
	extend                       func(*cli.Program)
}

func (o odd) Name() string { return o.name }

func (o odd) Config() any {
	if o.config != nil {
		return o.config()
	}
	return &struct{ Sides int }{}
}

func (o odd) Tools() []agent.Tool       { return ifNamed(o.tool, agent.Tool{Name: o.tool}) }
func (o odd) Commands() []agent.Command { return ifNamed(o.command, agent.Command{Name: o.command}) }

func (o odd) Channels() ([]agent.Channel, error) {
	return ifNamed(o.channel, agent.Channel{Name: o.channel}), nil
}

func (o odd) ExtendCLI(prog *cli.Program) {
	if o.extend != nil {
		o.extend(prog)
	}
}

func (odd) RunModel(_ context.Context, t *agent.Turn) error {
	t.Say("hi")
	return nil
}

func ifNamed[T any](name string, v T) []T {
	if name == "" {
		return nil
	}
	return []T{v}
}

func peep(t *testing.T, config, line string, plugins ...agent.Plugin) error {
	home := t.TempDir()
	rig.Check(t, os.WriteFile(filepath.Join(home, "peep.yaml"), []byte(config), 0o600))
	return cmd.Run(t.Context(), append([]string{"--home", home}, strings.Fields(line)...), strings.NewReader(""), io.Discard, io.Discard, plugins...)
}

func TestPluginsThatClashAreNamed(t *testing.T) {
	adds := func(name string) func(*cli.Program) {
		return func(prog *cli.Program) { prog.Root.AddCommand(&cobra.Command{Use: name}) }
	}
	flag := func(prog *cli.Program) {
		prog.Run.Flags().SetOutput(io.Discard)
		prog.Run.Flags().Bool("loud", false, "")
	}
	for want, plugins := range map[string][]agent.Plugin{
		`two plugins named "a", a firmware_test.odd and a *firmware_test.odd`: {odd{name: "a"}, &odd{name: "a"}},
		`two plugins named "tape"`:                         {odd{name: "tape"}},
		`two tools named "roll", from a and from b`:        {odd{name: "a", tool: "roll"}, odd{name: "b", tool: "roll"}},
		`two commands named "roll", from a and from b`:     {odd{name: "a", command: "roll"}, odd{name: "b", command: "roll"}},
		`two channels named "irc", from a and from b`:      {odd{name: "a", channel: "irc"}, odd{name: "b", channel: "irc"}},
		`two commands named "status", and one is peep's`:   {odd{name: "a", command: "status"}},
		"two commands `peep roll`, from a and from b":      {odd{name: "a", extend: adds("roll")}, odd{name: "b", extend: adds("roll")}},
		"two commands `peep chat`, from peep and from a":   {odd{name: "a", extend: adds("chat")}},
		"b panicked at flag.go":                            {odd{name: "a", extend: flag}, odd{name: "b", extend: flag}},
		`"dice" is wanted by the plugin dice and by the`:   {odd{name: "dice"}, odd{name: "Dice"}},
		`"room" is wanted by peep itself and by the`:       {odd{name: "room"}},
		"a panicked at plugins_test.go":                    {odd{name: "a", config: func() any { panic("boom") }}},
		"the Config of the plugin a gives a int: return a": {odd{name: "a", config: func() any { return 6 }}},
	} {
		rig.WantError(t, peep(t, "", "run", plugins...), want)
	}
}

func TestASectionWithNoPluginIsNamed(t *testing.T) {
	rig.WantError(t, peep(t, "mqtt:\n  url: x", "ask hello", odd{name: "dice"}), `line 1: unknown key "mqtt": this build has no plugin that takes such a section`)
	rig.WantError(t, peep(t, "dize: {sides: 6}", "ask hello", odd{name: "dice"}), `unknown key "dize": the nearest known key is "dice"`)
	rig.Check(t, peep(t, "dice: {sides: 6}", "ask hello", odd{name: "Dice"}))
}
