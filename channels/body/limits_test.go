package body

import (
	"fmt"
	"strings"
	"testing"

	"example.com/peep/internal/board/profile"
	"example.com/peep/internal/rig"
	"example.com/peep/internal/rig/agenttest"
)

func TestLimitsAtTheirEdges(t *testing.T) {
	host := agenttest.Host(t)
	rig.Edge(t, mostParts, func(n int) error {
		p := New().(*plugin)
		for i := range n {
			p.config.Inputs = append(p.config.Inputs, profile.Input{Name: fmt.Sprint("b", i), Kind: "off"})
		}
		return p.Setup(host)
	}, "the limit is 32")
	p := New().(*plugin)
	rig.Edge(t, mostDo, func(n int) error {
		_, err := p.newInput(profile.Input{Pin: "17", Do: strings.Repeat("x", n)}).wires()
		return err
	}, "the limit is 1000")
	rig.Edge(t, mostAbout, func(n int) error {
		_, err := p.newOutput(profile.Output{Pin: "17", About: strings.Repeat("x", n)}).wires()
		return err
	}, "the limit is 200")
}
