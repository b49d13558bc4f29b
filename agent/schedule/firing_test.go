package schedule

import (
	"slices"
	"strings"
	"testing"
	"time"

	"example.com/peep/agent"
	"example.com/peep/internal/rig"
	"example.com/peep/internal/rig/agenttest"
)

func TestAPowerCutAfterAnyCommit(t *testing.T) {
	for _, task := range []string{"false", "true"} {
		for commits := range 7 {
			onBoard(t, func(b *board) {
				b.do(`/schedule when="daily 13:00" text=plants task=` + task)
				b.then(calls("water", "{}"), agent.Response{Text: "Watered the plants."})
				b.locked(func() { b.lastWord = b.commits + commits })
				heard := b.listen(time.Hour + time.Second)
				if b.seen().runs == 0 {
					b.then(calls("water", "{}"), agent.Response{Text: "Watered the plants."})
				}
				for _, face := range []string{"2030-06-14 13:05", "2030-06-14 14:00"} {
					b.boot(face)
					heard = append(heard, b.listen(time.Minute)...)
				}
				apology := task == "true" && commits > 0 && commits < 4 // the turn had begun and not ended
				if len(heard) != 1 || strings.Contains(heard[0], "plants") == apology || b.seen().runs > 1 {
					t.Errorf("task=%s, cut after %d commits: %d runs, and heard %q", task, commits, b.seen().runs, heard)
				}
				b.do("/timer duration=1h")
				b.do(`/timer action=cancel`)
				rig.Equal(t, len(b.listen(day)), 1)
			})
		}
	}
}

func TestARingDoesNotWaitForABusySession(t *testing.T) {
	onBoard(t, func(b *board) {
		b.do(`/timer duration=10s name=egg`)
		b.do("/slow")
		b.pass(time.Hour, "Fri 12:00:13 ann: Your egg timer is done.")
		lines := agenttest.Lines(t, b)
		rig.Equal(t, lines[len(lines)-2:], []string{`user: (The timer "egg" is due.)`, "assistant: Your egg timer is done."})
	})
}

func TestCancellingAJobThatWaitsForItsTurn(t *testing.T) {
	onBoard(t, func(b *board) {
		b.do(`/schedule when=10s text=plants task=true`)
		b.then(calls("slow", "{}"), calls("schedule", `{"action":"cancel"}`))
		b.do("think, then cancel it")
		b.pass(time.Hour)
		rig.Equal(t, slices.ContainsFunc(agenttest.Lines(t, b), func(line string) bool { return strings.Contains(line, "is due") }), false)
	})
}

func TestARefusedTurn(t *testing.T) {
	onBoard(t, func(b *board) {
		b.do(`/timer duration=1m name=egg`)
		b.do(`/schedule when=1m text=plants task=true`)
		b.locked(func() { b.refusing = true })
		b.pass(290*time.Second, "Fri 12:01:00 ann: Your egg timer is done.")
		rig.Equal(t, b.fault(name), "the task that is due is held up: too many messages")
		b.locked(func() { b.refusing = false })
		b.pass(time.Hour, "Fri 12:05:00 ann: This is late: it was due today at 12:01. done")
		rig.Equal(t, b.fault(name), "")
	})
}

func TestAFullDiskRingsOnce(t *testing.T) {
	onBoard(t, func(b *board) {
		b.do(`/timer duration=1m name=egg`)
		b.locked(func() { b.full = true })
		b.pass(time.Hour, "Fri 12:01:00 ann: Your egg timer is done.")
		rig.Equal(t, b.fault(name), "the timer that is due is held up: cannot write")
		b.locked(func() { b.full = false })
		b.pass(time.Minute)
		b.do("/timers", "Nothing is scheduled.")
	})
}

func TestASpokenTaskThatFailsSaysSo(t *testing.T) {
	onBoard(t, func(b *board) {
		msg := ann(`/schedule when=1m text="read the news" task=true`)
		msg.Spoken = true
		_, err := b.host.Ask(b.t.Context(), msg)
		rig.Check(b.t, err)
		b.then(agent.Response{Model: "down"})
		b.pass(day, "Fri 12:01:00 ann: I could not finish this scheduled task: read the news")
	})
}

func TestTimersAndAlarmsRingOnUnlessLongPast(t *testing.T) {
	onBoard(t, func(b *board) {
		for _, line := range []string{"/timer duration=1m", "/schedule when=12:05", "/schedule when=12:10 text=bins", "/schedule when=13:00", "/schedule when=15:00"} {
			b.do(line)
		}
		b.listen(20 * time.Minute)
		for _, face := range []string{"2030-06-14 13:10", "2030-06-15 03:00"} {
			b.boot(face)
			b.listen(time.Minute)
		}
		b.locked(func() { rig.Equal(t, b.insistent, []bool{true, true, false, true, false}) })
	})
}
