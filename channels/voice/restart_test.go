package voice

import (
	"fmt"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"example.com/peep/internal/rig"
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
