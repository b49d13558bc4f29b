package handoff

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"example.com/peep/agent"
	"example.com/peep/internal/rig"
	"example.com/peep/internal/rig/agenttest"
	"example.com/peep/tape"
)

// inBubble runs a test on a fake clock.
func inBubble(t *testing.T, size int, test func(*testing.T, *world)) {
	synctest.Test(t, func(t *testing.T) { test(t, newWorld(t, size)) })
}

func TestNearTheBudget(t *testing.T) {
	inBubble(t, 4000, func(t *testing.T, w *world) {
		for i := range 3 {
			w.say(fmt.Sprint("m", i, words(1200)))
		}
		rig.Equal(t, w.last(), []string{"budget: Summary 1.", "m2"})
		rig.Equal(t, w.kept, []string{"my dog is Rex"})

		w.boot()
		w.say("m3" + words(1200))
		rig.Equal(t, w.last(), []string{"budget: Summary 1.", "m2", "ok", "m3"})
		w.say("m4" + words(1200))
		rig.Equal(t, len(w.summaries), 2)
		for _, part := range []string{"Summary 1.", "user: m2", "user: m3"} {
			rig.Equal(t, strings.Contains(w.summaries[1].Entries[0].Text, part), true)
		}
	})
}

func TestWithoutASummary(t *testing.T) {
	for _, failure := range []error{nil, errors.New("500")} {
		inBubble(t, 4000, func(t *testing.T, w *world) {
			w.say("m0" + words(2000))
			w.say("m1" + words(2000))
			w.notes = func(context.Context) (string, error) { return "", failure }
			w.say("m2" + words(2000))
			rig.Equal(t, w.last(), []string{"budget: Summary 1.", "m2"})
		})
	}
}

func TestAnEndlessSummaryIsCut(t *testing.T) {
	inBubble(t, 4000, func(t *testing.T, w *world) {
		w.notes = func(context.Context) (string, error) { return "long" + words(9000), nil }
		w.say("m0" + words(2000))
		w.say("m1" + words(2000))
		rig.Equal(t, w.last(), []string{"budget: long", "m1"})
		w.say("m2" + words(2900)) // leaves no room for the summary
		rig.Equal(t, w.last(), []string{"m2"})
	})
}

func TestOverflowTeachesACeiling(t *testing.T) {
	inBubble(t, 32000, func(t *testing.T, w *world) {
		for range 40 {
			w.say("early" + words(500))
		}
		w.takes = 2000
		w.say("now")
		rig.Equal(t, w.last(), []string{"overflow: Summary 1.", "now"})

		w.boot()
		w.refused = 0
		for range 10 {
			w.say("later" + words(500))
		}
		rig.Equal(t, w.refused, 0)

		time.Sleep(ceilingLife)
		w.takes, w.summaries = w.context, nil
		for range 10 {
			w.say("next day" + words(500))
		}
		rig.Equal(t, len(w.summaries), 0)
	})
}

func TestARefusedShortRequestTeachesNothing(t *testing.T) {
	inBubble(t, 32000, func(t *testing.T, w *world) {
		w.takes = 1
		rig.Equal(t, agenttest.Ask(t, w.host, agenttest.From("a", agent.Owner, "hello")), "error: "+agent.ErrOverflow.Error())
		w.takes, w.summaries = w.context, nil
		for range 10 {
			w.say("later" + words(500))
		}
		rig.Equal(t, len(w.summaries), 0)
	})
}

func TestALongTurnLosesItsOldestResults(t *testing.T) {
	inBubble(t, 3000, func(t *testing.T, w *world) {
		w.calls = 4
		w.say("read")
		rig.Equal(t, w.last(), []string{"read", `{"n":4}`, elided, `{"n":3}`, `page {"n":3}`, `{"n":2}`, `page {"n":2}`, `{"n":1}`, `page {"n":1}`})
		rig.Equal(t, strings.Contains(strings.Join(agenttest.Lines(t, w.store), ""), elided), false)

		w.say("more" + words(2000))
		rig.Equal(t, strings.Contains(w.summaries[0].Entries[0].Text, " ab"), false) // no result is summarised

		w.takes, w.calls = 1100, 5
		w.say("a small server")
	})
}

func TestAMessageThatCannotFit(t *testing.T) {
	inBubble(t, 4000, func(t *testing.T, w *world) {
		w.say("first")
		_, err := w.host.Ask(t.Context(), agenttest.From("me", agent.Owner, words(5000)))
		rig.WantError(t, err, "about 5008 tokens", "room for 3000", "model.context")
		rig.Equal(t, len(w.summaries), 0)
		w.say("next")
		rig.Equal(t, w.last(), []string{"budget: Summary 1.", "next"})
	})
}

func TestBeforeTheContextRunsOutOfEntries(t *testing.T) {
	inBubble(t, 1000000, func(t *testing.T, w *world) {
		old := tape.Entry{Session: "test:me", Time: time.Now(), Kind: tape.Event}
		batch := tape.Batch{}
		for range maxHistory - 2 {
			batch.Entries = append(batch.Entries, old)
		}
		rig.Check(t, w.store.Commit(batch))
		w.say("m0")
		w.say("m1")
		rig.Equal(t, w.last(), []string{"budget: Summary 1.", "m1"})
	})
}

func TestGuestsLeaveNoFacts(t *testing.T) {
	for _, second := range []agent.Level{agent.Guest, agent.Owner} {
		inBubble(t, 4000, func(t *testing.T, w *world) {
			w.send(agenttest.From("group", agent.Guest, "m0"+words(2000)))
			w.send(agenttest.From("group", second, "m1"+words(2000)))
			rig.Equal(t, w.last(), []string{"budget: Summary 1.", "m1"})
			rig.Equal(t, w.kept, nil)
		})
	}
}

func TestADroppedGuessLeavesNothing(t *testing.T) {
	inBubble(t, 4000, func(t *testing.T, w *world) {
		w.say("m0" + words(2000))
		guess := agenttest.From("me", agent.Owner, "m1"+words(2000))
		guess.Unconfirmed = true
		ticket, err := w.host.Submit(t.Context(), guess)
		rig.Check(t, err)
		synctest.Wait()
		ticket.Drop()
		synctest.Wait()
		rig.Equal(t, []int{len(w.summaries), len(w.kept), len(agenttest.Lines(t, w.store))}, []int{1, 0, 2})
	})
}

func silent(ctx context.Context) (string, error) {
	<-ctx.Done()
	return "", ctx.Err()
}

func TestNew(t *testing.T) {
	inBubble(t, 4000, func(t *testing.T, w *world) {
		for range 2 {
			w.say("before")
			rig.Equal(t, agenttest.Ask(t, w.host, agenttest.From("me", agent.Owner, "/new")), "Starting afresh.")
			w.say("after")
			rig.Equal(t, w.last(), []string{"new: ", "after"})
			rig.Equal(t, w.kept, []string{"my dog is Rex"})
			w.notes = silent
		}
	})
}
