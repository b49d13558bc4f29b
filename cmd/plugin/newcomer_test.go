//go:build e2e

package plugin_test

import (
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"example.com/peep/internal/rig"
	"example.com/peep/internal/rig/modeltest"
)

// It types the first block of docs/plugins.md, outside the checkout and with no network.
func TestANewcomerFollowsTheDocs(t *testing.T) {
	status := func() string { return rig.Run(t, "git", "status", "--porcelain") }
	before, desk, home := status(), t.TempDir(), t.TempDir()
	rig.Check(t, os.MkdirAll(filepath.Join(desk, "src"), 0o700))
	rig.Check(t, os.Symlink(rig.Root(), filepath.Join(desk, "src", "peep")))
	t.Setenv("PATH", filepath.Dir(rig.Build(t, "./cmd/peep"))+":"+os.Getenv("PATH"))
	t.Setenv("GOPROXY", "off")
	t.Setenv("PEEP_HOME", home)

	steps := regexp.MustCompile("(?s)```sh\n(peep plugin new .*?)```").FindStringSubmatch(read(t, rig.Root(), "docs", "plugins.md"))[1]
	shell := exec.CommandContext(t.Context(), "sh", "-ec", strings.ReplaceAll(steps, "~/", ""))
	shell.Dir, shell.Env = desk, append(os.Environ(), "CGO_ENABLED=0")
	if out, err := shell.CombinedOutput(); err != nil || !strings.Contains(string(out), "Hello, Ada!") {
		t.Fatalf("%v:\n%s", err, out)
	}

	model := modeltest.New(t, modeltest.Call("dice_greet", `{"name":"Grace"}`), modeltest.Say("I have greeted her."))
	config := model.Config() + "web: off\nbroker: off\ndice: {greeting: Ahoy}\n"
	rig.Check(t, os.WriteFile(filepath.Join(home, "peep.yaml"), []byte(config), 0o600))
	run := exec.Command(filepath.Join(desk, "dice", "peep"), "run", "--mic", "off", "--speaker", "off")
	typed, err := run.StdinPipe()
	rig.Check(t, err)
	out, _ := rig.Start(t, run)
	_, err = io.WriteString(typed, "Please greet Grace.\n")
	rig.Check(t, err)
	out.Await(t, "I have greeted her.")
	rig.Equal(t, model.Requests()[1].Last(), "Ahoy, Grace!")
	rig.Equal(t, status(), before)
}
