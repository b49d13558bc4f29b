package voice

// Each test here is a fault that users of another voice assistant have reported.

import (
	"context"
	"errors"
	"fmt"
	"math"
	"net/http"
	"slices"
	"testing"
	"time"

	"example.com/peep/agent"
	"example.com/peep/audio"
	"example.com/peep/internal/rig"
	"example.com/peep/internal/rig/modeltest"
	"example.com/peep/internal/rig/speechtest"
)

// https://github.com/rhasspy/wyoming-satellite/issues/185
func TestFault01AReplyWithTheWakeWordWakesItsOwnSpeaker(t *testing.T) {
	t.Parallel()
	alexa, person := at(3000, trim(sound(t, "wake/clips/alexa/1.wav"))), at(3000, sound(t, "wake/clips/alexa/2.wav"))
	for _, c := range []struct {
		text   string
		cancel bool
	}{{"I am Alexa", true}, {"I am Alexa", false}, {"I am", false}} { // the last has only the sound to go by
		t.Run(fmt.Sprint(c), func(t *testing.T) {
			t.Parallel()
			reply := slices.Concat(silence(time.Second/2), alexa, silence(time.Second/2), at(500, story(t)), story(t))
			r := furnish(t, nil, []speechtest.Reply{{Sound: reply}})
			r.config.Wake, r.config.Echo = []string{rig.Data(t, "wake/models/alexa.json")}, c.cancel
			r.air.live, r.air.echo = true, 1
			r.open()
			said := make(chan error)
			go func() { said <- r.Announce(t.Context(), c.text) }()
			r.events.Await(t, "agent.Saying")
			r.say(silence(4 * time.Second))
			rig.Equal(t, r.mouth.speaking(), true)
			r.say(person, silence(time.Second/2))
			rig.Equal(t, errors.Is(<-said, errInterrupted), true)
			r.finish()
			rig.Equal(t, r.count("agent.Wake"), 1)
		})
	}
}

// https://github.com/rhasspy/wyoming-satellite/issues/304
func TestFault02TheChimeSpoilsTheCommand(t *testing.T) {
	t.Parallel()
	word, command := untilDetected(t), trim(spokenCommand(t))
	chime := slices.Concat(sine(880, 200*time.Millisecond), sine(1320, 200*time.Millisecond)) // a slow speaker's
	t.Run("over the command", func(t *testing.T) {
		t.Parallel()
		r := newRoom(t, heard("lights off"))
		said := mix(slices.Concat(silence(100*time.Millisecond), command), chime, 1)
		r.say(word, said, silence(3*time.Second))
		r.finish()
		sent := last(r.stt.Requests()).Samples
		rig.Equal(t, holds(sent, said), true)
		rig.Equal(t, len(sent) < len(said)+3*rate/2, true)
	})
	t.Run("alone", func(t *testing.T) {
		t.Parallel()
		r := newRoom(t, nil)
		r.say(word, chime, silence(6*time.Second))
		r.finish()
		rig.Equal(t, r.count("agent.Wake"), 1)
		rig.Equal(t, len(r.stt.Requests()), 0)
	})
	t.Run("with the echo of the cue", func(t *testing.T) {
		t.Parallel()
		r := furnish(t, nil, nil)
		r.air.live, r.air.echo = true, 1
		r.open().say(word)
		r.air.await(func(played []int16) bool { return tone(played, cueWake.first) > 0 })
		r.say(mix(chime, slices.Concat(silence(100*time.Millisecond), chime), 1), silence(6*time.Second))
		r.finish()
		rig.Equal(t, len(r.stt.Requests()), 0)
	})
}

// https://github.com/rhasspy/wyoming-satellite/issues/122
func TestFault03ASpeakerphoneLosesShortReplies(t *testing.T) {
	t.Parallel()
	const lost = 300 * rate / 1000 // after it is opened, which is once
	r := furnish(t, heard("lights off"), nil, modeltest.Say("Done."))
	r.air.live, r.config.Guess = true, false
	r.open().ask()
	played := r.finish()
	rig.Equal(t, rms(played[:lost]), 0) // silence, and not nothing
	rig.Equal(t, tone(played[lost:], speechtest.ToneHz) >= speechtest.ToneLength-20*time.Millisecond, true)
}

