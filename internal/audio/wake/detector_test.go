package wake

import (
	"fmt"
	"math"
	"slices"
	"sync"
	"testing"

	"example.com/peep/audio"
	"example.com/peep/internal/rig"
)

func load(t testing.TB, names ...string) []*Model {
	t.Helper()
	var models []*Model
	for _, name := range names {
		m, err := Load(rig.Data(t, "wake/models/"+name+".json"))
		if err != nil {
			t.Fatal(err)
		}
		models = append(models, m)
	}
	return models
}

func clip(t testing.TB, word string, n int) []int16 {
	t.Helper()
	samples, err := audio.ReadFile(rig.Data(t, fmt.Sprintf("wake/clips/%s/%d.wav", word, n)), audio.SpeechRate)
	if err != nil {
		t.Fatal(err)
	}
	return samples
}

func words(hits []Hit) []string {
	var list []string
	for _, hit := range hits {
		list = append(list, hit.Word)
	}
	return list
}

func TestEachClipFiresItsOwnModelOnly(t *testing.T) {
	models := load(t, Names()...)
	for _, word := range Names() {
		for n := 1; n <= 3; n++ {
			t.Run(fmt.Sprint(word, n), func(t *testing.T) {
				t.Parallel()
				samples := clip(t, word, n)
				want := []string{word}
				if word == "okay_nabu" && n == 3 { // it is said twice
					want = append(want, word)
				}
				if hits := Scan(NewDetector(0.5, models...), samples); !slices.Equal(words(hits), want) {
					t.Errorf("together: %v", hits)
				}
				for _, m := range models { // with no silence round the clip, as the makers test it
					if hit, ok := NewDetector(0.5, m).Feed(samples); ok != (m.Name() == word) {
						t.Errorf("%s alone: %v", m.Name(), hit)
					}
				}
			})
		}
	}
}

func TestTheOtherPublishedModelsRun(t *testing.T) {
	samples := clip(t, "okay_nabu", 2)
	for name, fires := range map[string]bool{"multilingual/okay_nabu": true, "vad": true, "stop": false} {
		if hits := Scan(NewDetector(0.5, load(t, name)...), samples); len(hits) > 0 != fires {
			t.Errorf("%s: %v", name, hits)
		}
	}
}

func TestChunkSizeAndSharingChangeNothing(t *testing.T) {
	models, samples := load(t, "alexa"), clip(t, "alexa", 1)
	want, ok := NewDetector(0.5, models...).Feed(samples)
	if !ok || want.Score <= 0.9 || want.Sample <= 0 || want.Sample > int64(len(samples)) {
		t.Fatalf("the hit is %v", want)
	}
	var wg sync.WaitGroup
	for _, size := range []int{1, 159, 160, 1024} {
		wg.Go(func() {
			var hits []Hit
			d := NewDetector(0.5, models...)
			for chunk := range slices.Chunk(samples, size) {
				if hit, ok := d.Feed(chunk); ok {
					hits = append(hits, hit)
				}
			}
			if !slices.Equal(hits, []Hit{want}) || d.heard != int64(len(samples)) {
				t.Errorf("in chunks of %d: %v, want %v", size, hits, want)
			}
		})
	}
	wg.Wait()
}

func TestWakesAgainTwoSecondsLater(t *testing.T) {
	for word, n := range map[string]int{"okay_nabu": 2, "hey_jarvis": 1, "alexa": 1, "hey_mycroft": 1} {
		samples := clip(t, word, n) // 2 s long
		if hits := Scan(NewDetector(0.5, load(t, word)...), slices.Repeat(samples, 3)); len(hits) != 3 {
			t.Errorf("%s three times: %v", word, hits)
		}
	}
}

func TestTwoModelsOfOneWordGiveOneHit(t *testing.T) {
	d := NewDetector(0.5, load(t, "okay_nabu", "multilingual/okay_nabu")...)
	if hits := Scan(d, clip(t, "okay_nabu", 2)); len(hits) != 1 {
		t.Errorf("got %v", hits)
	}
}

func TestSensitivity(t *testing.T) {
	for _, cutoff := range []float64{0.5, 0.85, 0.97, 0.995} {
		if got := cutoffAt(0.5, cutoff); got != cutoff {
			t.Errorf("0.5 turns %g into %g", cutoff, got)
		}
		last := 255.0 / 256 // the highest that a model can say
		for s := -1.0; s <= 2; s += 1.0 / 16 {
			got := cutoffAt(s, cutoff)
			if got > last || got < cutoff/2 || math.IsNaN(got) {
				t.Errorf("%g turns %g into %g, after %g", s, cutoff, got, last)
			}
			last = got
		}
	}
	models, samples := load(t, "alexa"), clip(t, "alexa", 1)
	keen, _ := NewDetector(1, models...).Feed(samples)
	usual, _ := NewDetector(0.5, models...).Feed(samples)
	if keen.Sample == 0 || keen.Sample >= usual.Sample {
		t.Errorf("at 1 the hit is %v, at 0.5 it is %v", keen, usual)
	}
}

func TestFeedAllocatesNothing(t *testing.T) {
	d, samples := NewDetector(0.5, load(t, Names()...)...), clip(t, "hey_jarvis", 3)
	if n := testing.AllocsPerRun(4, func() { d.Reset(); d.Feed(samples) }); n != 0 {
		t.Errorf("%g allocations", n)
	}
}

// BenchmarkSecond times one second of speech. With no model it is the front-end alone.
func BenchmarkSecond(b *testing.B) {
	second := clip(b, "okay_nabu", 2)[:audio.SpeechRate]
	for _, n := range []int{0, 1, 4} {
		b.Run(fmt.Sprint("models=", n), func(b *testing.B) {
			d := NewDetector(0.5, load(b, Names()[:n]...)...)
			b.ReportAllocs()
			for b.Loop() {
				d.Feed(second)
			}
		})
	}
}
