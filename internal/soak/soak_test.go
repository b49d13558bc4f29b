//go:build soak && linux

// Package soak does to peep what years on a shelf would. Each test is bounded,
// and logs the figures of docs/reliability.md.
//
// PEEP_SOAK_SCALE, such as 0.05, shortens every test. PEEP_SOAK_SEED picks other
// points for the faults.
package soak

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"example.com/peep/internal/rig"
)

func TestMain(m *testing.M) {
	rig.Isolate()
	m.Run()
}

// scaled is how many of a full run's n this run does.
func scaled(t *testing.T, n int) int {
	scale, err := strconv.ParseFloat(cmp.Or(os.Getenv("PEEP_SOAK_SCALE"), "1"), 64)
	rig.Check(t, err)
	return max(1, int(float64(n)*scale))
}

func seeded(t *testing.T) *rand.Rand {
	seed, err := strconv.ParseUint(cmp.Or(os.Getenv("PEEP_SOAK_SEED"), "1"), 10, 64)
	rig.Check(t, err)
	return rand.New(rand.NewPCG(seed, 0))
}

func within(random *rand.Rand, d time.Duration) time.Duration {
	return time.Duration(random.Int64N(int64(d)))
}

func write(t *testing.T, dir, name, text string) {
	t.Helper()
	rig.Check(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
}

// run is `peep run` with no sound, after a prefix such as "ip netns exec board".
func run(binary, home string, prefix ...string) *exec.Cmd {
	args := slices.Concat(prefix, []string{binary, "--home", home, "run", "--mic", "off", "--speaker", "off"})
	return exec.Command(args[0], args[1:]...)
}

// figure is the number after a name in a file of /proc or /sys.
func figure(t *testing.T, path, name string) int {
	t.Helper()
	text, err := os.ReadFile(path)
	rig.Check(t, err)
	words := strings.Fields(string(text))
	at := slices.Index(words, name)
	if at < 0 {
		t.Fatalf("%s has no %s", path, name)
	}
	n, err := strconv.Atoi(words[at+1])
	rig.Check(t, err)
	return n
}

func median[T cmp.Ordered](values []T) T { return slices.Sorted(slices.Values(values))[len(values)/2] }

func spread(times []time.Duration) string {
	return fmt.Sprintf("%v at the median, %v at most", median(times).Round(time.Millisecond), slices.Max(times).Round(time.Millisecond))
}
