package rule

import (
	"fmt"
	"strings"
	"testing"

	"example.com/peep/internal/rig"
)

func TestLimits(t *testing.T) {
	parse := func(name, do string, size int) error {
		_, err := Parse(rig.Padded(fmt.Sprintf("{name: %s, when: {at: 7am}, do: [%s]}", name, do), size))
		return err
	}
	rig.Edge(t, MaxText, func(n int) error { return parse("a", "say: b", n) }, "the limit is 8192")
	rig.Edge(t, maxName, func(n int) error { return parse(strings.Repeat("a", n), "say: b", MaxText) }, "at most 80 bytes")
	rig.Edge(t, maxClauses, func(n int) error { return parse("a", strings.Repeat("say: b,", n), MaxText) }, "more than 16 parts")
	rig.Edge(t, maxValue, func(n int) error { return parse("a", "say: "+strings.Repeat("b", min(n, 8*maxValue)), MaxText) }, "at most 1000 bytes")
}

func TestALineThatIsNotUTF8IsNamed(t *testing.T) {
	rig.Equal(t, readBack(world(), "when: {at: 7am}\r\nname: caf\xe9"), "error: line 2 is not UTF-8: save the file as UTF-8")
}
