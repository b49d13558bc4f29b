package rig

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
)

// Run runs a program at the top of the checkout, and returns its standard output.
func Run(t testing.TB, program string, args ...string) string {
	t.Helper()
	var stderr strings.Builder
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Dir, cmd.Stderr, cmd.Env = Root(), &stderr, append(os.Environ(), "CGO_ENABLED=0")
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s", cmd, err, &stderr)
	}
	return string(out)
}

// Build compiles a main package, such as "./cmd/peep", as `make build` would, and returns the binary's path.
func Build(t testing.TB, pkg string) string {
	t.Helper()
	binary := filepath.Join(t.TempDir(), "peep")
	flags, err := os.ReadFile(filepath.Join(Root(), "internal", "build.flags"))
	Check(t, err)
	Run(t, "go", slices.Concat([]string{"build", "-o", binary}, regexp.MustCompile(`(?m)^-.*`).FindAllString(string(flags), -1), []string{pkg})...)
	return binary
}

// Start runs cmd until stop, or the end of the test, sends it SIGTERM.
func Start(t testing.TB, cmd *exec.Cmd) (out *Output, stop func() error) {
	t.Helper()
	out, stop = start(t, cmd)
	t.Cleanup(func() {
		if _ = stop(); t.Failed() {
			t.Logf("%s:\n%.4000s", filepath.Base(cmd.Path), out)
		}
	})
	return out, stop
}

func start(t testing.TB, cmd *exec.Cmd) (out *Output, stop func() error) {
	t.Helper()
	out = new(Output)
	cmd.Stdout, cmd.Stderr = out, out
	Check(t, cmd.Start())
	var err error
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		err = cmd.Wait()
		out.End(err)
	}()
	return out, func() error {
		_ = cmd.Process.Signal(syscall.SIGTERM) // it may have ended already
		<-ended
		return err
	}
}

// StartVictim is [Start] for a program that the test will end with SIGKILL.
func StartVictim(t testing.TB, cmd *exec.Cmd) (out *Output, kill func()) {
	t.Helper()
	out, stop := start(t, cmd)
	kill = func() { _ = cmd.Process.Kill(); _ = stop() } // it may have ended already
	t.Cleanup(func() {
		alive := cmd.Process.Signal(syscall.Signal(0)) == nil
		if kill(); alive && t.Failed() { // not each of a thousand
			t.Logf("%s:\n%.4000s", filepath.Base(cmd.Path), out)
		}
	})
	return out, kill
}