// https://github.com/OHF-Voice/linux-voice-assistant/issues/62
func TestFault04ATelevisionKeepsTheTurnOpen(t *testing.T) {
	t.Parallel()
	television, word, command := slices.Repeat(at(2000, trim(story(t))), 5), at(2000, trim(wakeWord(t))), at(2000, order(t, 2))
	said := slices.Concat(silence(4*time.Second), word, silence(time.Second/2), command, silence(20*time.Second))
	for softer, most := range map[float64]int{15: len(command) + 3*rate, 0: 17 * rate} {
		t.Run(fmt.Sprint(softer, " dB softer"), func(t *testing.T) {
			t.Parallel()
			r := furnish(t, heard("a coffee"), nil)
			r.config.Guess, r.config.Sensitivity = false, 1
			r.open().say(mix(said[:4*rate+len(word)], television, math.Pow(10, -15.0/20)), mix(said[4*rate+len(word):], television, math.Pow(10, -softer/20)))
			r.events.Await(t, "agent.Heard")
			r.finish()
			if sent := len(r.stt.Requests()[0].Samples); sent < len(command) || sent > most {
				t.Errorf("it listened for %.1f s", float64(sent)/rate)
			}
		})
	}
}

// https://github.com/jxlarrea/kiosk-satellite/issues/563
func TestFault05ACardThatOnlyRecordsAt48kHzStereoIsDeaf(t *testing.T) {
	t.Parallel()
	r := furnish(t, heard("hello"), nil)
	r.air.format = audio.Format{Rate: 48000, Channels: 2}
	said := must(gather(audio.Clip(slices.Concat(silence(time.Second), wakeWord(t), spokenCommand(t), silence(time.Second)), rate), 48000))
	var frames []int16
	for i, v := range said {
		v = v/2 + int16(8000*math.Sin(2*math.Pi*10000*float64(i)/48000))
		frames = append(frames, v, v)
	}
	r.open().say(frames)
	r.finish()
	var re, im float64
	sent := last(r.stt.Requests()).Samples
	for i, v := range sent {
		sin, cos := math.Sincos(2 * math.Pi * 6000 * float64(i) / rate)
		re, im = re+float64(v)*cos, im+float64(v)*sin
	}
	if folded := 2 * math.Hypot(re, im) / float64(len(sent)); folded > 8 {
		t.Errorf("10 kHz at 8000 shows at 6 kHz at %.0f", folded)
	}
}

// https://github.com/frymanofer/Python_WakeWordDetection/issues/7
func TestFault06AnArrayWithSixChannelsIsAveraged(t *testing.T) {
	t.Parallel()
	r := furnish(t, heard("hello"), nil)
	r.air.format = audio.Format{Rate: rate, Channels: 6}
	command, playback := spokenCommand(t), slices.Repeat(at(9000, story(t)), 2)
	var frames []int16
	for i, v := range slices.Concat(silence(time.Second), wakeWord(t), command) {
		frames = append(frames, v, 0, 0, 0, 0, playback[i])
	}
	r.open().say(frames)
	r.finish()
	rig.Equal(t, holds(last(r.stt.Requests()).Samples, trim(command)), true)
}

// https://github.com/home-assistant/core/issues/121819
func TestFault07AsterisksAreSpoken(t *testing.T) {
	t.Parallel()
	r := furnish(t, heard("hello"), nil, modeltest.Say("*", "*Hot*", "* today 🌞"), modeltest.Say("2 * 3"), modeltest.Say("🎉🎉"))
	r.config.Guess = false
	r.open()
	for range 3 {
		r.ask()
		r.events.Await(t, "agent.Phase idle")
	}
	r.finish()
	rig.Equal(t, r.replies(), []string{"Hot today", "2 * 3"})
}

// https://github.com/SYSTRAN/faster-whisper/issues/949 and https://github.com/ser/wyoming-whisper-api-client/issues/2
func TestFault08NoiseComesBackAsCaptions(t *testing.T) {
	t.Parallel()
	r := furnish(t, heard("[BLANK_AUDIO]", "Subtitles by the Amara.org community", "Thanks for watching!", " Thank you."), nil)
	r.config.Guess = false
	kitchen := sound(t, "speech/noise/kitchen.wav")
	r.open().say(mix(slices.Concat(silence(3*time.Second), at(10*rms(kitchen), trim(wakeWord(t))), silence(6*time.Second)), kitchen, 1))
	r.events.Await(t, "agent.Wake")
	r.events.Await(t, "agent.Phase idle")
	rig.Equal(t, r.stt.Log.String() == "" || r.stt.Log.String() == "connection\n", true)
	for range 4 {
		r.ask()
		r.events.Await(t, "agent.Phase idle")
	}
	r.finish()
	rig.Equal(t, len(r.stt.Requests()), 4)
	rig.Equal(t, len(r.model.Requests()), 1)
	rig.Equal(t, r.model.Requests()[0].Last(), "Thank you.")
}

