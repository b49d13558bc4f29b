package rig

import (
	"os"
	"os/exec"
	"slices"
	"testing"
	"time"
)

// Unshared runs the test again as root of a user namespace, with the others that
// unshare's flags name, and reports whether this is that run.
func Unshared(t *testing.T, flags ...string) bool {
	const mark = "PEEP_TEST_UNSHARED"
	if os.Getenv(mark) != "" {
		return true
	}
	unshare := Program(t, "unshare", "util-linux")
	if exec.CommandContext(t.Context(), unshare, "--map-root-user", "true").Run() != nil {
		Missing(t, "user namespaces", "run as root, or allow them with sysctl")
	}
	args := slices.Concat([]string{"--map-root-user"}, flags, []string{os.Args[0], "-test.v", "-test.run=^" + t.Name() + "$"})
	if end, ok := t.Deadline(); ok {
		args = append(args, "-test.timeout="+(time.Until(end)*9/10).String()) // in time to say where it hung
	}
	again := exec.CommandContext(t.Context(), unshare, args...)
	again.Env = append(os.Environ(), mark+"=1", "PATH="+os.Getenv("PATH")+":/usr/sbin")
	again.Stdout, again.Stderr = t.Output(), t.Output()
	Check(t, again.Run())
	return false
}
