// Package manual holds the docs to the product: all that a user can set, type or
// subscribe to is in them, their examples load, and their links lead somewhere.
package manual

import (
	"cmp"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"example.com/peep/agent"
	"example.com/peep/agent/cli"
	"example.com/peep/cmd"
	"example.com/peep/cmd/standard"
	"example.com/peep/internal/firmware"
	"example.com/peep/internal/rig"
	"example.com/peep/internal/rig/agenttest"
)

func TestMain(m *testing.M) {
	rig.Isolate()
	m.Run()
}

// read gives the texts of the files that match, by path.
func read(t *testing.T, patterns ...string) map[string]string {
	texts := map[string]string{}
	for _, pattern := range patterns {
		paths, err := filepath.Glob(filepath.Join(rig.Root(), pattern))
		rig.Check(t, err)
		for _, path := range paths {
			text, err := os.ReadFile(path)
			rig.Check(t, err)
			texts[path] = string(text)
		}
	}
	return texts
}

func pages(t *testing.T) map[string]string { return read(t, "README.md", "docs/*.md") }

// documented reports whether one page matches all the patterns.
func documented(pages map[string]string, patterns ...string) bool {
	var all []*regexp.Regexp
	for _, pattern := range patterns {
		all = append(all, regexp.MustCompile(pattern))
	}
	for _, text := range pages {
		if !slices.ContainsFunc(all, func(r *regexp.Regexp) bool { return !r.MatchString(text) }) {
			return true
		}
	}
	return false
}

func captures(pattern, text string) (found []string) {
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		found = append(found, match[1])
	}
	return found
}

// keys gives the path of each key below a type.
func keys(path []string, of reflect.Type) (all [][]string) {
	for of.Kind() == reflect.Pointer || of.Kind() == reflect.Slice {
		of = of.Elem()
	}
	if all = append(all, path); of.Kind() != reflect.Struct {
		return all
	}
	for _, f := range reflect.VisibleFields(of) {
		if _, bare := f.Tag.Lookup("bare"); f.IsExported() && !f.Anonymous && !bare {
			all = append(all, keys(append(slices.Clip(path), cmp.Or(f.Tag.Get("yaml"), strings.ToLower(f.Name))), f.Type)...)
		}
	}
	return all
}

func TestEveryConfigKey(t *testing.T) {
	pages := pages(t)
	asKey := func(name string) string { return "(?m)[`.]" + name + "[`.:]|(^|[ {])" + name + ":" }
	for _, p := range standard.Plugins() {
		if c, ok := p.(agent.Configurable); ok {
			for _, path := range keys([]string{p.Name()}, reflect.TypeOf(c.Config())) {
				if !documented(pages, asKey(path[0]), asKey(path[len(path)-1])) {
					t.Errorf("no page has the key %s", strings.Join(path, "."))
				}
			}
		}
	}
}

type spy struct{ root *cobra.Command }

func (*spy) Name() string               { return "spy" }
func (s *spy) ExtendCLI(p *cli.Program) { s.root = p.Root }

func TestEveryCommandLine(t *testing.T) {
	pages, s := pages(t), &spy{}
	rig.Check(t, cmd.Run(t.Context(), []string{"version"}, nil, io.Discard, t.Output(), standard.Plugins(s)...))
	for _, c := range s.root.Commands() {
		if c.Hidden || c.Name() == "help" {
			continue
		} else if !documented(pages, c.CommandPath()+`\b`) {
			t.Errorf("no page has %s", c.CommandPath())
		}
		for _, sub := range c.Commands() {
			if !sub.Hidden && c.Name() != "completion" && !documented(pages, c.CommandPath(), "("+c.Name()+" |`)"+sub.Name()+`\b`) {
				t.Errorf("no page has %s", sub.CommandPath())
			}
		}
	}
}

func TestEveryRemoteAndSlashCommand(t *testing.T) {
	pages, kernel := pages(t), agenttest.Kernel(t, agenttest.Tape(t), standard.Plugins()...)
	commands, err := kernel.Commands()
	rig.Check(t, err)
	for _, c := range commands {
		if c.Level != 0 && !documented(pages, "`"+regexp.QuoteMeta(c.Name)+"[` ]") {
			t.Errorf("no page has the command %s", c.Name)
		}
	}
	slashes := captures(`(?m)^(/[a-z]+)`, agenttest.Ask(t, kernel.Host("test"), agenttest.From("me", agent.Owner, "/help")))
	rig.Equal(t, slices.Contains(slashes, "/tape"), true)
	for _, name := range slashes {
		if !documented(pages, "`"+name+"[` ]") {
			t.Errorf("no page has %s", name)
		}
	}
}

func TestEveryTopic(t *testing.T) {
	var topics []string
	for path, source := range read(t, "channels/internal/link/*.go", "channels/rooms/*.go") {
		if strings.HasSuffix(path, "_test.go") {
			continue
		}
		for _, list := range captures(`(?:topic:|Topic +=|Filters += \[\]string\{) *((?:"[^"]+"(?:, )?)+)`, source) {
			topics = append(topics, captures(`"([a-z]+)`, list)...)
		}
	}
	rig.Equal(t, slices.Contains(topics, "in") && slices.Contains(topics, "stream"), true)
	for _, topic := range topics {
		if !documented(read(t, "docs/mqtt.md"), "`"+topic+"[`/]") {
			t.Errorf("mqtt.md lacks the topic %s", topic)
		}
	}
}

// An example that is no peep.yaml says what it is in a comment on its first line.
func TestExamplesLoad(t *testing.T) {
	for path, text := range pages(t) {
		for _, example := range captures("(?s)```yaml\n(.*?)```", text) {
			if regexp.MustCompile(`^# \S+\.yaml`).MatchString(example) {
				continue
			}
			for _, name := range captures(`\$\{(\w+)\}`, example) {
				t.Setenv(name, "value")
			}
			options := firmware.Options{Home: t.TempDir(), Plugins: standard.Plugins()}
			rig.Check(t, os.WriteFile(options.ConfigPath(), []byte(example), 0o600))
			if err := options.CheckConfig(); err != nil {
				t.Errorf("%s: %v\n%s", filepath.Base(path), err, example)
			}
		}
	}
}

func TestLinksLeadSomewhere(t *testing.T) {
	pages := pages(t)
	anchor := func(heading string) string {
		return strings.ReplaceAll(regexp.MustCompile(`[^\pL\pN _-]`).ReplaceAllString(strings.ToLower(heading), ""), " ", "-")
	}
	for path, text := range pages {
		if name := filepath.Base(path); name != "README.md" && !strings.Contains(pages[filepath.Join(rig.Root(), "README.md")], "(docs/"+name) {
			t.Errorf("the README does not list %s", name)
		}
		for _, link := range captures(`\]\(([^):]+)\)`, regexp.MustCompile("(?s)```.*?```").ReplaceAllString(text, "")) {
			file, place, _ := strings.Cut(link, "#")
			target := filepath.Join(filepath.Dir(path), cmp.Or(file, filepath.Base(path)))
			_, err := os.Stat(target)
			if err != nil || place != "" && !slices.ContainsFunc(captures(`(?m)^#+ (.*)`, pages[target]), func(h string) bool { return anchor(h) == place }) {
				t.Errorf("%s: %s leads nowhere", filepath.Base(path), link)
			}
		}
	}
}