// https://github.com/MycroftAI/mycroft-core/issues/2904
// Package alsa's TestInGuest/replug does this to a kernel's card, which comes back under another number.
func TestFault09AReplacedSpeakerphoneStaysDead(t *testing.T) {
	t.Parallel()
	r := furnish(t, heard("hello"), nil)
	r.setUp()
	r.mouth.absent.Store(true)
	unplugged, opened, ended := errors.New("unplugged"), make(chan string), make(chan error)
	mic := channel(r.host, newDevice(partMic, "alsa:Speakerphone"), func(spec string) (audio.Source, error) {
		defer func() { opened <- spec }()
		return r.air.plugIn(), nil
	}, r.listen, func() {})
	for range 2 { // as the supervisor does
		go func() { ended <- mic.Run(t.Context()) }()
		rig.Equal(t, <-opened, "alsa:Speakerphone")
		r.ask()
		r.events.Await(t, "You said: hello")
		r.events.Await(t, "agent.Phase idle")
		r.say(wakeWord(t)) // it goes in the middle of listening
		r.air.toMic.CloseWithError(unplugged)
		rig.Equal(t, errors.Is(<-ended, unplugged), true)
		rig.Equal(t, r.host.Status().Phase, agent.Idle)
	}
}

// https://github.com/rhasspy/wyoming-satellite/issues/190
func TestFault10ARecogniserThatNeverAnswersHangsIt(t *testing.T) {
	t.Parallel()
	r := furnish(t, []speechtest.Reply{{Hang: true}, {Text: "again"}}, nil)
	r.config.STT.Timeout, r.config.Guess = 2*time.Second, false
	r.open().ask()
	r.events.Await(t, "sent nothing for 2s")
	r.events.Await(t, "agent.Phase idle")
	r.ask()
	rig.Equal(t, tone(r.finish(), cueFailure.second) > 0, true)
	rig.Equal(t, r.replies(), []string{"You said: again"})
}

// https://github.com/OHF-Voice/linux-voice-assistant/issues/259
func TestFault11StopDoesNotStopAllAndRetriesLoop(t *testing.T) {
	t.Parallel()
	t.Run("stop", func(t *testing.T) {
		t.Parallel()
		cancelled := make(chan struct{})
		r := furnish(t, heard("count"), []speechtest.Reply{{Sound: sine(440, 4*time.Second), Stall: true}},
			modeltest.Steps(modeltest.Text("One. Two. Three. Four. Five. "), func(_ http.ResponseWriter, req *http.Request) {
				context.AfterFunc(req.Context(), func() { close(cancelled) })
			}, modeltest.Until(nil)))
		r.config.Stop, r.config.Guess = rig.Data(t, "wake/models/alexa.json"), false // the data has nobody saying "stop"
		stop := slices.Concat(sound(t, "wake/clips/alexa/2.wav"), silence(2*time.Second))
		r.open().say(stop) // it is not armed yet
		r.ask()
		r.events.Await(t, "agent.Saying {One.}")
		r.say(stop)
		<-cancelled
		r.tts.Log.Await(t, "hung up")
		r.events.Await(t, "agent.Phase idle")
		r.finish()
		rig.Equal(t, []int{r.count("agent.Wake"), r.count("agent.Saying")}, []int{1, 1})
		rig.Equal(t, len(r.replies()) <= 2, true) // one is fetched ahead
		rig.Equal(t, r.event(eventInterrupted).Turn != "", true)
	})
	t.Run("retries", func(t *testing.T) {
		t.Parallel()
		r := furnish(t, []speechtest.Reply{{Text: "a coffee"}, {Text: "(music)"}, {Error: "overloaded"}}, nil, modeltest.Say("Which size?"))
		r.config.Guess = false
		r.open().ask()
		r.answer()
		r.answer()
		r.events.Await(t, "agent.Phase idle")
		r.say(spokenCommand(t), silence(2*time.Second))
		r.finish()
		rig.Equal(t, len(r.stt.Requests()), 3)
		rig.Equal(t, r.count("agent.Saying {"+sayAgain.EN), 1)
	})
}
