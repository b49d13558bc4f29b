package voice

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"go.uber.org/goleak"

	"example.com/peep/agent"
	"example.com/peep/agent/loop"
	"example.com/peep/agent/model"
	"example.com/peep/agent/prompt"
	"example.com/peep/audio"
	"example.com/peep/internal/phrase"
	"example.com/peep/internal/rig"
	"example.com/peep/internal/rig/agenttest"
	"example.com/peep/internal/rig/modeltest"
	"example.com/peep/internal/rig/speechtest"
	"example.com/peep/tape"
)

func TestMain(m *testing.M) {
	rig.Isolate()
	_ = flag.Set("test.parallel", "8") // rooms mostly wait for their speakers
	goleak.VerifyTestMain(m, goleak.IgnoreAnyFunction("os/signal.loop"))
}

// room is a peep with scripted servers. Its speaker runs at four times real time.
// Its microphone hears what the test says as fast as it says it, or in a live
// room keeps step with the speaker, and hears that too.
type room struct {
	*plugin
	t        *testing.T
	stt, tts *speechtest.Server
	model    *modeltest.Server
	events   rig.Output
	air      air
	finish   func() []int16 // lets peep finish, and returns what its speaker played
}

func newRoom(t *testing.T, stt []speechtest.Reply, replies ...modeltest.Reply) *room {
	return furnish(t, stt, nil, replies...).open()
}

// furnish gives a room whose config and air can still be changed.
func furnish(t *testing.T, stt, tts []speechtest.Reply, replies ...modeltest.Reply) *room {
	r := &room{plugin: New().(*plugin), t: t, model: modeltest.New(t, replies...)}
	r.stt, r.tts = speechtest.Recogniser(t, speechtest.Wyoming, stt...), speechtest.Synthesiser(t, speechtest.Wyoming, tts...)
	r.config.STT.URL, r.config.TTS.URL, r.config.Cue = r.stt.URL, r.tts.URL, 0
	r.config.Wake = []string{rig.Data(t, "wake/models/okay_nabu.json")}
	r.air.format, r.air.pace = audio.Format{Rate: rate, Channels: 1}, 5*time.Millisecond
	return r
}

// setUp is all of open but the devices. The plugins go ahead of the loop.
func (r *room) setUp(plugins ...agent.Plugin) {
	t, chat := r.t, model.New()
	rig.Check(t, json.Unmarshal(fmt.Appendf(nil, `{"url": %q, "name": "scripted"}`, r.model.URL), chat.(agent.Configurable).Config()))
	agenttest.Host(t, append(plugins, prompt.New(), loop.New(), chat, r.plugin)...)
	rig.Check(t, r.loadWakeWords())
	r.running.Store(true)
	events := r.host.Subscribe(t.Context())
	go func() {
		for e := range events {
			fmt.Fprintf(&r.events, "%T %v\n", e, e)
		}
	}()
}

func (r *room) open(plugins ...agent.Plugin) *room {
	// Out of step with the speaker, a canceller would get scraps of its sound at chance moments.
	r.config.Echo = r.config.Echo && r.air.live
	r.setUp(plugins...)
	ctx, cancel := context.WithCancel(r.t.Context())
	mic := r.air.plugIn()
	var running sync.WaitGroup
	running.Go(func() { rig.Equal(r.t, r.play(ctx, speaker{&r.air}), nil) })
	<-r.mouth.mixer.Ready()
	r.hearing.Store(true)
	running.Go(func() {
		defer cancel()
		rig.Equal(r.t, r.listen(ctx, mic), nil)
	})
	r.t.Cleanup(running.Wait)
	r.finish = func() []int16 {
		r.air.toMic.Close()
		running.Wait()
		r.host.Publish("finished")
		r.events.Expect(r.t, "string finished")
		return r.air.played
	}
	return r
}

// say returns once the microphone has heard it.
func (r *room) say(sounds ...[]int16) { rig.Check(r.t, r.air.say(slices.Concat(sounds...))) }

func (r *room) ask() {
	r.say(silence(time.Second), wakeWord(r.t), spokenCommand(r.t), silence(2*time.Second))
}

func (r *room) count(event string) int { return strings.Count(r.events.String(), event) }

func (r *room) phases() (phases []string) {
	for line := range strings.Lines(r.events.String()) {
		if phase, ok := strings.CutPrefix(line, "agent.Phase "); ok {
			phases = append(phases, strings.TrimSpace(phase))
		}
	}
	return phases
}

// event is the tape's last of that name.
func (r *room) event(name string) (found tape.Entry) {
	for e, err := range tape.All(r.host.Tape(), "voice:room") {
		if rig.Check(r.t, err); e.Kind == tape.Event && e.Name == name {
			found = e
		}
	}
	return found
}

// messages are the tape's.
func (r *room) messages() (lines []string) {
	for e, err := range tape.All(r.host.Tape(), "voice:room") {
		if rig.Check(r.t, err); e.Kind == tape.Message {
			lines = append(lines, e.Text)
		}
	}
	return lines
}

func heard(texts ...string) (script []speechtest.Reply) {
	for _, text := range texts {
		script = append(script, speechtest.Reply{Text: text})
	}
	return script
}

// answer speaks as soon as peep, having spoken, listens again.
func (r *room) answer() {
	r.events.Await(r.t, "agent.Phase speaking")
	r.awaitFollowUp()
	r.say(silence(time.Second/2), spokenCommand(r.t), silence(2*time.Second))
}

func (r *room) awaitFollowUp() {
	r.events.Await(r.t, "agent.Phase listening")
	for r.mouth.latest.Load().over() { // the microphone takes the next up with a frame, or has already
		r.say(silence(10 * time.Millisecond))
	}
}

// replies are what the synthesiser was asked for, apart from the fixed phrases.
func (r *room) replies() []string {
	return slices.DeleteFunc(r.tts.Texts(), func(text string) bool {
		return slices.ContainsFunc(fixedPhrases[:], func(p *phrase.Phrase) bool { return p.EN == text })
	})
}
