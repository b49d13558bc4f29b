package voice

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	"example.com/peep/audio"
	"example.com/peep/internal/audio/speechapi"
	"example.com/peep/internal/audio/vad"
	"example.com/peep/internal/pause"
	"example.com/peep/internal/rig"
	"example.com/peep/internal/rig/agenttest"
	"example.com/peep/internal/rig/modeltest"
	"example.com/peep/internal/rig/peeptest"
	"example.com/peep/internal/rig/speechtest"
)

const replyHz = 300 // unlike any cue

// slowServers take 300 ms to transcribe, 400 ms to the first token and 200 ms to the first audio.
type slowServers struct{ config, stt, tts string }

func newSlowServers(b *testing.B, reply time.Duration) slowServers {
	stt := speechtest.Recogniser(b, speechtest.Wyoming, speechtest.Reply{Text: "A large coffee, please.", Delay: 300 * time.Millisecond})
	tts := speechtest.Synthesiser(b, speechtest.Wyoming, speechtest.Reply{Sound: sine(replyHz, reply), Delay: 200 * time.Millisecond})
	model := modeltest.New(b)
	model.Otherwise(modeltest.Steps(func(_ http.ResponseWriter, r *http.Request) { pause.For(r.Context(), 400*time.Millisecond) }, modeltest.Say("It is on its way.")))
	return slowServers{model.Config() + fmt.Sprintf("voice:\n  wake: %q\n  stt: {url: %q}\n  tts: {url: %q}\n",
		rig.Data(b, "wake/models/okay_nabu.json"), stt.URL, tts.URL), stt.URL, tts.URL}
}

// run plays a recording to `peep run` in real time, and gives the first and the
// last sample of the reply in what the speaker recorded, on the same timeline.
func (s slowServers) run(b *testing.B, config string, said []int16) (first, last int) {
	dir := b.TempDir()
	in, out := filepath.Join(dir, "in.wav"), filepath.Join(dir, "out.wav")
	rig.Check(b, os.WriteFile(in, audio.EncodeWAV(said, rate), 0o600))
	rig.Check(b, peeptest.New(b, s.config+config, New).Start("--mic", "file:"+in, "--speaker", "file:"+out).Wait())
	played := must(audio.ReadFile(out, rate))
	first = -1
	for i := 0; i+rate/50 <= len(played); i += rate / 1000 {
		if tone(played[i:][:rate/50], replyHz) == 0 {
			continue
		}
		if last = i + rate/50; first < 0 {
			first = i + slices.IndexFunc(played[i:], func(v int16) bool { return v != 0 })
		}
	}
	if first < 0 {
		b.Fatal("there was no reply")
	}
	return first, last
}

// inTurn is the baseline: 0.7 s of silence, and then each stage after the one before. It plays nothing.
func (s slowServers) inTurn(b *testing.B, said []int16) time.Duration {
	peep, began := peeptest.New(b, s.config, New), time.Now()
	pause.For(b.Context(), 700*time.Millisecond)
	text := must(must(speechapi.NewRecogniser(speechapi.Server{URL: s.stt})).Transcribe(b.Context(), said))
	sound := must(must(speechapi.NewSynthesiser(speechapi.Server{URL: s.tts})).Speak(b.Context(), peep.Do("ask", text)))
	defer sound.Close()
	must(io.ReadFull(sound, make([]byte, 2)))
	return time.Since(began)
}

// each measures n times, a few at once since they mostly wait, and gives sorted milliseconds.
func each(n int, measure func(i int) time.Duration) []float64 {
	times, places := make([]float64, n), make(chan struct{}, 8)
	var running sync.WaitGroup
	for i := range n {
		places <- struct{}{}
		running.Go(func() {
			defer func() { <-places }()
			times[i] = float64(measure(i).Milliseconds())
		})
	}
	running.Wait()
	slices.Sort(times)
	return times
}

func length(samples int) time.Duration { return time.Duration(samples) * time.Second / rate }

// From the last word of each of the 39 orders to the first sound of the reply.
func BenchmarkLatency(b *testing.B) {
	const orders = 39
	servers := newSlowServers(b, 200*time.Millisecond)
	with := func(config string) []float64 {
		return each(orders, func(i int) time.Duration {
			whole := wholeOrder(b, i)
			from, to := speechIn(whole)
			before := slices.Concat(silence(time.Second/2), at(2000, trim(wakeWord(b))), silence(time.Second/4))
			first, _ := servers.run(b, config, slices.Concat(before, whole[from:min(to+2*rate, len(whole))], silence(time.Second)))
			return length(first - len(before) - (to - from))
		})
	}
	for b.Loop() {
		own, sure := with(""), with("  guess: false\n")
		baseline := each(orders, func(i int) time.Duration { return servers.inTurn(b, order(b, i)) })
		b.ReportMetric(0, "ns/op")
		b.ReportMetric(own[orders/2], "ms-median")
		b.ReportMetric(own[orders*9/10], "ms-p90")
		b.ReportMetric(sure[orders/2], "ms-median-guess-off")
		b.ReportMetric(baseline[orders/2], "ms-median-stage-after-stage")
	}
}

// From the sample at which an interrupting wake word is detected to the last of the reply.
func BenchmarkInterruption(b *testing.B) {
	servers := newSlowServers(b, 10*time.Second)
	for b.Loop() {
		times := each(16, func(i int) time.Duration {
			asked := slices.Concat(silence(time.Second/2), wakeWord(b), spokenCommand(b), silence(2*time.Second+time.Duration(i)*7*time.Millisecond))
			said := slices.Concat(asked, wakeWord(b), silence(time.Second))
			_, last := servers.run(b, "", said)
			return length(last - detections(b, said)[1])
		})
		b.ReportMetric(0, "ns/op")
		b.ReportMetric(times[len(times)/2], "ms-median")
		b.ReportMetric(slices.Max(times), "ms-longest")
	}
}

// All that the microphone's goroutine does, as a share of one core.
func BenchmarkListening(b *testing.B) {
	for _, speaking := range []bool{false, true} {
		b.Run(map[bool]string{false: "idle", true: "while speaking"}[speaking], func(b *testing.B) {
			p := New().(*plugin)
			p.config.Wake, p.config.Stop = []string{rig.Data(b, "wake/models/okay_nabu.json")}, rig.Data(b, "wake/models/stop.json")
			agenttest.Host(b, p)
			rig.Check(b, p.loadWakeWords())
			e, room, own := p.newEars(), sound(b, "speech/noise/kitchen.wav"), story(b)
			if speaking {
				p.mouth.floor <- struct{}{}
			} else {
				clear(own)
			}
			frame := make([]int16, vad.Frame)
			for i := 0; b.Loop(); i += vad.Frame {
				p.loopback.Write(own[i%(len(own)-vad.Frame):][:vad.Frame])
				copy(frame, room[i%(len(room)-vad.Frame):])
				e.hear(b.Context(), frame)
			}
			b.ReportMetric(100*b.Elapsed().Seconds()/(float64(b.N)*length(vad.Frame).Seconds()), "%core")
		})
	}
}
