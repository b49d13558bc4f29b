package firmware

import (
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"example.com/peep/agent"
	"example.com/peep/internal/rig"
)

func TestMemoryIsFreedOnceInEachLull(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var freed atomic.Int32
		events := make(chan agent.Event)
		defer close(events)
		go tidy(events, func() { freed.Add(1) })
		for _, step := range []struct {
			events []agent.Event
			want   int32
		}{
			{nil, 1},
			{[]agent.Event{agent.Volume(5)}, 1},
			{[]agent.Event{agent.Thinking, agent.Idle, agent.Listening}, 1},
			{[]agent.Event{agent.Idle, agent.Volume(5)}, 2},
		} {
			for _, event := range step.events {
				events <- event
			}
			time.Sleep(time.Hour)
			rig.Equal(t, freed.Load(), step.want)
		}
	})
}
