//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"math"
	"math/cmplx"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"example.com/peep/audio"
	"example.com/peep/internal/pause"
	"example.com/peep/internal/rig"
	"example.com/peep/internal/rig/modeltest"
	"example.com/peep/internal/rig/mqtttest"
	"example.com/peep/internal/rig/speechtest"
)

// Each source of sound has a pitch of its own, by which it is found in the speaker's file.
const radioHz, speechHz, ringHz = 300, 700, 1319

// household is the real binary with a microphone, a speaker, a radio station, a
// door and Ada's phone. Whatever it says lasts a second for each sentence.
type household struct {
	*testing.T
	binary, home string
	model        *modeltest.Server
	tts          *speechtest.Server
	broker       *mqtttest.Broker
	phone        *mqtttest.Client
}

func newHousehold(t *testing.T, config string, replies ...modeltest.Reply) *household {
	h := &household{T: t, binary: rig.Build(t, "./cmd/peep"), home: t.TempDir(), model: modeltest.New(t, replies...), broker: mqtttest.Start(t)}
	h.tts = speechtest.Synthesiser(t, speechtest.Wyoming, speechtest.Reply{Sound: hum(speechHz, 1)})
	stt := speechtest.Recogniser(t, speechtest.Wyoming, speechtest.Reply{Text: "tell me a story"})
	h.phone = h.broker.Subscribe("peep/den/out/ada")
	h.model.Mux.HandleFunc("GET /jazz", func(w http.ResponseWriter, _ *http.Request) {
		_, _ = w.Write(audio.EncodeWAV(hum(radioHz, 300), rate)) // peep hangs up long before the end
	})
	config += h.model.Config() + fmt.Sprintf(`name: den
web: off
broker: off
mqtt: {url: "tcp://%s", owners: [ada], guarded: true}
voice: {speaker: "file:out.wav", guess: false, cue: 0s, wake: %q, stt: {url: %q}, tts: {url: %q}}
player: {stations: {name: Jazz, url: %q}}
home: {devices: {name: Door, class: door, state: door, on: open, off: shut}}
`, h.broker.Addr, rig.Data(t, "wake/models/okay_nabu.json"), stt.URL, h.tts.URL, strings.TrimSuffix(h.model.URL, "v1")+"jazz")
	rig.Check(t, os.WriteFile(filepath.Join(h.home, "peep.yaml"), []byte(config), 0o600))
	return h
}

func hum(hz float64, seconds int) []int16 {
	samples := make([]int16, seconds*rate)
	for i := range samples {
		samples[i] = int16(8000 * math.Sin(2*math.Pi*hz*float64(i)/rate))
	}
	return samples
}

// asking is a microphone into which someone speaks at once, and then no more.
func (h *household) asking() string {
	said := slices.Concat(sound(h.T, rig.Data(h, "wake/clips/okay_nabu/2.wav")), sentence(h.T), make([]int16, 300*rate))
	path := filepath.Join(h.TempDir(), "in.wav")
	rig.Check(h, os.WriteFile(path, audio.EncodeWAV(said, rate), 0o600))
	return "file:" + path
}

// start returns once peep can be reached and heard.
func (h *household) start(run *exec.Cmd) (out *rig.Output, wait func() error) {
	status := h.broker.Subscribe("peep/den/status")
	out, wait = rig.Start(h, run)
	status.Until("online")
	out.Await(h, "speaker ok")
	return out, wait
}

func (h *household) run(mic string) *rig.Output {
	out, _ := h.start(exec.Command(h.binary, "--home", h.home, "run", "--mic", mic))
	return out
}

func (h *household) peep(args ...string) string {
	return strings.TrimSpace(rig.Run(h, h.binary, append([]string{"--home", h.home}, args...)...))
}

func (h *household) write(id, text string) {
	h.phone.Publish("peep/den/in/ada", fmt.Sprintf(`{"id":%q,"text":%q}`, id, text))
}

// read gives the phone's next message, after the id that it answers.
func (h *household) read() string {
	var m struct {
		ReplyTo string `json:"reply_to"`
		Text    string
	}
	rig.Check(h, json.Unmarshal([]byte(h.phone.Next().Payload), &m))
	return m.ReplyTo + ": " + m.Text
}

// said lists the sentences that peep has shown as spoken.
func said(out *rig.Output) (sentences []string) {
	for line := range strings.Lines(out.String()) {
		if text, ok := strings.CutPrefix(line, "peep: "); ok {
			sentences = append(sentences, strings.TrimSpace(text))
		}
	}
	return sentences
}

// listen waits until the speaker's sound, as a letter for each 100 ms, matches a pattern.
//
//	R  the radio        r  the radio, turned down      .  none of these
//	S  speech           s  speech over that            X  speech that the radio drowns
//	B  a ring's note
func (h *household) listen(pattern string) (heard string) {
	h.Helper()
	for want, begun := regexp.MustCompile(pattern), time.Now(); !want.MatchString(heard); pause.For(h.Context(), 200*time.Millisecond) {
		if time.Since(begun) > time.Minute {
			h.Fatalf("the speaker played %s; want %s", heard, pattern)
		}
		heard = ""
		for block := range slices.Chunk(sound(h.T, filepath.Join(h.home, "out.wav")), rate/10) {
			if len(block) == rate/10 {
				heard += letter(block)
			}
		}
	}
	return heard
}

func letter(block []int16) string {
	level := func(hz float64) float64 {
		var sum complex128
		for i, v := range block {
			window := 1 - math.Cos(2*math.Pi*float64(i)/float64(len(block)))
			sum += cmplx.Rect(float64(v)*window, 2*math.Pi*hz*float64(i)/rate)
		}
		return 2 * cmplx.Abs(sum) / float64(len(block))
	}
	const loud, faint = 2000, 200
	switch radio, speech := level(radioHz), level(speechHz) > loud; {
	case speech && radio > loud:
		return "X"
	case speech && radio > faint:
		return "s"
	case speech:
		return "S"
	case level(ringHz) > loud:
		return "B"
	case radio > loud:
		return "R"
	case radio > faint:
		return "r"
	}
	return "."
}
