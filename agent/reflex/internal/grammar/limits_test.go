package grammar

import (
	"errors"
	"strings"
	"testing"

	"example.com/peep/internal/rig"
)

func TestLimits(t *testing.T) {
	compile := func(pattern string) error {
		if _, faults := load("intent a: " + pattern); faults != nil {
			return errors.New(faults[0])
		}
		return nil
	}
	rig.Edge(t, maxNesting, func(n int) error { return compile(strings.Repeat("(", n) + "x" + strings.Repeat(")", n)) }, "x.txt:1", "at most 12 deep")
	rig.Edge(t, maxShuffled, func(n int) error { return compile("x" + strings.Repeat("&x", n-1)) }, "x.txt:1", "at most 8 parts")
}

func TestAccentsHoweverTheyAreSaved(t *testing.T) {
	g, faults := load("intent a: cafe\u0301\nintent b: th\xe9")
	rig.Equal(t, read(g, "Café"), []string{"{a []}"})
	rig.Equal(t, faults, []string{"x.txt:2: it is not UTF-8: save the file as UTF-8"})
}

func TestTheLimitOfSteps(t *testing.T) {
	g, _ := load("intent a: {any} y")
	readings := func(steps int) int { // the intent, its sentence and the slot take one each, and "y" one for each end of the slot
		return len(g.Read(g.Words("x y"), func(string, int) []int { return append(make([]int, steps-4), 1) }))
	}
	rig.Equal(t, []int{readings(maxSteps), readings(maxSteps + 1)}, []int{1, 0})
}
