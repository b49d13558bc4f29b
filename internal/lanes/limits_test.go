package lanes

import (
	"fmt"
	"testing"

	"example.com/peep/internal/rig"
	"example.com/peep/tape"
)

func TestLimits(t *testing.T) {
	join := func(sessions int) func(int) error {
		return func(n int) (err error) {
			var q Queue
			for i := 0; i < n && err == nil; i++ {
				_, err = q.Join(tape.Session(fmt.Sprint(i%sessions)), false)
			}
			return err
		}
	}
	rig.Edge(t, maxPerSession, join(1), "the limit is 32 for a session")
	rig.Edge(t, maxQueued, join(100), "256 in all")
}
