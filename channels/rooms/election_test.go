package rooms

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"example.com/peep/agent"
	"example.com/peep/internal/rig"
)

func TestTheLoudestOfFiveAnswers(t *testing.T) {
	h, random := newHouse(t), rand.New(rand.NewPCG(1, 2))
	for i := range 5 {
		h.add(fmt.Sprint("Room ", i))
	}
	for range 100 {
		var answers []<-chan bool
		var want []bool
		for i, rank := range random.Perm(5) {
			answers, want = append(answers, h.boards[i].hear(-20-0.5*float64(rank))), append(want, rank == 0)
		}
		rig.Equal(t, all(answers...), want)
		h.pass(5 * time.Second)
	}
}

func TestTiesGainAndASecondWakeWord(t *testing.T) {
	h := newHouse(t)
	hall, study := h.add("Hall"), h.add("Study", func(b *board) { b.config.Gain = 10 })
	rig.Equal(t, all(hall.hear(-30), study.hear(-40)), []bool{true, false})
	rig.Equal(t, all(hall.hear(-30), study.hear(-39)), []bool{false, true})
}

func TestALateClaimYieldsHoweverLoud(t *testing.T) {
	h := newHouse(t)
	hall, study := h.add("Hall"), h.add("Study")
	answer := hall.hear(-40)
	hall.knowsOf(1)
	study.knowsOf(1)
	h.pass(wait)
	rig.Equal(t, <-answer, true)
	study.until(func() bool { return study.rounds["okay nabu"].winner != "" })
	h.pass(lateness)
	rig.Equal(t, <-study.hear(-10), false)
}

func TestAWakeWordElsewhereIsSoonForgotten(t *testing.T) {
	h := newHouse(t)
	hall, study := h.add("Hall"), h.add("Study")
	for _, b := range []*board{hall, study} {
		answer := b.hear(-40)
		hall.knowsOf(1)
		study.knowsOf(1)
		h.pass(wait)
		rig.Equal(t, <-answer, true)
		for _, b := range h.boards {
			b.until(func() bool { return b.rounds["okay nabu"].winner != "" })
		}
		h.pass(lateness + 1)
	}
}

func TestTheRunnersUpAgreeWhenTheLoudestDies(t *testing.T) {
	h := newHouse(t)
	hall, study, client := h.add("Hall"), h.add("Study"), h.broker.Subscribe()
	client.Publish("peep/attic/room", `{"room":"Attic","hears":["okay nabu"]}`)
	client.Publish("peep/attic/room/claim", `{"word":"okay nabu","level":-5}`)
	hall.knowsOf(1)
	study.knowsOf(1)
	first, second := hall.hear(-30), study.hear(-31)
	hall.knowsOf(3)
	study.knowsOf(3)
	h.pass(2 * wait)
	rig.Equal(t, <-first, !<-second)
}

func TestNobodyIsWaitedForWhoCannotHaveHeard(t *testing.T) {
	h := newHouse(t)
	hall := h.add("Hall")
	rig.Equal(t, <-hall.hear(-30), true)

	jarvis := h.add("Study", func(b *board) { b.phrase = "Hey Jarvis" })
	upstairs := h.add("Attic", func(b *board) { b.config.Group = "Upstairs" })
	muted, gone := h.add("Bedroom"), h.add("Shed")
	relay := h.broker.Relay()
	h.add("Cellar", func(b *board) { b.addr = relay.Addr })
	muted.host.Publish(agent.Muted(true))
	gone.stop()
	relay.Mute(true)
	relay.Cut()
	hall.until(func() bool { return hall.rivals("okay nabu") == nil })
	rig.Equal(t, all(hall.hear(-30), jarvis.hear(-20), upstairs.hear(-20)), []bool{true, true, true})

	muted.host.Publish(agent.Muted(false))
	h.boards = []*board{hall, muted}
	h.meet()
	muted.until(func() bool { return len(muted.rivals("okay nabu")) == 1 })
	rig.Equal(t, all(hall.hear(-30), muted.hear(-20)), []bool{false, true})
}

func TestABoardThatOptsOutWithdrawsItsCard(t *testing.T) {
	h := newHouse(t)
	hall := h.add("Hall")
	h.add("Study").stop()
	h.start("Study", func(b *board) { b.config.Enabled = false })
	hall.until(func() bool { return len(hall.boards()) == 1 })
	rig.Equal(t, <-hall.hear(-30), true)
}

func TestEachAnswersWhileTheBrokerIsDown(t *testing.T) {
	h := newHouse(t)
	hall, study := h.add("Hall"), h.add("Study")
	underWay := hall.hear(-30)
	hall.knowsOf(1)
	h.broker.Kill()
	rig.Equal(t, all(underWay, study.hear(-20), hall.hear(-30)), []bool{true, true, true})
	rig.Equal(t, hall.message("study", "Hello"), "error: Not said in Study: the broker is not connected.")

	h.broker.Start()
	h.meet()
	h.pass(time.Minute)
	rig.Equal(t, all(hall.hear(-30), study.hear(-20)), []bool{false, true})
}

