// Package agenttest runs plugins in a kernel on a real tape.
package agenttest

import (
	"path/filepath"
	"testing"
	"time"

	"example.com/peep/agent"
	"example.com/peep/tape"
)

// Noon is the time on the kernel's clock.
func Noon() time.Time { return time.Date(2030, time.June, 14, 12, 0, 0, 0, time.UTC) }

// Tape opens a new tape, and checks it when the test ends.
func Tape(t testing.TB) *tape.File {
	t.Helper()
	store, err := tape.Open(filepath.Join(t.TempDir(), "tape.db"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if _, err := store.Check(); err != nil {
			t.Error(err)
		}
		if err := store.Close(); err != nil {
			t.Error(err)
		}
	})
	return store
}

// Kernel sets plugins up on a store.
func Kernel(t testing.TB, store tape.Store, plugins ...agent.Plugin) *agent.Kernel {
	t.Helper()
	return Start(t, agent.Options{Device: Device(t), Plugins: plugins, Store: store, Now: Noon})
}

// Device has a home folder of its own.
func Device(t testing.TB) agent.Device {
	return agent.Device{Name: "test", Language: "en", Units: "metric", Zone: time.UTC, Home: t.TempDir()}
}

// Start makes a kernel that is closed when the test ends.
func Start(t testing.TB, opts agent.Options) *agent.Kernel {
	t.Helper()
	k, err := agent.New(opts)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(k.Close)
	return k
}

// Host sets plugins up on a new tape.
func Host(t testing.TB, plugins ...agent.Plugin) *agent.Host {
	t.Helper()
	return Kernel(t, Tape(t), plugins...).Host("test")
}

// Lines gives the whole tape, each entry as "who: text", with a ! if it failed.
func Lines(t testing.TB, store tape.Store) (lines []string) {
	t.Helper()
	for e, err := range tape.All(store, "") {
		if err != nil {
			t.Fatal(err)
		}
		who := string(e.Role)
		if e.Kind != tape.Message {
			who = string(e.Kind) + " " + e.Name
		}
		if e.Failed {
			who += "!"
		}
		lines = append(lines, who+": "+e.Text)
	}
	return lines
}
