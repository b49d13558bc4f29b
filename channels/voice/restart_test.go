package voice

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"example.com/peep/agent"
	"example.com/peep/audio"
	"example.com/peep/internal/rig"
	"example.com/peep/internal/rig/agenttest"
	"example.com/peep/internal/rig/modeltest"
	"example.com/peep/internal/rig/peeptest"
	"example.com/peep/internal/rig/speechtest"
)

func TestTheRoomHearsWhyARestartLeftItUnanswered(t *testing.T) {
	t.Parallel()
	asked := make(chan struct{})
	model := modeltest.New(t, modeltest.Steps(modeltest.Signal(asked), modeltest.Until(nil)))
	stt, tts := speechtest.Recogniser(t, speechtest.Wyoming, heard("hello")...), speechtest.Synthesiser(t, speechtest.Wyoming)
	peep := peeptest.New(t, model.Config()+fmt.Sprintf("voice: {guess: false, wake: %q, speaker: %q, stt: {url: %q}, tts: {url: %q}}",
		rig.Data(t, "wake/models/okay_nabu.json"), "file:"+filepath.Join(t.TempDir(), "out.wav"), stt.URL, tts.URL), New)
	run := peep.Start("--mic", "file:"+wav(t, wakeWord(t), spokenCommand(t), silence(time.Minute)))
	<-asked
	rig.Check(t, run.Stop())

	peep.Start("--mic", "off").Out.Await(t, "peep: "+restarted.EN)
	rig.Equal(t, len(model.Requests()), 1)
}

func TestACutIsExplainedOnceAndOnlySoonAfter(t *testing.T) {
	t.Parallel()
	for ago, want := range map[time.Duration]int{time.Minute: 1, time.Hour: 0, -time.Hour: 0} {
		r := furnish(t, nil, nil)
		r.setUp()
		r.air.plugIn()
		var playing sync.WaitGroup
		playing.Go(func() { rig.Equal(t, r.mouth.mixer.Run(t.Context(), speaker{&r.air}), nil) })
		t.Cleanup(playing.Wait)

		rig.Check(t, r.host.Save(cutKey, r.host.Now().Add(-ago)))
		r.explainCut(t.Context())
		r.explainCut(t.Context())
		rig.Equal(t, len(r.replies()), want)
	}
}

func TestANoticeAtAStartWaitsForALateSpeaker(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		p, out := New().(*plugin), filepath.Join(t.TempDir(), "out.wav")
		p.config.Mic, p.config.Speaker = "off", "file:"+out
		p.config.STT.URL, p.config.TTS.URL = "wyoming://127.0.0.1:1", "wyoming://127.0.0.1:1"
		host := agenttest.Start(t, agent.Options{Device: agenttest.Device(t), Store: agenttest.Tape(t), Plugins: []agent.Plugin{p}, Stop: func(error) {}}).Host("test")
		p.mouth.synthesiser = humming{}
		speaker := must(p.Channels())[1]
		ctx, stop := context.WithCancel(t.Context())
		var running sync.WaitGroup
		running.Go(func() {
			time.Sleep(7 * time.Second) // the supervisor's fourth try
			rig.Check(t, speaker.Run(ctx))
		})
		host.Deliver(ctx, agent.Message{Channel: p.Name(), Peer: "room", Level: agent.Household, Background: true}, "Take the bins out.")
		time.Sleep(10 * time.Second)
		stop()
		running.Wait()
		rig.Equal(t, slices.Max(must(audio.ReadFile(out, rate))) > 1000, true)
	})
}

// humming is a synthesiser with no socket, for a fake clock.
type humming struct{}

func (humming) Speak(context.Context, string) (audio.Source, error) { return cueNotice.sound(), nil }
