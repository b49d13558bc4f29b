package when

import (
	"fmt"
	"testing"

	"example.com/peep/internal/rig"
)

func TestLimits(t *testing.T) {
	rig.Edge(t, maxText, func(n int) error { _, err := Parse(rig.Padded("7pm", n)); return err }, "the limit is 100")
	rig.Edge(t, int(MaxSpan.Seconds()), func(n int) error { _, err := Span(fmt.Sprint(n, "s")); return err }, "from a second to a year")
}
