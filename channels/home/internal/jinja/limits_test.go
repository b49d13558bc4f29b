package jinja

import (
	"strings"
	"testing"

	"example.com/peep/internal/rig"
)

func TestLimits(t *testing.T) {
	parse := func(source string) error { _, err := Parse(source); return err }
	rig.Edge(t, mostSource, func(n int) error { return parse(rig.Padded("{{ 1 }}", n)) }, "over 8192 bytes")
}

func TestTheLimitOfNesting(t *testing.T) {
	for _, nested := range []func(n int) string{
		func(n int) string { return "{{" + strings.Repeat("(", n) + "1" + strings.Repeat(")", n) + "}}" },
		func(n int) string { return strings.Repeat("{%if 1%}", n) + "1" + strings.Repeat("{%endif%}", n) },
		func(n int) string { return "{%if 0%}" + strings.Repeat("{%elif 0%}", n-1) + "{%else%}1{%endif%}" },
	} {
		text, err := render(nested(mostDepth))
		rig.Check(t, err)
		rig.Equal(t, text, "1")
		_, err = render(nested(mostDepth + 1))
		rig.WantError(t, err, "nested over 100 deep")
	}
}

func TestTheLimitOfWork(t *testing.T) {
	template, err := Parse("{{ value }}")
	rig.Check(t, err)
	rig.Edge(t, mostWork, func(n int) error { // one step, and the bytes
		_, err := template.Render(map[string]any{"value": strings.Repeat("x", n-1)})
		return err
	}, "over 4194304 steps and bytes")
}
