package mention_test

import (
	"strings"
	"testing"

	"example.com/peep/internal/erase/mention"
	"example.com/peep/internal/rig"
)

func TestTheLimitOfLength(t *testing.T) {
	rig.Edge(t, mention.Longest, func(n int) error { _, err := mention.Of(strings.Repeat("x", n)); return err }, "the limit is 4096")
}
