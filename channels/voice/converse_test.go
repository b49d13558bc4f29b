package voice

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"example.com/peep/agent"
	"example.com/peep/agent/schedule"
	"example.com/peep/agent/steer"
	"example.com/peep/audio"
	"example.com/peep/internal/rig"
	"example.com/peep/internal/rig/agenttest"
	"example.com/peep/internal/rig/modeltest"
	"example.com/peep/internal/rig/speechtest"
)

func TestWorkStartsWhileTheUserSpeaks(t *testing.T) {
	t.Parallel()
	asked := make(chan struct{})
	r := newRoom(t, heard("ten of clubs"), modeltest.Steps(modeltest.Signal(asked), modeltest.Say("Good.")))
	r.say(silence(time.Second), wakeWord(t))
	r.stt.Log.Await(t, "connection")
	r.tts.Log.Await(t, "connection")
	r.say(trim(spokenCommand(t)))
	r.stt.Log.Await(t, "sound")
	r.say(silence(time.Second / 2))
	<-asked
	rig.Equal(t, []int{len(r.messages()), len(r.tts.Requests()), r.count("agent.Heard")}, []int{0, 0, 0})
	rig.Equal(t, r.host.Status().Phase, agent.Listening)

	r.say(silence(time.Second))
	r.events.Await(t, "agent.Phase idle")
	r.finish()
	rig.Equal(t, r.messages(), []string{"ten of clubs", "Good."})
	rig.Equal(t, []int{r.stt.Connections(), r.tts.Connections()}, []int{1, len(r.tts.Requests())})

	var took timing
	event := r.event(eventTiming)
	rig.Check(t, json.Unmarshal(event.Data, &took))
	rig.Equal(t, took.Total > 0 && took.Total == took.Pause+took.STT+took.Model+took.TTS && event.Turn != "", true)
	rig.Equal(t, slices.ContainsFunc(r.host.Status().Health, func(h agent.Health) bool { return h.Part == partLatency && h.Detail == event.Text }), true)
}

func TestADroppedGuessHasNoEffect(t *testing.T) {
	t.Parallel()
	for _, first := range []string{"open the door", "Stop."} {
		t.Run(first, func(t *testing.T) {
			t.Parallel()
			var opened atomic.Bool
			door := agenttest.Tools{{Name: "door", Level: agent.Household, Run: func(context.Context, agent.Call) (string, error) {
				opened.Store(true)
				return "", nil
			}}}
			r, guessed := furnish(t, heard(first, "no wait"), nil), make(chan struct{})
			if first != "Stop." {
				r.model.Then(modeltest.Steps(modeltest.Text("Opening it. "), modeltest.Signal(guessed), modeltest.Call("door", "{}")))
			} else {
				close(guessed)
			}
			r.config.Echo = false // which leaves the sound as it was said
			r.open(steer.New(), door)
			radio := r.startSound()
			half := trim(spokenCommand(t))
			r.say(silence(time.Second), wakeWord(t), half, silence(600*time.Millisecond))
			<-r.stt.Asked
			<-guessed
			r.say(half, silence(2*time.Second))
			r.events.Await(t, "agent.Phase idle")
			rig.Equal(t, len(radio), 0)
			r.finish()

			rig.Equal(t, opened.Load(), false)
			rig.Equal(t, r.messages(), []string{"no wait", "You said: no wait"})
			rig.Equal(t, r.replies(), []string{"You said: no wait"})
			rig.Equal(t, r.count("agent.Heard")+r.count("Opening"), 1)
			rig.Equal(t, holds(last(r.stt.Requests()).Samples, slices.Concat(half, silence(600*time.Millisecond), half)), true)
		})
	}
}

func TestWithGuessingOffEachServerIsAskedOnce(t *testing.T) {
	t.Parallel()
	r := furnish(t, heard("hello"), nil)
	r.config.Guess, r.air.live = false, true
	half := trim(spokenCommand(t))
	r.open().say(silence(time.Second), wakeWord(t), half, silence(600*time.Millisecond), half)
	r.finish()
	rig.Equal(t, []int{len(r.stt.Requests()), len(r.model.Requests())}, []int{1, 1})
}

