//go:build e2e

package e2e

import (
	"math"
	"slices"
	"syscall"
	"testing"
	"time"

	"example.com/peep/audio"
	"example.com/peep/internal/audio/wake"
	"example.com/peep/internal/rig"
)

// BenchmarkWakeBesidePymicro gives both the same samples, at the makers' cutoffs.
func BenchmarkWakeBesidePymicro(b *testing.B) {
	_, alexa := wakeRecordings(b, "wake/crowd/alexa")
	_, others := wakeRecordings(b, otherSpeech...)
	_, noise := wakeRecordings(b, "speech/noise")
	var noisy [][]int16
	for i, clip := range alexa {
		noisy = append(noisy, inNoise(clip, noise[0], i*audio.SpeechRate))
	}
	for _, c := range []struct {
		name       string
		models     []string
		recordings [][]int16
		most       int // wakes that count in one
	}{
		{"quiet", []string{"alexa"}, padAll(alexa), 1},
		{"kitchen at 10 dB", []string{"alexa"}, noisy, 1},
		{"false wakes", wake.Names(), padAll(others), math.MaxInt},
	} {
		b.Run(c.name, func(b *testing.B) {
			for b.Loop() {
				own, peer := listen(b, c.models, c.recordings), wakeOracle(b, c.models, c.recordings)
				b.ReportMetric(0, "ns/op")
				b.ReportMetric(float64(len(c.recordings)), "files")
				for who, heard := range map[string]hearing{"peep": own, "pymicro": peer} {
					var sum int
					for _, wakes := range slices.Concat(heard.Wakes...) {
						sum += min(wakes, c.most)
					}
					b.ReportMetric(float64(sum), "wakes-"+who)
					b.ReportMetric(heard.Seconds, "cpu-s-"+who)
				}
			}
		})
	}
}

func listen(b *testing.B, names []string, recordings [][]int16) (h hearing) {
	var models []*wake.Model
	for _, name := range names {
		models = append(models, wakeModel(b, name))
	}
	d, began := wake.NewDetector(0.5, models...), processorTime(b)
	for _, samples := range recordings {
		var wakes int
		d.Reset()
		for frame := range slices.Chunk(samples, audio.SpeechRate/100) {
			if _, ok := d.Feed(frame); ok {
				wakes++
			}
		}
		h.Wakes = append(h.Wakes, []int{wakes})
	}
	h.Seconds = (processorTime(b) - began).Seconds()
	return h
}

func processorTime(b *testing.B) time.Duration {
	var usage syscall.Rusage
	rig.Check(b, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// inNoise pads a clip, and lays noise under all of it, 10 dB below the clip's mean power.
func inNoise(clip, noise []int16, from int) []int16 {
	power := func(samples []int16) (mean float64) {
		for _, v := range samples {
			mean += float64(v) * float64(v) / float64(len(samples))
		}
		return mean
	}
	mixed, gain := pad(clip), math.Sqrt(power(clip)/power(noise)/10)
	for i, v := range mixed {
		mixed[i] = int16(max(math.MinInt16, min(float64(v)+gain*float64(noise[(from+i)%len(noise)]), math.MaxInt16)))
	}
	return mixed
}
