package voice

import (
	"slices"
	"strings"
	"testing"
	"time"

	"example.com/peep/agent"
	"example.com/peep/internal/audio/vad"
	"example.com/peep/internal/audio/wake"
	"example.com/peep/internal/remote"
	"example.com/peep/internal/rig"
	"example.com/peep/internal/rig/agenttest"
	"example.com/peep/internal/rig/modeltest"
	"example.com/peep/internal/rig/speechtest"
)

func TestSpeaksWhileTheModelStillWrites(t *testing.T) {
	t.Parallel()
	firstSpoken := make(chan struct{})
	r := newRoom(t, heard("what is it"), modeltest.Steps(
		modeltest.Text("<thi", "nk>Hm. Hm.</th", "ink>[mo", "od:happy] *", "*Dr.* Who* is 3.", "5 🌞. An"),
		modeltest.Until(firstSpoken),
		modeltest.Say("d you?", "你好。再", "见！")))
	r.ask()
	r.events.Await(t, "agent.Phase speaking")
	close(firstSpoken)
	played := r.finish()

	rig.Equal(t, r.replies(), []string{"Dr. Who is 3.5.", "And you?", "你好。", "再见！"})
	if got := tone(played, speechtest.ToneHz); got < 4*speechtest.ToneLength*8/10 {
		t.Errorf("the speaker played %s of speech", got)
	}
	rig.Equal(t, r.phases(), []string{"listening", "thinking", "speaking", "idle"})
	rig.Equal(t, strings.Contains(r.model.Requests()[0].Messages[0].Content, "read aloud"), true)
	rig.Equal(t, agenttest.Lines(t, r.host.Tape())[0], "user: what is it")
}

func TestKeepsWhatIsSaidStraightAfterTheWakeWord(t *testing.T) {
	t.Parallel()
	r := furnish(t, heard("ten of clubs"), nil)
	r.config.Guess = false
	r.open()
	word := wakeWord(t)
	hit := wake.Scan(wake.NewDetector(0.5, must(loadModel("", "", r.config.Wake[0]))), word)[0]
	said := spokenCommand(t)
	r.say(silence(time.Second), word[:hit.Sample-rate/10], said) // it begins before the model fires, and the sound ends with it
	r.finish()

	sent := r.stt.Requests()[0].Samples
	rig.Equal(t, holds(sent, said), true)
	rig.Equal(t, len(sent) < len(said)+3*rate/2, true)
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func TestNothingLeavesTheBoardUnlessSomeoneAsks(t *testing.T) {
	t.Parallel()
	r := newRoom(t, heard("never"))
	r.say(spokenCommand(t), sound(t, "speech/read/jfk.wav"), sound(t, "wake/clips/alexa/1.wav"), spokenCommand(t))
	r.say(silence(2*time.Second), wakeWord(t), silence(6*time.Second), spokenCommand(t)) // too late
	r.finish()
	rig.Equal(t, strings.Count(r.events.String(), "agent.Wake"), 1)
	rig.Equal(t, len(r.stt.Requests())+len(r.tts.Requests())+len(r.model.Requests()), 0)
}

func TestFailureIsACueAndTheNextWakeWorks(t *testing.T) {
	t.Parallel()
	fine, broken := speechtest.Reply{Text: "hello"}, speechtest.Reply{Error: "out of memory"}
	for name, c := range map[string]struct {
		stt, tts []speechtest.Reply
		model    modeltest.Reply
	}{
		"stt":      {[]speechtest.Reply{broken, fine}, nil, modeltest.Say("Hi.")},
		"model":    {heard("hello"), nil, modeltest.Fail(401, "wrong key")},
		"tts":      {heard("hello"), []speechtest.Reply{broken, fine}, modeltest.Say("One.")},
		"tts, cut": {heard("hello"), []speechtest.Reply{{Cut: true}, fine}, modeltest.Say("One.")},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := furnish(t, c.stt, c.tts, c.model)
			r.config.Guess = false // or a dropped one could use the fault up
			r.open()
			r.ask()
			r.events.Await(t, " failed ")
			r.events.Await(t, "agent.Phase idle")
			r.ask()
			played := r.finish()
			if tone(played, cueFailure.second) == 0 || tone(trim(played)[len(trim(played))-rate/4:], speechtest.ToneHz) == 0 {
				t.Error("the speaker did not play the cue and then the reply")
			}
			for _, h := range r.host.Status().Health {
				rig.Equal(t, h.Part+" "+string(h.Condition), h.Part+" ok")
			}
		})
	}
}

func TestWakeWordEndsAHungTurn(t *testing.T) {
	t.Parallel()
	r := newRoom(t, []speechtest.Reply{{Hang: true}, {Text: "again"}})
	r.ask()
	<-r.stt.Asked
	r.ask()
	r.finish()
	rig.Equal(t, r.replies(), []string{"You said: again"})
}

func TestAnnouncementsAreCleanedToo(t *testing.T) {
	t.Parallel()
	r := newRoom(t, nil)
	rig.Check(t, r.Announce(t.Context(), "[mood:happy] **Dinner** is ready! 🍝 Come."))
	rig.Check(t, r.Announce(t.Context(), "🎉"))
	r.finish()
	rig.Equal(t, r.replies(), []string{"Dinner is ready!", "Come."})
}

func TestWaitingAllocatesNothing(t *testing.T) {
	p := New().(*plugin)
	p.config.Wake = []string{rig.Data(t, "wake/models/okay_nabu.json")}
	agenttest.Host(t, p)
	rig.Check(t, p.loadWakeWords())
	e, frames := p.newEars(), slices.Collect(slices.Chunk(spokenCommand(t), vad.Frame))
	var next int
	rig.Equal(t, testing.AllocsPerRun(90, func() { e.hear(t.Context(), frames[next]); next++ }), 0)
}

func TestKeyGoesOnlyToTheModelsServer(t *testing.T) {
	cloud := remote.Server{URL: remote.Providers()[0].URL, Key: "secret"}
	s, lacking := toText.resolve(server{}, cloud, "en")
	rig.Check(t, lacking)
	rig.Equal(t, []string{s.URL, s.Key, s.Name}, []string{cloud.URL, "secret", remote.Providers()[0].STT})

	s, _ = toSpeech.resolve(server{URL: "https://speech.example/v1"}, cloud, "en")
	rig.Equal(t, s.Key, "")

	_, lacking = toSpeech.resolve(server{}, remote.Server{URL: "http://nas:11434/v1"}, "en") // Ollama
	rig.WantError(t, lacking, "set voice.tts.url")
}

func TestVolume(t *testing.T) {
	store, p := agenttest.Tape(t), New().(*plugin)
	agenttest.Kernel(t, store, p)
	for _, step := range [][2]string{
		{`{}`, "80 of 100"}, {`{"change":50}`, "100 of 100"}, {`{"level":"30"}`, "30 of 100"}, {`{"change":-15,"level":null}`, "15 of 100"},
		{`{"level":300}`, "from 0 to 100"}, {`{"volume":3}`, `give "level" or "change"`},
	} {
		got, err := p.volume(t.Context(), agent.Call{Args: step[0]})
		if err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, step[1]) {
			t.Errorf("%s gave %q, want %q", step[0], got, step[1])
		}
	}
	restarted := New().(*plugin)
	rig.Equal(t, agenttest.Kernel(t, store, restarted).Host("test").Status().Volume, 15)
	rig.Equal(t, restarted.mouth.mixer.Volume(), 15)
}
