//go:build e2e

package guest

import (
	"os/exec"
	"strings"
	"testing"
)

func TestBootGivesTheScriptsVerdict(t *testing.T) {
	for _, c := range []struct{ name, script, console, err string }{
		{"pass", "uname -m", "aarch64", ""},
		{"fail", "echo before; false; true", "before", "exited with 1"},
		{"power cut", "poweroff -f", "", "stopped before"},
	} {
		t.Run(c.name, func(t *testing.T) {
			console, err := Machine{}.Boot(t, c.script)
			if (err == nil) != (c.err == "") || err != nil && !strings.Contains(err.Error(), c.err) || !strings.Contains(console, c.console) {
				t.Errorf("got %v, want %q and %q on the console:\n%s", err, c.err, c.console, console)
			}
		})
	}
}

func TestUserRunsAnArm64Program(t *testing.T) {
	out, err := exec.Command(User(t, "arm64"), unpacked(t, "busybox-static", "arm64")+"/bin/busybox", "uname", "-m").Output()
	if string(out) != "aarch64\n" {
		t.Errorf("uname -m said %q, %v", out, err)
	}
}
