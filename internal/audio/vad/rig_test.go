package vad_test

import (
	"math"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"example.com/peep/audio"
	"example.com/peep/internal/audio/vad"
	"example.com/peep/internal/rig"
)

const (
	second = audio.SpeechRate
	ms     = second / 1000
	deaf   = 250 * time.Millisecond
)

type clip struct {
	name       string
	samples    []int16
	start, end int     // of the speech: the frames within 30 dB of the loudest
	rms        float64 // between them
}

func (c clip) speech() []int16 { return c.samples[c.start:c.end] }

func load(t testing.TB, dir, pattern string) []clip {
	t.Helper()
	paths, _ := filepath.Glob(filepath.Join(rig.Data(t, dir), pattern))
	if len(paths) == 0 {
		t.Fatalf("no %s in %s", pattern, dir)
	}
	var clips []clip
	for _, path := range paths {
		samples, err := audio.ReadFile(path, audio.SpeechRate)
		if err != nil {
			t.Fatal(err)
		}
		var levels []float64
		for frame := range slices.Chunk(samples, vad.Frame) {
			levels = append(levels, rms(frame))
		}
		c := clip{name: filepath.Base(path), samples: samples}
		least := slices.Max(levels) * gain(-30)
		for i, level := range levels {
			if level > least {
				if c.end == 0 {
					c.start = i * vad.Frame
				}
				c.end = min((i+1)*vad.Frame, len(samples))
			}
		}
		c.rms = rms(c.speech())
		clips = append(clips, c)
	}
	return clips
}

func gain(dB float64) float64 { return math.Pow(10, dB/20) }

func rms(samples []int16) float64 {
	var sum float64
	for _, x := range samples {
		sum += float64(x) * float64(x)
	}
	return math.Sqrt(sum / float64(len(samples)))
}

// scene is what the microphone hears. The wake word is detected at hit.
type scene []int16

const hit = 4 * second

func newScene(after int) scene { return make(scene, hit+after) }

func (s scene) add(at int, samples []int16, gain float64) {
	for i, x := range samples[:min(len(samples), len(s)-at)] {
		s[at+i] = int16(max(-32768, min(32767, float64(s[at+i])+gain*float64(x))))
	}
}

// wake adds a wake word at this RMS that lingers 100 ms past the hit.
func (s scene) wake(word clip, rms float64) {
	samples := word.speech()
	s.add(hit+100*ms-len(samples), samples, rms/word.rms)
}

// outcome counts samples from the hit.
type outcome struct {
	state   vad.State
	at      int
	cut     int // where the last guess cut the sound off, or else at
	guesses int
}

func (s scene) follow(deaf time.Duration) (o outcome) {
	d := vad.New()
	for frame := range slices.Chunk(s[:hit], vad.Frame) {
		d.Observe(frame)
	}
	d.Begin(deaf)
	var guessing bool
	for frame := range slices.Chunk(s[hit:], vad.Frame) {
		o.state, o.at = d.Feed(frame), o.at+len(frame)
		_, likely := d.Pause()
		if likely = likely && o.state != vad.Waiting; likely && !guessing {
			o.guesses++
		}
		if !likely || !guessing {
			o.cut = o.at
		}
		if guessing = likely; o.state >= vad.Ended {
			break
		}
	}
	return o
}

// run returns how the utterance finished, and when.
func (s scene) run(deaf time.Duration) (vad.State, int) {
	o := s.follow(deaf)
	return o.state, o.at
}

// tone is a sum of sines at full scale.
func tone(length int, hz ...float64) []int16 {
	samples := make([]int16, length)
	for i := range samples {
		for _, f := range hz {
			samples[i] += int16(32767 / float64(len(hz)) * math.Sin(2*math.Pi*f*float64(i)/second))
		}
	}
	return samples
}
