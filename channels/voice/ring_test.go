package voice

import (
	"context"
	"errors"
	"slices"
	"sync"
	"testing"
	"time"

	"example.com/peep/agent"
	"example.com/peep/agent/reflex"
	"example.com/peep/agent/schedule"
	"example.com/peep/agent/steer"
	"example.com/peep/internal/aloud"
	"example.com/peep/internal/jobs"
	"example.com/peep/internal/rig"
	"example.com/peep/internal/rig/agenttest"
	"example.com/peep/internal/rig/speechtest"
)

// endless is a sentence that only an interruption ends.
var endless = []speechtest.Reply{{Sound: sine(440, 4*time.Second), Stall: true}}

// bars counts those of a ring by their middle note, which no cue has.
func bars(played []int16) (n int) {
	played = slices.DeleteFunc(slices.Clone(played), func(v int16) bool { return v == 0 }) // a late read leaves a gap in a note
	for i := 0; i+rate/50 <= len(played); i += rate / 50 {
		if tone(played[i:][:rate/50], 1319) > 0 {
			n, i = n+1, i+rate/4
		}
	}
	return n
}

func (r *room) awaitBars(n int) {
	from := r.air.now()
	r.air.await(func(played []int16) bool { return bars(played[from:]) >= n })
}

func (r *room) awaitSeconds(n int) {
	from := r.air.now()
	r.air.await(func(played []int16) bool { return len(played) > from+n*rate })
}

func (r *room) startRing() chan error {
	ended := make(chan error, 1)
	go func() { ended <- r.Ring(r.t.Context()) }()
	r.awaitBars(1)
	return ended
}

func (r *room) timerIsDue() {
	r.host.Deliver(jobs.WithNotice(r.t.Context(), jobs.Notice{Kind: "timer", Insists: true}), agent.Message{Channel: "voice", Peer: "room"}, "Your pasta timer is done.")
}

func TestEitherWordStopsARingThroughItsEcho(t *testing.T) {
	t.Parallel()
	r := furnish(t, nil, nil)
	r.config.Stop, r.air.live, r.air.echo = rig.Data(t, "wake/models/alexa.json"), true, 0.5
	radio := r.open().startSound()
	for _, word := range [][]int16{sound(t, "wake/clips/alexa/2.wav"), wakeWord(t)} {
		ring := r.startRing()
		r.awaitBars(2)
		rig.Equal(t, len(ring), 0)
		r.say(word, silence(time.Second))
		rig.Equal(t, errors.Is(<-ring, aloud.ErrStopped), true)
	}
	rig.Equal(t, len(radio), 0)
	r.finish()
	rig.Equal(t, r.count("agent.Wake"), 1)
}

func TestAKeyStopsARingWithNoMicrophone(t *testing.T) {
	t.Parallel()
	r := furnish(t, nil, endless).open()
	r.hearing.Store(false)
	ring := r.startRing()
	rig.Check(t, r.Listen())
	rig.Equal(t, errors.Is(<-ring, aloud.ErrStopped), true)
	rig.Equal(t, r.Ringing(), true) // so that "stop the timer" cancels no other

	said := make(chan error)
	go func() { said <- r.Announce(t.Context(), "Your timer is done.") }()
	r.events.Await(t, "agent.Saying")
	rig.Check(t, r.Listen())
	rig.Equal(t, errors.Is(<-said, aloud.ErrStopped), true)
	r.finish()
	rig.Equal(t, r.count("agent.Wake"), 0)
}

func TestATimerSaysItsWordsAgainAndGivesUpInAnEmptyHouse(t *testing.T) {
	t.Parallel()
	r := furnish(t, nil, nil)
	r.config.Ring, r.air.pace = (remindBar+2)*bar, time.Millisecond
	r.open().timerIsDue()
	r.air.await(func([]int16) bool { return !r.rings.any() })
	rig.Equal(t, bars(r.finish()), remindBar+2)
	rig.Equal(t, r.count("pasta timer is done"), 2)
}