func TestAnUnfinishedSentenceIsWaitedFor(t *testing.T) {
	t.Parallel()
	asked := make(chan struct{})
	r := newRoom(t, heard("Turn on the.", "Turn on the lamp."), modeltest.Steps(modeltest.Signal(asked), modeltest.Say("Which?")))
	half := trim(spokenCommand(t))
	r.say(silence(time.Second), wakeWord(t), half, silence(400*time.Millisecond))
	<-asked
	r.say(silence(time.Second), half)
	r.finish()
	rig.Equal(t, r.messages()[0], "Turn on the lamp.")

	for text, want := range map[string]bool{"Add milk and": true, "So, um...": true, "把灯，": true, "What is it made of?": false, "Turn it on.": false, "": false} {
		rig.Equal(t, unfinished(text), want)
	}
}

func TestTheFirstClauseIsNotKeptWaiting(t *testing.T) {
	t.Parallel()
	spoken := make(chan struct{})
	r := furnish(t, heard("weather"), nil, modeltest.Steps(
		modeltest.Text("It is warm today", ", so"), modeltest.Until(spoken), modeltest.Say(" go out. Later on, it", " rains.")))
	r.config.Guess = false
	r.open().ask()
	r.events.Await(t, "agent.Saying")
	close(spoken)
	r.finish()
	rig.Equal(t, r.replies(), []string{"It is warm today,", "so go out.", "Later on, it rains."})
}

func TestTheModelLearnsHowMuchWasHeard(t *testing.T) {
	t.Parallel()
	const second = "Then it went over the hills and far away to a land where nobody had ever been."
	r := furnish(t, heard("a story", "what then"), []speechtest.Reply{{Sound: sine(440, time.Second)}, {Sound: sine(440, 4*time.Second), Stall: true}, {}},
		modeltest.Say("There was a cat. "+second+" The end."), modeltest.Say("It left."))
	r.config.Guess = false
	r.open().ask()
	r.events.Await(t, "agent.Saying {Then")
	r.air.await(func(played []int16) bool { return tone(played, 440) > 2500*time.Millisecond })
	r.ask()
	r.finish()

	cut := r.event(eventInterrupted)
	var data struct{ Heard int }
	rig.Check(t, json.Unmarshal(cut.Data, &data))
	if !strings.HasPrefix(cut.Text, "There was a cat. Then it went over") || strings.Contains(cut.Text, "land") || data.Heard < 2500 || data.Heard > 3000 {
		t.Errorf("the tape says that %q was heard, in %d ms", cut.Text, data.Heard)
	}
	rig.Equal(t, r.messages()[1], "There was a cat. "+second+" The end.")
	asked := r.model.Requests()[1]
	rig.Equal(t, asked.Messages[2].Content, cut.Text+"…")
	rig.Equal(t, strings.Contains(asked.Facts(), "interrupted"), true)

	agenttest.Ask(t, r.host, agent.Message{Channel: "test", Session: "voice:room", Text: "and now"})
	rig.Equal(t, strings.Contains(r.model.Requests()[2].Facts(), "interrupted"), false)
}

func TestAReplyThatWasNeverHeard(t *testing.T) {
	t.Parallel()
	thinking := make(chan struct{})
	r := furnish(t, heard("one", "two"), nil, modeltest.Steps(modeltest.Text("Well"), modeltest.Signal(thinking), modeltest.Until(nil)))
	r.config.Guess = false
	r.open().ask()
	<-thinking
	r.ask()
	r.finish()
	rig.Equal(t, r.model.Requests()[1].Transcript(), []string{"user: one", "assistant: (not heard)", "user: two"})
}

func TestAQuestionIsAnsweredWithoutTheWakeWord(t *testing.T) {
	t.Parallel()
	r := furnish(t, heard("a coffee", "large", "never"), nil, modeltest.Say("Which size?"), modeltest.Say("With milk?"))
	r.config.Guess = false
	r.open().ask()
	r.answer()
	r.events.Await(t, "With milk?")
	r.awaitFollowUp()
	r.say(silence(6*time.Second), spokenCommand(t)) // too late
	r.finish()
	rig.Equal(t, r.messages(), []string{"a coffee", "Which size?", "large", "With milk?"})
	rig.Equal(t, r.phases(), strings.Fields("listening thinking speaking listening thinking speaking listening idle"))
	rig.Equal(t, r.count("agent.Wake"), 1)
}

