package vad_test

import (
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"example.com/peep/internal/audio/vad"
)

func wakeWord(t testing.TB) clip { return load(t, "wake/clips/alexa", "2.wav")[0] }
func kitchen(t testing.TB) clip  { return load(t, "speech/noise", "kitchen.wav")[0] }

// The recording has people talking in the background, up to 15 dB over its floor.
func TestKitchenAloneIsNoSpeech(t *testing.T) {
	noise := kitchen(t)
	// Only the clips that are clean enough for the word's edges to be found.
	words := slices.DeleteFunc(load(t, "wake/clips", "*/*.wav"), func(c clip) bool { return len(c.speech()) > 1200*ms })
	for snr, allowed := range map[float64]int{20: 0, 10: 4} {
		var windows, wrong int
		for from := 0; from+10*second < len(noise.samples); from += 4 * second {
			s := newScene(6 * second)
			copy(s, noise.samples[from:])
			s.wake(words[windows%len(words)], noise.rms*gain(snr))
			windows++
			if state, _ := s.run(deaf); state != vad.NoSpeech {
				wrong++
			}
		}
		t.Logf("wake word %g dB over the kitchen: %d of %d windows taken for speech", snr, wrong, windows)
		if wrong > allowed {
			t.Errorf("more than %d", allowed)
		}
	}
}

func TestChime(t *testing.T) {
	word := wakeWord(t)
	five := load(t, "speech/read", "cards-004.wav")[0]
	command := five.speech()[:450*ms] // one syllable
	for _, chime := range []struct {
		hz     []float64
		length int
		deaf   time.Duration
	}{
		{[]float64{880}, 150 * ms, deaf},
		{[]float64{440, 660}, 150 * ms, 150 * time.Millisecond},
		{[]float64{440, 660}, 400 * ms, 400 * time.Millisecond},
		{[]float64{880}, 600 * ms, deaf},       // a slow speaker's echo outlasts deaf
		{[]float64{880, 1320}, 600 * ms, deaf}, // and a room lets its notes overlap
	} {
		for _, start := range []int{-1, 100 * ms, 2 * second, 4500 * ms} {
			if start == 100*ms && chime.length > 400*ms {
				continue // the chime covers all of it
			}
			s := newScene(7 * second)
			s.wake(word, 2000)
			s.add(hit, tone(chime.length, chime.hz...), 0.2)
			want, end := vad.NoSpeech, 5*second
			if start >= 0 {
				s.add(hit+start, command, 2000/five.rms)
				want, end = vad.Ended, start+len(command)+900*ms
			}
			if state, at := s.run(chime.deaf); state != want || at < end-100*ms || at > end+100*ms {
				t.Errorf("%+v, command at %d ms: %v at %d ms, want %v at %d", chime, start/ms, state, at/ms, want, end/ms)
			}
		}
	}
}

func TestNotSpeech(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	hiss := make([]int16, second)
	for i := range hiss {
		hiss[i] = int16(random.NormFloat64() * 5000)
	}
	for name, fill := range map[string]func(scene){
		"digital silence": func(scene) {},
		"mains hum":       func(s scene) { s.add(0, tone(len(s), 100, 200, 300), 0.1) },
		"a tap":           func(s scene) { s.add(hit+second, hiss, 1) },
		"a beep":          func(s scene) { s.add(hit+second, tone(second, 2300), 0.5) },
	} {
		s := newScene(6 * second)
		fill(s)
		if state, at := s.run(0); state != vad.NoSpeech || at != 5*second {
			t.Errorf("%s: %v at %d ms", name, state, at/ms)
		}
	}
}

// talk is a buzz at a voice's pitch, in four syllables a second.
func talk(seconds int) []int16 {
	syllable := append(tone(150*ms, 150, 300, 450, 600), make([]int16, 100*ms)...)
	return slices.Repeat(syllable, 4*seconds)
}

func TestEndlessTalkIsCapped(t *testing.T) {
	s := newScene(20 * second)
	s.add(hit+second, talk(19), 0.1)
	if state, at := s.run(deaf); state != vad.Ended || at < 16*second || at > 16200*ms {
		t.Errorf("%v at %d ms", state, at/ms)
	}
}

func TestStatesRepeatWithoutAllocating(t *testing.T) {
	sound := slices.Concat(make([]int16, second), talk(1), make([]int16, 2*second))
	d := vad.New()
	states := make([]vad.State, 0, len(sound))
	allocs := testing.AllocsPerRun(4, func() {
		d.Observe(sound[:vad.Frame])
		d.Begin(deaf)
		states = states[:0]
		for i := 0; i < len(sound); i += vad.Frame {
			states = append(states, d.Feed(sound[i:i+vad.Frame]))
		}
	})
	if states = slices.Compact(states); allocs != 0 || !slices.Equal(states, []vad.State{vad.Waiting, vad.Speaking, vad.Ended}) {
		t.Errorf("%v allocations, states %v", allocs, states)
	}
}

func BenchmarkFeed(b *testing.B) {
	sound, d := talk(10), vad.New()
	for i := 0; b.Loop(); i = (i + vad.Frame) % len(sound) {
		if i == 0 {
			d.Begin(0)
		}
		d.Feed(sound[i : i+vad.Frame])
	}
}

func TestALongerPauseKeepsACommandWhole(t *testing.T) {
	word := wakeWord(t).speech()
	sound := slices.Concat(make([]int16, 6*second), word, make([]int16, 1200*ms), word)
	end := func(d *vad.Detector, from int) (at int) {
		d.Begin(0)
		for frame := range slices.Chunk(slices.Concat(sound[from:], make([]int16, 3*second)), vad.Frame) {
			if at += len(frame); d.Feed(frame) >= vad.Ended {
				break
			}
		}
		return (from + at - len(sound)) / ms
	}
	patient := vad.New()
	patient.AllowPause(1500 * time.Millisecond)
	if usual, late := end(vad.New(), 5*second), end(patient, 0); usual >= 0 || late < 1300 || late > 1700 {
		t.Errorf("they ended %d ms and %d ms after the last word", usual, late)
	}
}

// Its power lies where a chime's does, but its pitch is there too.
func TestAChildsOpenVowelIsNoChime(t *testing.T) {
	s := newScene(7 * second)
	s.wake(wakeWord(t), 2000)
	s.add(hit+500*ms, tone(300*ms, 900, 1200), 0.2)
	s.add(hit+500*ms, tone(300*ms, 300, 600), 0.025)
	if state, _ := s.run(deaf); state != vad.Ended {
		t.Errorf("the state is %v", state)
	}
}
