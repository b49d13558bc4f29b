package agent_test

import (
	"fmt"
	"testing"

	"example.com/peep/agent"
	"example.com/peep/internal/rig"
	"example.com/peep/internal/rig/agenttest"
	"example.com/peep/tape"
)

// forgetful leaves the disk out of the measure.
type forgetful struct{ tape.Store }

func (forgetful) Commit(tape.Batch) error { return nil }

// BenchmarkTurn makes 100 calls of hooks.
func BenchmarkTurn(b *testing.B) {
	plugins := []agent.Plugin{says("hi")}
	for i := range 14 {
		plugins = append(plugins, probe{fmt.Sprint(i), func(string) error { return nil }})
	}
	host := agenttest.Kernel(b, forgetful{agenttest.Tape(b)}, plugins...).Host("test")
	for b.Loop() {
		_, err := host.Ask(b.Context(), from("me", "hello"))
		rig.Check(b, err)
	}
}
