// Package shape holds the code to the layout in docs/architecture.md.
package shape

import (
	"bytes"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"example.com/peep/internal/rig"
)

const module = "example.com/peep/"

// layer numbers a package from the top; most of those under internal have none.
func layer(pkg string) int {
	return slices.IndexFunc([]string{
		`examples/|cmd(/|$)`, `deploy`, `(internal/)?firmware`, `channels/`, `agent/`, `channels$`, `agent$`, `audio|tape|internal/(audio|display)`,
	}, func(pattern string) bool {
		return regexp.MustCompile("^" + module + "(" + pattern + ")").MatchString(pkg)
	})
}

// Whole chains of imports count, so that internal packages are no way round.
func TestImportsRunDownward(t *testing.T) {
	for line := range strings.Lines(rig.Run(t, "go", "list", "-f", `{{.ImportPath}} {{join .Deps " "}}`, "./...")) {
		deps := strings.Fields(line)
		pkg := deps[0]
		if layer(pkg) < 0 && !strings.HasPrefix(pkg, module+"internal/") {
			t.Errorf("%s has no place in the layout", pkg)
		}
		for _, dep := range deps[1:] {
			if at := layer(dep); at >= 0 && at < layer(pkg) {
				t.Errorf("%s imports %s, which stands above it", pkg, dep)
			}
			if layer(pkg) >= 0 && !strings.HasSuffix(pkg, "test") && (dep == "testing" || dep == "html/template" || dep == "time/tzdata") {
				t.Errorf("%s imports %s, which does not belong in the binary", pkg, dep)
			}
		}
	}
}

// Whoever has built peep can then test a plugin with no network.
func TestKitsNeedNoModuleOfTheirOwn(t *testing.T) {
	modules := func(pkgs ...string) []string {
		return strings.Fields(rig.Run(t, "go", append([]string{"list", "-deps", "-f", "{{with .Module}}{{.Path}}{{end}}"}, pkgs...)...))
	}
	product := modules("./cmd/peep")
	rig.Equal(t, slices.DeleteFunc(modules("./agent/plugintest", "./tape/tapetest"), func(m string) bool { return slices.Contains(product, m) }), nil)
}

// These prove that a stranger could have written them.
func TestToysUseOnlyWhatAnyPluginCan(t *testing.T) {
	for _, pkg := range []string{"./channels/folotoy/...", "./channels/xiaoai/..."} {
		imports := strings.Fields(rig.Run(t, "go", "list", "-f", `{{join .Imports " "}}`, pkg))
		rig.Equal(t, slices.Contains(imports, module+"agent"), true)
		for _, imported := range imports {
			if slices.Contains(strings.Split(imported, "/"), "internal") {
				t.Errorf("%s imports %s, which a plugin from outside cannot", pkg, imported)
			}
		}
	}
}

func TestKernelIsSmallAndOffline(t *testing.T) {
	var lines int
	for name := range strings.FieldsSeq(rig.Run(t, "go", "list", "-f", `{{join .GoFiles " "}}`, "./agent")) {
		text, err := os.ReadFile(filepath.Join(rig.Root(), "agent", name))
		rig.Check(t, err)
		lines += bytes.Count(text, []byte("\n"))
	}
	if t.Log(lines, "lines"); lines == 0 || lines > 1200 {
		t.Error("the kernel's budget is 1,200 lines")
	}
	rig.Equal(t, regexp.MustCompile(`(?m)^(net|os/exec)$`).FindAllString(rig.Run(t, "go", "list", "-deps", "./agent"), -1), nil)
}

func TestPluginsThatAreLeftOutLeaveNoTrace(t *testing.T) {
	code := regexp.MustCompile(`paho|periph|malgo|flac|peep/(internal/)?(audio|display)`)
	words := regexp.MustCompile(`(?i)\b(mqtt|broker|audio|mic|microphone|speaker|voice|wake|eyes|sound)\b`)
	for pkg, want := range map[string]bool{"./examples/terminal": false, "./cmd/peep": true} {
		binary, help := rig.Build(t, pkg), ""
		for _, command := range []string{"help", "run", "init", "ask", "chat", "status"} {
			help += rig.Run(t, binary, command, "--help")
		}
		rig.Equal(t, code.MatchString(rig.Run(t, "go", "tool", "nm", binary)), want)
		rig.Equal(t, words.MatchString(help+rig.Run(t, binary)), want)
	}
}
