// Package rig holds what peep's tests share: the way to outside data and
// programs, and the rule for when one of them is absent.
package rig

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"
)

// Root is the top folder of the checkout.
func Root() string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(file), "..", "..")
}

// Missing skips the test, or under CI=true fails it, saying how to get what it lacks.
func Missing(t testing.TB, what, how string) {
	t.Helper()
	stop := t.Skipf
	if os.Getenv("CI") == "true" {
		stop = t.Fatalf
	}
	stop("%s is missing: %s", what, how)
}

// Data is the path of a recording or model in the shared data folder, which is
// $PEEP_DATA or else ../shared/data beside the checkout.
func Data(t testing.TB, name string) string {
	t.Helper()
	dir := os.Getenv("PEEP_DATA")
	if dir == "" {
		dir = filepath.Join(Root(), "..", "shared", "data")
	}
	path := filepath.Join(dir, name)
	if _, err := os.Stat(path); err != nil {
		Missing(t, path, "put the test data in ../shared/data or name its folder in PEEP_DATA (docs/testing.md)")
	}
	return path
}

// Program is the path of a program that the named Debian package provides.
func Program(t testing.TB, name, pkg string) string {
	t.Helper()
	for _, try := range []string{name, "/usr/sbin/" + name} {
		if path, err := exec.LookPath(try); err == nil {
			return path
		}
	}
	Missing(t, name, "apt-get install "+pkg)
	return ""
}
