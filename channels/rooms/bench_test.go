package rooms

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	"example.com/peep/agent"
	"example.com/peep/audio"
	"example.com/peep/channels/mqtt"
	"example.com/peep/channels/voice"
	"example.com/peep/internal/aloud"
	"example.com/peep/internal/rig"
	"example.com/peep/internal/rig/agenttest"
	"example.com/peep/internal/rig/mqtttest"
)

const (
	fiveBoards = 5
	leadIn     = 3 * time.Second // for the boards to meet
	slot       = 3 * time.Second // of each try
)

// A try is one person saying the wake word once.
type try struct {
	ranks []int // by board: 0 is the nearest

	mu       sync.Mutex
	heard    map[int]time.Time
	answered map[int]time.Time
}

func (t *try) note(in map[int]time.Time, board int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	in[board] = time.Now()
}

func (t *try) order() []int {
	boards := make([]int, 0, len(t.heard))
	for board := range t.heard {
		boards = append(boards, board)
	}
	slices.SortFunc(boards, func(a, b int) int { return t.heard[a].Compare(t.heard[b]) })
	return boards
}

// loudest is the RMS and the start of a sound's loudest 100 ms.
func loudest(samples []int16) (rms float64, at int) {
	const window = audio.SpeechRate / 10
	for i := 0; i+window <= len(samples); i += window / 4 {
		var sum float64
		for _, v := range samples[i:][:window] {
			sum += float64(v) * float64(v)
		}
		if level := math.Sqrt(sum / window); level > rms {
			rms, at = level, i
		}
	}
	return rms, at
}

// stage makes what five microphones hear. Each is 3 dB quieter than the one before, in an order
// that changes with each clip, and has its own stretch of kitchen noise and up to 40 ms of delay.
func stage(b *testing.B, random *rand.Rand, clips []string) (tries []*try, mics [fiveBoards][]int16) {
	noise, err := audio.ReadFile(rig.Data(b, "speech/noise/kitchen.wav"), audio.SpeechRate)
	rig.Check(b, err)
	clatter, _ := loudest(noise)
	for i := range mics {
		mics[i] = silence(leadIn + time.Duration(len(clips))*slot)
		for j, from := 0, random.IntN(len(noise)); j < len(mics[i]); j++ {
			mics[i][j] = int16(float64(noise[(from+j)%len(noise)]) * 500 / clatter)
		}
	}
	for n, path := range clips {
		clip, err := audio.ReadFile(path, audio.SpeechRate)
		rig.Check(b, err)
		level, peak := loudest(clip)
		clip = clip[max(peak-audio.SpeechRate*3/4, 0):min(peak+audio.SpeechRate, len(clip))]
		t := &try{ranks: random.Perm(fiveBoards), heard: map[int]time.Time{}, answered: map[int]time.Time{}}
		for i, rank := range t.ranks {
			gain := 3000 / level * math.Pow(10, -3*float64(rank)/20)
			from := len(silence(leadIn + time.Duration(n)*slot + time.Duration(random.IntN(40))*time.Millisecond))
			for j, v := range clip {
				mics[i][from+j] += int16(gain * float64(v))
			}
		}
		tries = append(tries, t)
	}
	return tries, mics
}

// perform readies five peeps with the real voice plugin, which play their microphones in real time.
func perform(b *testing.B, tries []*try, mics [fiveBoards][]int16) (play func()) {
	broker := mqtttest.Start(b, "set_tcp_nodelay false") // as it is installed
	var began time.Time
	var parts []agent.Channel
	var playing sync.WaitGroup
	now := func() *try { return tries[min(max(int((time.Since(began)-leadIn)/slot), 0), len(tries)-1)] }
	for i, mic := range mics {
		witness := setUp(func(host *agent.Host) {
			sound, _ := agent.Lookup[aloud.Service](host)
			sound.Arbitrate(func(context.Context, aloud.Wake) bool { now().note(now().heard, i); return true })
			sound.TakeOver(func(context.Context, aloud.Wake, aloud.Utterance) (bool, error) {
				now().note(now().answered, i)
				return true, nil
			})
		})
		device := agenttest.Device(b)
		device.Name = fmt.Sprint("board", i)
		playing.Add(1)
		parts = append(parts, channelsOf(b, agenttest.Start(b, agent.Options{
			Device: device, Store: agenttest.Tape(b), Stop: func(error) { playing.Done() }, Plugins: []agent.Plugin{
				configured(b, voice.New(), `{"wake": [%q], "mic": %q, "speaker": "off"}`, rig.Data(b, "wake/models/alexa.json"), micFile(b, mic)),
				witness, configured(b, mqtt.New(), `{"url": %q}`, broker.Addr), New(),
			},
		}))...)
	}
	return func() {
		began = time.Now()
		defer run(b, parts)()
		playing.Wait()
	}
}

