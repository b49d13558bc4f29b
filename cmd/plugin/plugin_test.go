package plugin_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"example.com/peep/cmd/plugin"
	"example.com/peep/internal/rig"
	"example.com/peep/internal/rig/peeptest"
)

func TestMain(m *testing.M) {
	rig.Isolate()
	m.Run()
}

func read(t *testing.T, path ...string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(path...))
	rig.Check(t, err)
	return string(text)
}

type listing struct {
	Plugins []string
	Hooks   []struct {
		Hook, Rule string
		Plugins    []string
	}
}

func list(t *testing.T) (l listing) {
	rig.Check(t, json.Unmarshal([]byte(peeptest.New(t, "", plugin.New).Do("plugin", "list", "--json")), &l))
	return l
}

func TestListIsInOrder(t *testing.T) {
	out := peeptest.New(t, "a broken: [config", plugin.New).Do("plugin", "list")
	rig.Equal(t, regexp.MustCompile(`(?m)^RunModel +first +slash, loop\n(.*\n)+^Complete +first +model$`).MatchString(out), true)
	rig.Equal(t, regexp.MustCompile(`(?m)^OpenStore +first +-$`).MatchString(out), true)
	rig.Equal(t, list(t).Plugins[:2], []string{"recovery", "slash"})
}

func TestListHasEveryHookOfTheKernelWithItsRule(t *testing.T) {
	var got, want []string
	for _, h := range list(t).Hooks {
		got = append(got, h.Hook+" "+h.Rule)
	}
	hook := regexp.MustCompile(`(?m)(?:(First|Chain|All)\b.*\n(?:\t//.*\n)*)?^\t\w+ interface ?\{\s*(\w+)\(`)
	for _, m := range hook.FindAllStringSubmatch(read(t, rig.Root(), "agent", "hooks.go"), -1) {
		want = append(want, m[2]+" "+strings.ToLower(m[1]))
	}
	got = got[slices.Index(got, "Config "):slices.Index(got, "Close ")]
	slices.Sort(got)
	slices.Sort(want)
	rig.Equal(t, got, want)
}

func TestNewWritesAModuleThatResolvesOffline(t *testing.T) {
	t.Setenv("GOPROXY", "off")
	folder := filepath.Join(t.TempDir(), "my plugins", "egg-timer")
	out := peeptest.New(t, "", plugin.New).Do("plugin", "new", folder) // it finds the checkout round the test's folder
	rig.Equal(t, strings.Contains(out, "/egg-timer_greet"), true)
	rig.Equal(t, strings.Contains(read(t, folder, "plugin.go"), `Name() string  { return "egg-timer" }`), true)
	deps := strings.Fields(rig.Run(t, "go", "list", "-C", folder, "-mod=readonly", "-deps", "-test"))
	rig.Equal(t, slices.Contains(deps, "example.com/peep/cmd/standard") && slices.Contains(deps, "example.com/peep/agent/plugintest"), true)
}

func TestNewRefuses(t *testing.T) {
	peep, old := peeptest.New(t, "", plugin.New), t.TempDir()
	rig.Check(t, os.WriteFile(filepath.Join(old, "go.mod"), []byte("module example.com/peep\r\n"), 0o600))
	t.Chdir(t.TempDir())
	rig.Check(t, os.MkdirAll("mine/notes", 0o700))
	for want, args := range map[string][]string{
		"give the plugin one name":  {},
		`"My Dice" cannot name`:     {"My Dice"},
		`"9lives" cannot name`:      {"9lives"},
		"a setting named loop":      {"loop"},
		"a setting named room":      {"room"},
		"name your checkout with":   {"dice"},
		"mine is no checkout":       {"dice", "--source", "mine"},
		"the checkout is older":     {"dice", "--source", old},
		"mine is there already, an": {"mine", "--source", rig.Root()},
	} {
		_, err := peep.Try("", append([]string{"plugin", "new"}, args...)...)
		rig.WantError(t, err, want)
	}
	left, _ := filepath.Glob("*/*")
	rig.Equal(t, left, []string{"mine/notes"})
}
