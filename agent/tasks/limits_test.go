package tasks

import (
	"strings"
	"testing"

	"example.com/peep/internal/rig"
)

func TestTheLimitOfAGoal(t *testing.T) {
	inHouse(t, func(t *testing.T, h *house) {
		rig.Equal(t, strings.HasPrefix(h.start(strings.Repeat("x", maxGoal)), "error"), false)
		rig.Equal(t, h.start(strings.Repeat("y", maxGoal+1)), "error: the text has 8001 bytes and the limit is 8000: shorten it")
	})
}

func TestTheLimitOfAResult(t *testing.T) {
	inHouse(t, func(t *testing.T, h *house) {
		goal := strings.Repeat("é", maxResult-len("Did ."))
		h.start(goal)
		h.start(goal + "!")
		rig.Equal(t, h.heard(), []string{"ada: Task 1 is done. Did " + goal + ".", "ada: Task 2 is done. Did " + goal + "!…"})
	})
}
