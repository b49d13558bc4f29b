package wyoming

import (
	"errors"
	"strings"
	"testing"
	"time"

	"example.com/peep/agent"
	"example.com/peep/internal/aloud"
	"example.com/peep/internal/rig"
	"example.com/peep/internal/rig/agenttest"
	"example.com/peep/internal/wyoming"
)

func (u *talk) endsWith(t *testing.T, want error) {
	t.Helper()
	if r := <-u.result; !r.taken || !errors.Is(r.err, want) {
		t.Errorf("the turn ended with %+v; want %v", r, want)
	}
}

func TestAWholeTurn(t *testing.T) {
	s := newStage(t)
	p := s.connect()
	u := s.wake("okay_nabu")
	rig.Equal(t, p.expect("detection"), `{"name":"okay_nabu"}`)
	rig.Equal(t, p.expect("run-pipeline"), `{"end_stage":"tts","start_stage":"asr","wake_word_name":"okay_nabu"}`)
	u.pieces <- []int16{1, -2}
	rig.Equal(t, p.expect("audio-start", "audio-chunk"), `{"channels":1,"rate":16000,"width":2}`+"\x01\x00\xfe\xff")
	p.send("voice-stopped", nil)
	p.expect("audio-stop")
	p.send("transcript", data{"text": " Lights\non "})
	p.send("synthesize", data{"text": "Done.", "voice": data{"name": nil}})
	p.speak("abcd")
	text, samples := s.play()
	rig.Equal(t, text+samples, "Done.abcd")
	p.expect("played")
	u.endsWith(t, nil)
	s.events.Await(t, "agent.Heard {Lights on}")
	rig.Equal(t, agenttest.Lines(t, s.host.Tape()), []string{"user: Lights on", "assistant: Done."})
}

func TestAStreamedReplyPlaysBeforeItsTextIsKnown(t *testing.T) {
	s := newStage(t)
	p := s.connect()
	u := s.wake("") // a key press
	p.expect("run-pipeline")
	p.transcribe("a story")
	p.send("audio-start", wyoming.Mono(22050))
	p.chunk("once")
	reply := <-s.sounds
	p.send("synthesize", data{"text": "Once upon a time."})
	s.events.Await(t, "agent.Saying {Once upon a time.}")
	p.send("audio-stop", nil)
	p.sync()
	reply.end <- nil
	p.expect("played")
	u.endsWith(t, nil)
	p.speak("ding")
	text, _ := s.play()
	rig.Equal(t, text, "")
}

func TestErrorsEndTheTurnWithTheirCue(t *testing.T) {
	s := newStage(t)
	p := s.connect()
	fail := func(code string) *talk {
		u := s.ask(p)
		p.send("error", data{"code": code, "text": strings.Repeat("so long ", 999)})
		p.expect("audio-stop")
		return u
	}
	fail("duplicate_wake_up_detected").endsWith(t, aloud.ErrStopped)
	fail("stt-no-text-recognized").endsWith(t, aloud.ErrSilence)
	rig.Equal(t, s.health().Condition, agent.OK)
	rig.WantError(t, (<-fail("stt-provider-missing").result).err, "(stt-provider-missing: so long", "…)")
	rig.Equal(t, s.health().Condition, agent.Failed)

	u := s.ask(p)
	p.transcribe("again")
	p.send("audio-start", wyoming.Mono(22050)) // a reply with no sound in it
	p.send("audio-stop", nil)
	p.expect("played")
	u.endsWith(t, nil)
	rig.Equal(t, s.health().Condition, agent.OK)

	u = s.ask(p)
	p.transcribe("more")
	p.chunk("half")
	p.send("error", data{"code": "intent-failed"})
	_, samples := s.play()
	rig.Equal(t, samples, "half")
	rig.WantError(t, (<-u.result).err, "intent-failed")
	rig.Equal(t, strings.Join(agenttest.Lines(t, s.host.Tape()), "|")[:60], "user: again|assistant: |user: more|event error: the pipeline")
}