func milliseconds(times []time.Duration, share float64) float64 {
	slices.Sort(times)
	return float64(times[int(share*float64(len(times)-1))].Milliseconds())
}

// The first 100 recordings of "Alexa" that wake all of five boards. The peer is
// Home Assistant's rule, by which the first to report answers.
func BenchmarkFiveBoards(b *testing.B) {
	clips, _ := filepath.Glob(rig.Data(b, "wake/crowd/alexa") + "/*.flac")
	for b.Loop() {
		var tries []*try
		var houses []func()
		random := rand.New(rand.NewPCG(1, 2))
		for some := range slices.Chunk(clips, 27) { // several houses at once, since they mostly wait
			theirs, mics := stage(b, random, some)
			tries, houses = append(tries, theirs...), append(houses, perform(b, theirs, mics))
		}
		var playing sync.WaitGroup
		for _, play := range houses {
			playing.Go(play)
		}
		playing.Wait()

		var counted, nearest, first, partly, partlyOne float64
		var spreads, delays, partDelays []time.Duration
		for _, t := range tries {
			order, best := t.order(), slices.Index(t.ranks, 0)
			if len(order) > 0 && len(order) < fiveBoards {
				if partly++; len(t.answered) == 1 {
					partlyOne++
				}
				for board, at := range t.answered {
					partDelays = append(partDelays, at.Sub(t.heard[board]))
				}
			}
			if len(order) < fiveBoards || counted == 100 {
				continue
			}
			if counted++; order[0] == best {
				first++
			}
			spreads = append(spreads, t.heard[best].Sub(t.heard[order[0]]))
			if at, ok := t.answered[best]; ok && len(t.answered) == 1 {
				nearest, delays = nearest+1, append(delays, at.Sub(t.heard[best]))
			} else {
				b.Logf("ranks %v: heard %v, answered %v", t.ranks, t.heard, t.answered)
			}
		}
		if nearest < 100 {
			b.Errorf("only the nearest answered in %v of %v tries", nearest, counted)
		}
		b.ReportMetric(0, "ns/op")
		b.ReportMetric(counted, "tries")
		b.ReportMetric(nearest, "only-nearest-answers")
		b.ReportMetric(first, "nearest-is-first-to-report")
		b.ReportMetric(milliseconds(spreads, 1), "ms-nearest-lags-most")
		b.ReportMetric(milliseconds(delays, 0.5), "ms-chime-delay-median")
		b.ReportMetric(milliseconds(delays, 1), "ms-chime-delay-longest")
		b.ReportMetric(partly, "tries-some-missed")
		b.ReportMetric(partlyOne, "of-those-one-answers")
		if partDelays != nil {
			b.ReportMetric(milliseconds(partDelays, 0.5), "ms-their-delay-median")
		}
	}
}

// From the order on one board until the other 200 have said it, and it has their receipts.
func BenchmarkBroadcast(b *testing.B) {
	h := &house{t: b, broker: mqtttest.Start(b, "set_tcp_nodelay false")}
	for i := range 201 {
		h.start(fmt.Sprint("Room ", i), func(own *board) { own.receipts = New().(*plugin).receipts })
	}
	h.meet()
	var broadcasts int
	for b.Loop() {
		h.pass(time.Minute)
		broadcasts++
		outcome, err := h.boards[0].Tell(b.Context(), "everyone", fmt.Sprintf("Number %d.", broadcasts), true)
		rig.Check(b, err)
		rig.Equal(b, outcome, "Said in Room 1, Room 10, Room 100, Room 101 and 196 more.")
	}
	var want string
	for i := range broadcasts {
		want += fmt.Sprintf("Number %d.\n", i+1)
	}
	complete := slices.DeleteFunc(h.boards[1:], func(own *board) bool { return own.spoken.String() != want })
	b.ReportMetric(float64(len(complete)), "of-200-boards-said-each-once")
}
