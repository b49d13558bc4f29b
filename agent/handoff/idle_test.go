package handoff

import (
	"testing"
	"testing/synctest"
	"time"

	"example.com/peep/agent"
	"example.com/peep/internal/rig"
	"example.com/peep/internal/rig/agenttest"
)

// run is `peep run`, on a new kernel.
func (w *world) run() {
	channels, err := w.boot().Channels()
	rig.Check(w.t, err)
	go func() {
		if err := channels[0].Run(w.t.Context()); err != nil {
			w.t.Error(err)
		}
	}()
	synctest.Wait()
}

func (w *world) speak(text string) {
	w.t.Helper()
	w.send(agent.Message{Channel: "voice", Peer: "room", Level: agent.Household, Spoken: true, Text: text})
}

func (w *world) pass(d time.Duration) {
	w.order.Add(1)
	time.Sleep(d)
	synctest.Wait()
}

func TestAQuietRoomHandsOff(t *testing.T) {
	inBubble(t, 32000, func(t *testing.T, w *world) {
		w.run()
		w.say("typed")
		w.speak("one")
		w.pass(14 * time.Minute)
		w.speak("two")
		w.pass(15*time.Minute - time.Second)
		rig.Equal(t, len(w.summaries), 0)
		w.pass(time.Second)
		rig.Equal(t, w.kept, []string{"my dog is Rex"})

		entries := len(agenttest.Lines(t, w.store))
		w.pass(48 * time.Hour)
		rig.Equal(t, len(agenttest.Lines(t, w.store)), entries)
		w.speak("three")
		rig.Equal(t, w.last(), []string{"idle: Summary 1.", "three"})
		w.say("still")
		rig.Equal(t, w.last(), []string{"typed", "ok", "still"})
		rig.Equal(t, w.shown, []string{"ok", "ok", "ok"})
	})
}

func TestTimeRanOutWhileOff(t *testing.T) {
	inBubble(t, 32000, func(t *testing.T, w *world) {
		w.speak("one")
		w.pass(time.Hour)
		w.run()
		w.speak("two")
		rig.Equal(t, w.last(), []string{"idle: Summary 1.", "two"})
	})
}

func TestNobodyWaitsForASummary(t *testing.T) {
	inBubble(t, 32000, func(t *testing.T, w *world) {
		w.run()
		w.speak("one")
		w.pass(time.Hour)
		w.notes = silent
		w.speak("two")
		w.pass(16 * time.Minute)
		rig.Equal(t, len(w.summaries), 2)

		start := time.Now()
		w.speak("three")
		rig.Equal(t, time.Since(start), 0)
		rig.Equal(t, w.last(), []string{"idle: Summary 1.", "three"})
		w.pass(time.Minute)
		w.speak("four")
		rig.Equal(t, w.last(), []string{"idle: Summary 1.", "three", "ok", "four"})
	})
}
