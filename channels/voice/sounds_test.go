package voice

import (
	"bytes"
	"encoding/binary"
	"math"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"example.com/peep/audio"
	"example.com/peep/internal/audio/vad"
	"example.com/peep/internal/audio/wake"
	"example.com/peep/internal/rig"
)

const rate = audio.SpeechRate

func sound(t testing.TB, name string) []int16 {
	samples, err := audio.ReadFile(rig.Data(t, name), rate)
	rig.Check(t, err)
	return samples
}

func silence(d time.Duration) []int16 { return make([]int16, d*rate/time.Second) }

func wakeWord(t testing.TB) []int16      { return sound(t, "wake/clips/okay_nabu/2.wav") }
func spokenCommand(t testing.TB) []int16 { return sound(t, "speech/read/cards-001.wav") }

// tone is how long samples hold a frequency, in windows of 20 ms.
func tone(samples []int16, hz float64) (held time.Duration) {
	for window := range slices.Chunk(samples, rate/50) {
		var re, im, power float64
		for i, s := range window {
			sin, cos := math.Sincos(2 * math.Pi * hz * float64(i) / rate)
			re, im, power = re+float64(s)*cos, im+float64(s)*sin, power+float64(s)*float64(s)
		}
		if n := float64(len(window)); power > 1e4*n && 2*(re*re+im*im)/n > 0.8*power {
			held += 20 * time.Millisecond
		}
	}
	return held
}

func story(t testing.TB) []int16 { return at(2000, sound(t, "speech/read/austen-0870.wav")) }

func wholeOrder(t testing.TB, n int) []int16 {
	paths, _ := filepath.Glob(rig.Data(t, "speech/commands") + "/*.wav")
	return must(audio.ReadFile(paths[n], rate))
}

func order(t testing.TB, n int) []int16 { return trim(wholeOrder(t, n)) }

func trim(samples []int16) []int16 {
	from, to := speechIn(samples)
	return samples[from:to]
}

// speechIn finds the first and the last frame within 30 dB of the loudest.
func speechIn(samples []int16) (from, to int) {
	var levels []float64
	for frame := range slices.Chunk(samples, vad.Frame) {
		levels = append(levels, rms(frame))
	}
	least := slices.Max(levels) / math.Sqrt(1000)
	loud := func(level float64) bool { return level > least }
	from = slices.IndexFunc(levels, loud)
	slices.Reverse(levels)
	return from * vad.Frame, min((len(levels)-slices.IndexFunc(levels, loud))*vad.Frame, len(samples))
}

func rms(samples []int16) float64 {
	var sum float64
	for _, v := range samples {
		sum += float64(v) * float64(v)
	}
	return math.Sqrt(sum / float64(len(samples)))
}

// at scales a sound to an RMS.
func at(level float64, samples []int16) []int16 {
	return mix(make([]int16, len(samples)), samples, level/rms(samples))
}

// mix adds more to a copy of samples, as far as they both go.
func mix(samples, more []int16, gain float64) []int16 {
	sum := slices.Clone(samples)
	for i, v := range more[:min(len(more), len(sum))] {
		sum[i] = int16(max(-32768, min(float64(sum[i])+gain*float64(v), 32767)))
	}
	return sum
}

func sine(hz float64, length time.Duration) []int16 {
	samples := silence(length)
	for i := range samples {
		samples[i] = int16(8000 * math.Sin(2*math.Pi*hz*float64(i)/rate))
	}
	return samples
}

// untilDetected is a second of silence, and the wake word up to the moment that its model fires.
func untilDetected(t testing.TB) []int16 {
	said := slices.Concat(silence(time.Second), wakeWord(t))
	return said[:detections(t, said)[0]]
}

// detections are the samples at which the wake word's model fires.
func detections(t testing.TB, samples []int16) (at []int) {
	d := wake.NewDetector(defaultSensitivity, must(wake.Load(rig.Data(t, "wake/models/okay_nabu.json"))))
	for frame := range slices.Chunk(samples, vad.Frame) {
		if hit, ok := d.Feed(frame); ok {
			at = append(at, int(hit.Sample))
		}
	}
	return at
}

func last[T any](list []T) T { return list[len(list)-1] }

// holds reports whether part is in samples, unchanged.
func holds(samples, part []int16) bool {
	pcm := func(s []int16) []byte { return must(binary.Append(nil, binary.LittleEndian, s)) }
	return bytes.Contains(pcm(samples), pcm(part))
}
