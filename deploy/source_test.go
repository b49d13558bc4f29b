package deploy_test

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"example.com/peep/internal/rig"
)

// The real Makefile, in a checkout that is cut down so that it builds at once.
func TestAMainOfYourOwn(t *testing.T) {
	t.Setenv("GOPROXY", "off")
	t.Setenv("MAKEFLAGS", "")
	t.Setenv("PEEP_MAIN", "")
	makefile, err := os.ReadFile(filepath.Join(rig.Root(), "Makefile"))
	rig.Check(t, err)
	checkout, own := filepath.Join(t.TempDir(), "peep's $own"), filepath.Join(t.TempDir(), "Ada's $(dice)")
	const main = "package main\nimport \"example.com/peep/cmd\"\nfunc main() { cmd.Main(%q) }"
	write(t, checkout, "Makefile", string(makefile))
	write(t, checkout, "go.mod", "module example.com/peep\ngo 1.26.0")
	write(t, checkout, "internal/build.flags", "-tags=shipped")
	write(t, checkout, "cmd/cmd.go", "//go:build shipped\npackage cmd\nvar version string\nfunc Main(who string) { print(who, version) }")
	write(t, checkout, "cmd/peep/main.go", fmt.Sprintf(main, "standard build "))
	write(t, own, "main.go", fmt.Sprintf(main, "own build "))
	write(t, own, "go.mod", fmt.Sprintf("module dice\ngo 1.26.0\nrequire example.com/peep v0.0.0\nreplace example.com/peep => %q", checkout))

	for word, want := range map[string]string{"MAIN=" + own: "own build 7", "MAIN=example.com/peep/cmd/peep": "standard build 7", "A=": "standard build 7"} {
		rig.Run(t, rig.Program(t, "make", "make"), "-C", checkout, "build", "VERSION=7", word)
		out, err := exec.Command(filepath.Join(checkout, "bin", "peep")).CombinedOutput()
		rig.Check(t, err)
		rig.Equal(t, string(out), want)
	}

	w := newWorkstation(t, "voice: {mic: off}")
	t.Setenv("ARRIVES", "99999999")
	for source, want := range map[string]string{own: "own build ", checkout: "standard build "} {
		_, err = w.Try("", "deploy", "pi@board", "--source", source, "--wake-from", w.board)
		rig.Check(t, err)
		built, err := os.ReadFile(filepath.Join(checkout, "dist", "peep-linux-arm64"))
		rig.Check(t, err)
		rig.Equal(t, bytes.Contains(built, []byte(want)), true)
		rig.Check(t, os.RemoveAll(filepath.Join(checkout, "dist")))
	}
	_, err = w.Try("", "deploy", "pi@board", "--source", t.TempDir(), "--wake-from", w.board)
	rig.WantError(t, err, "give --source a checkout")
}