func TestARingRestsWhilePeepSpeaks(t *testing.T) {
	t.Parallel()
	r := newRoom(t, nil)
	r.startRing()
	leave, from := r.host.Enter(agent.Speaking), r.air.now()+rate
	r.air.await(func(played []int16) bool { return len(played) > from+5*rate })
	to := r.air.now()
	leave()
	r.awaitBars(1)
	rig.Equal(t, bars(r.finish()[from:to]), 0)
}

func TestAReminderIsSaidOnce(t *testing.T) {
	t.Parallel()
	r := newRoom(t, nil)
	r.host.Deliver(t.Context(), agent.Message{Channel: "voice", Peer: "room"}, "Reminder: the bins")
	rig.Equal(t, r.Ringing(), false)
	r.finish()
	rig.Equal(t, r.count("Reminder: the bins"), 1)
}

func TestATimerWaitsForAReplyAndForWhoeverInterruptsIt(t *testing.T) {
	t.Parallel()
	r := furnish(t, heard("a story", "hello"), []speechtest.Reply{endless[0], {}})
	r.config.Guess = false
	r.open().ask()
	r.events.Await(t, "agent.Saying")
	go r.timerIsDue()
	r.awaitSeconds(2)
	r.say(wakeWord(t))
	r.events.Await(t, "agent.Wake")
	r.awaitSeconds(2)
	rig.Equal(t, r.count("pasta"), 0)
	before := r.air.now()
	r.say(spokenCommand(t), silence(2*time.Second))
	r.awaitBars(1)
	rig.Equal(t, r.count("pasta"), 1)
	rig.Equal(t, tone(r.finish()[:before], cueNotice.second), 0)
}

func TestATimerIsStoppedDuringItsCue(t *testing.T) {
	t.Parallel()
	r := furnish(t, nil, []speechtest.Reply{{Hang: true}})
	var due sync.WaitGroup
	due.Go(r.open().timerIsDue)
	r.air.await(func(played []int16) bool { return tone(played, cueNotice.first) > 0 })
	r.hush(aloud.ErrStopped)
	due.Wait()
	rig.Equal(t, r.Ringing(), false)
	r.finish()
}

func TestARingWithNoWordsIsHeardWhereRingsAreOff(t *testing.T) {
	t.Parallel()
	r := furnish(t, nil, nil)
	r.config.Ring = 0
	rig.Check(t, r.open().Ring(t.Context()))
	rig.Equal(t, bars(r.finish()), 3)
}

func TestStopTheTimerFromAPhoneLeavesTheRadioOn(t *testing.T) {
	t.Parallel()
	r := furnish(t, nil, nil).open(reflex.New(), schedule.New())
	radio, ring := r.startSound(), r.startRing()
	rig.Equal(t, agenttest.Ask(t, r.host, agenttest.From("ada", agent.Household, "Stop the timer")), "Stopped.")
	rig.Equal(t, errors.Is(<-ring, aloud.ErrStopped), true)
	r.awaitLevel(0.64 * rms(sine(humHz, time.Second)))
	rig.Equal(t, len(radio), 0)
	r.finish()
}

// terminal has its notices said in the room.
type terminal struct{ bell jobs.Bell }

func (terminal) Name() string { return "terminal" }

func (c terminal) Dispatch(ctx context.Context, t *agent.Turn) error {
	if t.Message.Background {
		_ = c.bell.Notify(ctx, t)
	}
	return nil
}

func TestStopEndsANoticeOfItsOwnSessionAtOnce(t *testing.T) {
	t.Parallel()
	r := furnish(t, nil, endless)
	r.open(steer.New(), terminal{r.plugin})
	notice := agenttest.From("ada", agent.Owner, "Read the news")
	notice.Background = true
	must(r.host.Submit(t.Context(), notice))
	r.events.Await(t, "agent.Saying")
	rig.Equal(t, agenttest.Ask(t, r.host, agenttest.From("ada", agent.Owner, "stop")), "Stopped.")
	rig.Equal(t, r.mouth.speaking(), false)
	r.finish()
	rig.Equal(t, r.count("hung in"), 0)
}
