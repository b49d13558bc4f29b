package audio

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"example.com/peep/internal/audio/signal"
)

const peak = 32000

var usualPairs = [][2]int{{48000, 16000}, {44100, 16000}, {8000, 16000}, {22050, 48000}, {24000, 44100}}

func decibels(ratio float64) float64 { return 20 * math.Log10(ratio) }

// steadyTone resamples a tone, and gives 200 samples clear of its ends and the same of an ideal result.
func steadyTone(t *testing.T, hz float64, from, to int) (got, ideal []int16) {
	t.Helper()
	got = resample(t, signal.Tone(hz, from, 360*from/to, peak), from, to)
	return got[80:280], signal.Tone(hz, to, 280, peak)[80:]
}

// distance is the RMS of a-b, in dB relative to the test tone.
func distance(a, b []int16) float64 {
	var sum float64
	for i := range a {
		d := float64(a[i]) - float64(b[i])
		sum += d * d
	}
	return decibels(math.Sqrt(2*sum/float64(len(a))) / peak)
}

// One figure bounds ripple, delay, images and noise: the distance from the ideal tone.
func TestPassBandIsTrue(t *testing.T) {
	for _, pair := range append(usualPairs, [2]int{44101, 16000}) {
		from, to := pair[0], pair[1]
		worst, limit := math.Inf(-1), -72.0
		if from == 44101 { // has more phases than the table
			limit = -50
		}
		for part := 0.02; part < 0.441; part += 0.03 {
			worst = max(worst, distance(steadyTone(t, part*float64(min(from, to)), from, to)))
		}
		t.Logf("%d to %d Hz: error %.1f dB", from, to, worst)
		if worst > limit {
			t.Errorf("%d to %d Hz: want %v dB", from, to, limit)
		}
	}
}

func TestNothingFoldsDown(t *testing.T) {
	for _, from := range []int{48000, 44100} {
		worst := math.Inf(-1)
		for hz := 8400.0; hz < float64(from)/2; hz *= 1.015 {
			got, _ := steadyTone(t, hz, from, 16000)
			worst = max(worst, distance(got, make([]int16, len(got))))
		}
		t.Logf("%d to 16000 Hz: aliases %.1f dB", from, worst)
		if worst > -78 {
			t.Errorf("from %d Hz: want -78 dB", from)
		}
	}
	got, _ := steadyTone(t, 10000, 48000, 16000)
	level := decibels(signal.Level(got, 6000, 16000) / peak)
	t.Logf("10 kHz at 6 kHz: %.1f dB", level)
	if level > -80 {
		t.Error("want -80 dB")
	}
}

func TestChunkingChangesNothing(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	for _, pair := range append(usualPairs, [][2]int{{16000, 16000}, {44101, 16000}, {maxRate, minRate}, {minRate, 48000}}...) {
		for _, length := range []int{0, 1, 2500} {
			from, to := pair[0], pair[1]
			in := signal.Noise(length)
			want := resample(t, in, from, to)
			if n := (length*to + from - 1) / from; len(want) != n {
				t.Errorf("%d samples from %d to %d Hz made %d, want %d", length, from, to, len(want), n)
			}
			for _, size := range []int{1, 1 + rng.IntN(3000)} {
				got, err := drain(source{ragged{Clip(in, from), rng}, mono(from)}, to, 0, size)
				if err != nil || !slices.Equal(got, want) {
					t.Errorf("%d samples from %d to %d Hz differ when read by %d: %v", length, from, to, size, err)
				}
			}
		}
	}
}

func TestOvershootClipsAndDoesNotWrap(t *testing.T) {
	got := resample(t, slices.Repeat([]int16{math.MaxInt16}, 500), 16000, 48000)
	if slices.Min(got) < 0 || slices.Max(got) != math.MaxInt16 {
		t.Errorf("a full-scale step spans %d to %d", slices.Min(got), slices.Max(got))
	}
}

// BenchmarkDesign is the cost of starting a sentence.
func BenchmarkDesign(b *testing.B) {
	for b.Loop() {
		newResampler(22050, 48000, readFrames)
	}
}
