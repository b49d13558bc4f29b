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
