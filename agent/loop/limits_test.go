package loop

import (
	"slices"
	"testing"

	"example.com/peep/agent"
	"example.com/peep/internal/rig"
)

func TestLimitsOfAMessage(t *testing.T) {
	admit := func(count, size int) error {
		image := []byte(rig.Padded("GIF89a", size))
		return new(plugin).Admit(t.Context(), &agent.Message{Images: slices.Repeat([][]byte{image}, count)})
	}
	rig.Edge(t, maxImages, func(n int) error { return admit(n, 10) }, "4 images")
	rig.Edge(t, maxImageBytes, func(n int) error { return admit(1, n) }, "5 MiB together")
}
