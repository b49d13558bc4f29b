package jinja

import (
	"testing"

	"example.com/peep/internal/rig"
)

func TestLimits(t *testing.T) {
	parse := func(source string) error { _, err := Parse(source); return err }
	rig.Edge(t, mostSource, func(n int) error { return parse(rig.Padded("{{ 1 }}", n)) }, "over 8192 bytes")
}