func TestNoiseSendsNoSound(t *testing.T) {
	s := newStage(t)
	p := s.connect()
	u := s.wake("okay_nabu")
	u.pieces <- nil
	p.expect("detection", "run-pipeline", "audio-stop")
	u.endsWith(t, aloud.ErrSilence)
	p.send("error", data{"code": "stt-stream-failed"})
	p.sync()
	rig.Equal(t, s.health().Condition, agent.OK)
}

func TestAnInterruptionCancelsTheRun(t *testing.T) {
	for name, reach := range map[string]func(*stage, *peer) (then []string){
		"listening": func(*stage, *peer) []string { return nil },
		"thinking":  func(_ *stage, p *peer) []string { p.transcribe("hello"); return nil },
		"speaking": func(s *stage, p *peer) []string {
			p.transcribe("hello")
			p.chunk("once")
			<-s.sounds
			return []string{"played"}
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newStage(t, func(s *stage) { s.plugin.waits.redial = time.Hour })
			p := s.connect()
			u := s.ask(p)
			then := reach(s, p)
			u.interrupt()
			p.expect(then...)
			p.expectHangUp()
			u.endsWith(t, aloud.ErrStopped)
			p.speak(strings.Repeat("late", 1<<20)) // which meets no reset

			s.wake("okay_nabu") // before the redial
			p = s.dial()
			p.send("run-satellite", nil)
			p.expect("detection", "run-pipeline")
			rig.Equal(t, strings.Contains(s.events.String(), "failed"), false)
		})
	}
}

func TestInterruptingAReplyThatHasArrivedKeepsTheLink(t *testing.T) {
	s := newStage(t)
	p := s.connect()
	u := s.ask(p)
	p.transcribe("hello")
	p.speak("a long reply")
	p.sync()
	<-s.sounds
	u.interrupt()
	p.expect("played")
	s.ask(p)
}

func TestAPeerThatStopsAnswering(t *testing.T) {
	s := newStage(t, func(s *stage) { s.plugin.waits.answer, s.plugin.waits.redial = time.Second/2, 0 })
	p := s.connect()
	u := s.ask(p)
	p.transcribe("an order that has no reply")
	u.endsWith(t, nil)

	u = s.ask(p)
	p.transcribe("a reply that breaks off")
	p.chunk("half")
	s.play()
	u.endsWith(t, errStalled)
	p.expect("played")
	p.expectHangUp()

	p = s.connect()
	u = s.ask(p)
	u.End()
	u.endsWith(t, errNoAnswer)
	p.expect("audio-stop")
	p.expectHangUp()
	rig.Equal(t, (<-s.wake("okay_nabu").result).taken, false)
}

func TestPeepAnswersWhileHomeAssistantIsAway(t *testing.T) {
	s := newStage(t)
	s.dial().sync() // it has not said run-satellite
	rig.Equal(t, (<-s.wake("okay_nabu").result).taken, false)
	p := s.connect()
	u := s.ask(p)
	p.Close()
	rig.WantError(t, (<-u.result).err, "lost Home Assistant at 127.0.0.1 (it hung up)")
	rig.Equal(t, s.health().Condition, agent.Failed)
	rig.Equal(t, (<-s.wake("okay_nabu").result).taken, false)
}

func TestAPauseMutesTheWakeWordUntilThePeerLeaves(t *testing.T) {
	s := newStage(t)
	wakes := func() bool { return s.arbiter(t.Context(), aloud.Wake{Word: "okay_nabu"}) }
	p := s.connect()
	u := s.ask(p)
	p.send("pause-satellite", nil)
	p.expect("audio-stop")
	u.endsWith(t, aloud.ErrStopped)
	rig.Equal(t, wakes(), false)
	rig.Equal(t, (<-s.wake("").result).taken, false)
	p.send("run-satellite", nil)
	p.sync()
	rig.Equal(t, wakes(), true)

	p.send("pause-satellite", nil)
	p.Close()
	s.events.Await(t, "wyoming off waiting")
	rig.Equal(t, wakes(), true)
}

func TestHomeAssistantNeverHearsAChild(t *testing.T) {
	s := newStage(t, func(s *stage) { s.child = true })
	p := s.connect()
	rig.Equal(t, s.handler == nil, true)
	s.events.Await(t, "child mode")
	p.speak("ding")
	s.play()
	p.expect("played")
}
