// Package rig holds what peep's tests share: the way to outside data and
// programs, and the rule for when one of them is absent.
package rig

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

// Root is the top folder of the checkout.
func Root() string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(file), "..", "..")
}

// Local is a path among what `make` downloads: in $PEEP_LOCAL, else in .local.
func Local(parts ...string) string {
	dir := os.Getenv("PEEP_LOCAL")
	if dir == "" {
		dir = ".local"
	}
	if !filepath.IsAbs(dir) {
		dir = filepath.Join(Root(), dir)
	}
	return filepath.Join(dir, filepath.Join(parts...))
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

// Isolate keeps a test binary, and what it starts, from the user's own keys,
// servers and proxies. Call it from TestMain.
func Isolate() {
	for _, pair := range os.Environ() {
		name, _, _ := strings.Cut(pair, "=")
		if upper := strings.ToUpper(name); strings.HasSuffix(upper, "_API_KEY") || upper == "OPENAI_BASE_URL" || upper == "PEEP_HOME" ||
			upper == "HTTP_PROXY" || upper == "HTTPS_PROXY" || upper == "ALL_PROXY" || upper == "NO_PROXY" {
			os.Unsetenv(name)
		}
	}
}

// WantError fails the test unless err is one line that has all of these parts.
func WantError(t testing.TB, err error, parts ...string) {
	t.Helper()
	if err == nil {
		t.Fatalf("no error; want one with %q", parts)
	}
	for _, part := range parts {
		if !strings.Contains(err.Error(), part) || strings.Contains(err.Error(), "\n") {
			t.Errorf("the error is %q; want one line with %q", err, part)
		}
	}
}

// Equal fails the test, showing the difference, unless got is want.
func Equal[T any](t testing.TB, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

// Check ends the test if err is not nil.
func Check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