func TestOnlyAQuestionAtTheEndIsFollowedUp(t *testing.T) {
	t.Parallel()
	for reply, on := range map[string]bool{"Why? To get across.": true, "Which size?": false} {
		t.Run(reply, func(t *testing.T) {
			t.Parallel()
			r := furnish(t, heard("hello"), nil, modeltest.Say(reply))
			r.config.Guess, r.config.FollowUp = false, on
			r.open().ask()
			r.events.Await(t, "agent.Phase idle")
			r.finish()
			rig.Equal(t, r.count("listening"), 1)
		})
	}
}

func TestItsOwnQuestionIsNotItsAnswer(t *testing.T) {
	t.Parallel()
	r := furnish(t, heard("hello"), []speechtest.Reply{{Sound: trim(spokenCommand(t))}}, modeltest.Say("Which card?"))
	r.config.Guess, r.config.Echo, r.air.live, r.air.echo = false, false, true, 1
	r.open().ask()
	r.events.Await(t, "agent.Phase idle")
	r.finish()
	rig.Equal(t, []int{r.count("listening"), len(r.stt.Requests())}, []int{2, 1})
}

func TestAFarTalkerIsBroughtUp(t *testing.T) {
	t.Parallel()
	r := newRoom(t, heard("hello"))
	r.say(silence(time.Second), at(100, trim(wakeWord(t))), silence(time.Second/2), at(100, order(t, 2)))
	r.finish()
	if level := rms(trim(last(r.stt.Requests()).Samples)); level < 600 || level > 3000 {
		t.Errorf("speech at an RMS of 100 was sent at %.0f", level)
	}
	rig.Equal(t, slices.Max(amplify([]int16{20000, -100}, -80)) > 32000, true) // and does not wrap round
}

func TestASoftCueFillsALongWait(t *testing.T) {
	t.Parallel()
	cued := make(chan struct{})
	r := furnish(t, heard("hello"), nil, modeltest.Steps(modeltest.Until(cued), modeltest.Say("Hi.")))
	r.config.Cue, r.config.Guess = 50*time.Millisecond, false
	r.open().ask()
	r.air.await(func(played []int16) bool { return tone(played, cueWorking.first) > 0 })
	close(cued)
	r.finish()
	rig.Equal(t, r.replies(), []string{"Hi."})
}

func TestFixedPhrasesSpeakWithTheNetworkDown(t *testing.T) {
	t.Parallel()
	const hz = 300
	down := speechtest.Reply{Error: "down"}
	script := append(slices.Repeat([]speechtest.Reply{{Sound: sine(hz, time.Second/2)}}, len(fixedPhrases)), down)
	r := furnish(t, []speechtest.Reply{down}, script)
	clock := schedule.New()
	r.open(clock)
	stale := filepath.Join(r.mouth.phrases.folder, "0123456789abcdef.wav")
	rig.Check(t, os.MkdirAll(filepath.Dir(stale), 0o700))
	rig.Check(t, os.WriteFile(stale, audio.EncodeWAV(nil, rate), 0o600))
	for range 2 { // the second finds them all there
		rig.Check(t, r.mouth.phrases.fill(t.Context(), r.mouth.synthesiser, "en", func() {}))
	}
	rig.Equal(t, len(must(os.ReadDir(r.mouth.phrases.folder))), len(fixedPhrases))

	r.ask()
	r.events.Await(t, cannotHear.EN)
	r.events.Await(t, "agent.Phase idle")

	ctx, stop := context.WithCancel(t.Context())
	var ticking sync.WaitGroup
	ticking.Go(func() { _ = must(clock.(agent.ChannelProvider).Channels())[0].Run(ctx) }) // it ends by being cancelled
	r.model.Then(modeltest.Call("timer", `{"action":"start","duration":"1s"}`), modeltest.Say("Set."))
	agenttest.Ask(t, r.host, agent.Message{Channel: "voice", Peer: "room", Level: agent.Household, Text: "time a second"})
	r.events.Await(t, "timer is done")
	r.events.Await(t, "agent.Phase idle")
	stop()
	ticking.Wait()
	rig.Equal(t, tone(r.finish(), hz) > 900*time.Millisecond, true)
}

func TestPhrasesAreFetchedOnlyOnceTheSynthesiserIsInUse(t *testing.T) {
	t.Parallel()
	r := newRoom(t, nil)
	rig.Check(t, r.Announce(t.Context(), "Hello."))
	rig.Equal(t, []string{(<-r.tts.Asked).Text, (<-r.tts.Asked).Text}, []string{"Hello.", timerRings.EN})
	r.finish()
}
