package echo

import (
	"encoding/binary"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"example.com/peep/audio"
	"example.com/peep/internal/audio/wake"
	"example.com/peep/internal/rig"
)

const (
	second = audio.SpeechRate
	ms     = second / 1000
)

// A scene is a simulated speaker, room and microphone.
type scene struct {
	seed  uint64  // picks the reflections
	delay int     // in samples
	ppm   float64 // by which the delay grows
	ring  float64 // seconds in which the reflections fall by 60 dB; 0.3 if not given
	gain  float64 // 0.5 if not given
	limit float64 // the peak at which the speaker saturates, if it does
}

// hear is what the microphone makes of ref, over a faint hiss.
func (s scene) hear(ref []int16) []int16 {
	rng := rand.New(rand.NewPCG(s.seed, 1))
	played := make([]float64, len(ref))
	for i, v := range ref {
		if played[i] = float64(v); s.limit > 0 {
			played[i] = s.limit * math.Tanh(played[i]/s.limit)
		}
	}
	if s.ppm != 0 {
		played = stretch(played, s.ppm)
	}
	if s.ring == 0 {
		s.ring = 0.3
	}
	if s.gain == 0 {
		s.gain = 0.5
	}
	sum := make([]float64, len(ref))
	for at, size := 0, 1.0; at < int(s.ring*second) && s.delay+at < len(ref); {
		reflect(sum[s.delay+at:], played, s.gain*size)
		at += 1 + rng.IntN(10+at/20)
		size = 0.12 * rng.NormFloat64() * math.Pow(1e-3, float64(at)/second/s.ring)
	}
	mic := make([]int16, len(ref))
	for i, v := range sum {
		mic[i] = round(float32(v + 10*rng.NormFloat64()))
	}
	return mic
}

//go:norace
func reflect(sum, sound []float64, size float64) {
	for i := range sum {
		sum[i] += size * sound[i]
	}
}

// stretch plays sound on a slower clock.
//
//go:norace
func stretch(sound []float64, ppm float64) []float64 {
	const reach = 24
	out := make([]float64, len(sound))
	for i := range out {
		at := float64(i)*(1-ppm/1e6) + 1e-7
		first := max(int(at)-reach+1, 0)
		sin := math.Sin(math.Pi * (at - float64(first)))
		for j := first; j < min(int(at)+reach, len(sound)); j++ {
			t := at - float64(j)
			taper := 1 - t*t/(reach*reach)
			out[i] += sound[j] * sin / (math.Pi * t) * taper * taper * taper
			sin = -sin
		}
	}
	return out
}

// run cleans a copy of mic, lined up with it, and gives what each frame held.
func run(c *Canceller, mic, ref []int16) (out []int16, heard []Heard) {
	n := (len(mic)/Frame + 2) * Frame
	out, played := make([]int16, n), make([]int16, n)
	copy(out, mic)
	copy(played, ref)
	for i := 0; i < n; i += Frame {
		heard = append(heard, c.Cancel(out[i:i+Frame], played[i:i+Frame]))
	}
	return out[Latency:][:len(mic)], heard[1:]
}

func clean(mic, ref []int16) []int16 {
	out, _ := run(New(), mic, ref)
	return out
}

// level is the mean power in decibels.
func level(s []int16) float64 {
	sum := 1.0
	for _, v := range s {
		sum += float64(v) * float64(v)
	}
	return 10 * math.Log10(sum/float64(len(s)))
}

// spoken is the level of the frames within 20 dB of the loudest, so that pauses do not count.
func spoken(s []int16) float64 {
	var top float64
	for f := range slices.Chunk(s, 2*Frame) {
		top = max(top, level(f))
	}
	var loud []int16
	for f := range slices.Chunk(s, 2*Frame) {
		if level(f) > top-20 {
			loud = append(loud, f...)
		}
	}
	return level(loud)
}

// mix adds sound to a copy of base at an offset, louder by so many decibels.
func mix(base, sound []int16, at int, louder float64) []int16 {
	out, gain := slices.Clone(base), math.Pow(10, louder/20)
	for i, v := range sound[:min(len(sound), len(out)-at)] {
		out[at+i] = round(float32(float64(out[at+i]) + gain*float64(v)))
	}
	return out
}

func read(t testing.TB, name string) []int16 {
	t.Helper()
	path := rig.Data(t, name)
	if filepath.Ext(path) == ".pcm" {
		raw, err := os.ReadFile(path)
		rig.Check(t, err)
		samples := make([]int16, len(raw)/2)
		_, err = binary.Decode(raw, binary.LittleEndian, samples)
		rig.Check(t, err)
		return samples
	}
	samples, err := audio.ReadFile(path, second)
	rig.Check(t, err)
	return samples
}

// readAll reads the files in a folder of the test data that match a pattern.
func readAll(t testing.TB, folder, pattern string) (all [][]int16) {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join(rig.Data(t, folder), pattern))
	rig.Check(t, err)
	for _, path := range paths {
		all = append(all, read(t, filepath.Join(folder, filepath.Base(path))))
	}
	return all
}

// recording is one of the AEC Challenge's pairs.
func recording(t testing.TB, name string) (mic, ref []int16) {
	t.Helper()
	mic, ref = read(t, "echo/dtln/"+name+"_mic.wav"), read(t, "echo/dtln/"+name+"_lpb.wav")
	n := min(len(mic), len(ref)) / Frame * Frame
	return mic[:n], ref[:n]
}

// reply is 12 s of read speech.
func reply(t testing.TB) []int16 {
	t.Helper()
	return slices.Concat(readAll(t, "speech/read", "austen-*.wav")...)[:12*second]
}

func alexa(t testing.TB) *wake.Detector {
	t.Helper()
	m, err := wake.Load(rig.Data(t, "wake/models/alexa.json"))
	rig.Check(t, err)
	return wake.NewDetector(0.5, m)
}