func TestADeadLinkIsWaitedForOnce(t *testing.T) {
	h := newHouse(t)
	relay := h.broker.Relay()
	hall, study := h.add("Hall", func(b *board) { b.addr = relay.Addr }), h.add("Study")
	relay.Mute(true)
	answer := hall.hear(-30)
	for sent := false; !sent; { // no message can tell of it
		hall.mu.Lock()
		sent = !hall.unechoed.IsZero()
		hall.mu.Unlock()
	}
	h.pass(wait)
	rig.Equal(t, <-answer, true)
	h.pass(time.Minute)
	rig.Equal(t, <-hall.hear(-30), true)

	relay.Cut()
	hall.until(func() bool { return hall.send == nil })
	relay.Mute(false)
	relay.Cut()
	h.meet()
	h.pass(time.Minute)
	rig.Equal(t, all(hall.hear(-30), study.hear(-20)), []bool{false, true})
}

func TestASpeakingBoardKeepsItsConversationAndWakesNoNeighbour(t *testing.T) {
	h := newHouse(t)
	hall, study, client := h.add("Hall"), h.add("Study"), h.broker.Subscribe("peep/study/room/saying")
	leave := study.host.Enter(agent.Speaking)
	study.host.Publish(agent.Saying{Text: "Hello."})
	study.host.Publish(agent.Saying{Text: "To wake me, say OK Nabu."})
	rig.Equal(t, client.Next().Payload, `{"words":["okay nabu"]}`)
	hall.until(func() bool { return hall.isBeingSaid("okay nabu") })
	rig.Equal(t, <-hall.hear(-10), false)

	study.host.Publish(agent.Saying{Text: "That is all."})
	hall.until(func() bool { return hall.neighbours["study"].said.Sub(hall.now()) == echoTime })
	rig.Equal(t, <-hall.hear(-10), false)
	h.pass(echoTime)
	rig.Equal(t, all(hall.hear(-26), study.hear(-30)), []bool{false, true})
	rig.Equal(t, all(hall.hear(-22), study.hear(-30)), []bool{true, false})
	leave()
}

func TestAWakeWordThatIsRepeatedStaysWithTheBoardThatListens(t *testing.T) {
	h := newHouse(t)
	hall, study, client := h.add("Hall"), h.add("Study"), h.broker.Subscribe("peep/hall/room")
	noticed := func(speaker agent.Condition) { // events are taken in their order
		hall.host.Report("speaker", speaker, "")
		client.Until(fmt.Sprintf(`{"room":"Hall","hears":["okay nabu"],"speaks":%t}`, speaker == agent.OK))
	}
	rig.Equal(t, all(hall.hear(-20), study.hear(-30)), []bool{true, false})
	leave := hall.host.Enter(agent.Listening)
	noticed(agent.Off)
	h.pass(2 * time.Second)
	rig.Equal(t, <-study.hear(-10), false)
	hall.until(func() bool { return hall.rounds["okay nabu"].winner != "" }) // or its echo would be overdue

	leave()
	noticed(agent.OK)
	h.pass(2 * time.Second)
	rig.Equal(t, all(hall.hear(-20), study.hear(-10)), []bool{false, true})
}

func TestBadOldAndEndlessClaimsSilenceNobody(t *testing.T) {
	h := newHouse(t)
	const attic, loud = "peep/attic/room", `{"word":"okay nabu","level":0}`
	h.broker.Pub(attic, `{"room":"Attic"}`, "-r")
	h.broker.Pub(attic+"/claim", loud, "-r")
	h.broker.Pub(attic+"/take", loud, "-r")
	hall, client := h.add("Hall"), h.broker.Subscribe()
	hall.until(func() bool { return hall.neighbours["attic"] != nil }) // and so it has subscribed
	claims := func() (boards []string) {
		client.Publish("peep/attic/room/tell", fmt.Sprintf(`{"id":"%d","text":"Done"}`, h.passed.Load()))
		hall.spoken.Await(t, "Done")
		hall.mu.Lock()
		defer hall.mu.Unlock()
		for word, r := range hall.rounds {
			boards = append(boards, fmt.Sprint(word, r.levels))
		}
		return slices.Sorted(slices.Values(boards))
	}
	client.Publish("peep/stranger/room/claim", loud)
	for _, bad := range []string{"{", "null", `{"word":"other"}`, `{"word":"okay nabu","level":1e300}`, `{"word":"okay nabu","level":"x"}`} {
		client.Publish(attic+"/claim", bad)
	}
	rig.Equal(t, claims(), nil)

	h.pass(time.Hour)
	for i := range 2 * wakesAtOnce {
		client.Publish(attic+"/claim", fmt.Sprintf(`{"word":"okay nabu","level":%d}`, i+1))
	}
	rig.Equal(t, claims(), []string{"okay nabumap[attic:30]"})
}
