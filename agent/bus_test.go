package agent_test

import (
	"context"
	"testing"

	"example.com/peep/agent"
	"example.com/peep/internal/rig"
	"example.com/peep/internal/rig/agenttest"
)

// published is what a subscriber that reads nothing until the end gets.
func published(t *testing.T, host *agent.Host, during func()) (got []agent.Event) {
	c, cancel := context.WithCancel(t.Context())
	events := host.Subscribe(c)
	during()
	cancel()
	for e := range events {
		got = append(got, e)
	}
	return got
}

func TestSlowSubscriberLosesOldEventsAndBlocksNoTurn(t *testing.T) {
	host := agenttest.Host(t, runner(func(_ ctx, t *agent.Turn) error {
		for range 1000 {
			t.Say("x")
		}
		return nil
	}))
	var watched int
	msg := from("me", "talk")
	msg.Watch = func(agent.Event) { watched++ }
	got := published(t, host, func() {
		_, err := host.Ask(t.Context(), msg)
		rig.Check(t, err)
	})
	rig.Equal(t, len(got), 128)
	rig.Equal(t, got[127], agent.Event(agent.Idle))
	rig.Equal(t, watched, 1001)
}

func TestPhasesAreCounted(t *testing.T) {
	host := agenttest.Host(t, says("hi"))
	got := published(t, host, func() {
		thought := host.Enter(agent.Thinking)
		spoke := host.Enter(agent.Speaking)
		host.Enter(agent.Thinking)()
		spoke()
		spoke()
		thought()
	})
	rig.Equal(t, got, []agent.Event{agent.Thinking, agent.Speaking, agent.Thinking, agent.Idle})
}

func TestHealthIsOneListAndOnlyChangesAreNews(t *testing.T) {
	host := agenttest.Host(t)
	got := published(t, host, func() {
		host.Report("mic", agent.Failed, "unplugged")
		host.Report("mqtt", agent.Off, "")
		host.Report("mic", agent.Failed, "unplugged")
		host.Report("mic", agent.OK, "")
	})
	rig.Equal(t, len(got), 3)
	rig.Equal(t, host.Status().Health, []agent.Health{
		{Part: "mic", Condition: agent.OK, Since: agenttest.Noon()},
		{Part: "mqtt", Condition: agent.Off, Since: agenttest.Noon()},
	})
}
