package audio

import (
	"bytes"
	"context"
	"errors"
	"io"
	"math"
	"slices"
	"sync"
	"testing"
	"testing/iotest"
	"testing/synctest"
	"time"

	"example.com/peep/internal/audio/signal"
)

const (
	testRate   = 16000
	testPeriod = testRate / periodsPerSecond
	tick       = time.Second / periodsPerSecond
)

// recorder is a sink that takes a period's time over each Write.
type recorder struct {
	format Format
	mu     sync.Mutex
	data   []byte
	err    error
}

func (r *recorder) Format() Format { return r.format }
func (r *recorder) Close() error   { return nil }

func (r *recorder) Write(p []byte) (int, error) {
	time.Sleep(tick)
	r.mu.Lock()
	defer r.mu.Unlock()
	r.data = append(r.data, p...)
	return len(p), r.err
}

func (r *recorder) heard(t *testing.T, channel int) []int16 {
	t.Helper()
	r.mu.Lock()
	defer r.mu.Unlock()
	samples, err := drain(source{bytes.NewReader(r.data), r.format}, r.format.Rate, channel, 1000)
	check(t, err)
	return samples
}

// mixing runs test with a running mixer, on a fake clock.
func mixing(t *testing.T, f Format, test func(*testing.T, *Mixer, *recorder)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		m, sink, done := NewMixer(), &recorder{format: f}, make(chan error)
		go func() { done <- m.Run(t.Context(), sink) }()
		t.Cleanup(func() { check(t, <-done) })
		time.Sleep(tick / 2) // so that the test never acts at the same instant as the mixer
		test(t, m, sink)
	})
}

func level(v int16, periods int) []int16 { return slices.Repeat([]int16{v}, periods*testPeriod) }

// play starts a Play and gives a way to wait for it.
func play(ctx context.Context, m *Mixer, src Source) <-chan error {
	done := make(chan error, 1)
	go func() { done <- m.Play(ctx, src) }()
	return done
}

// trickle is a source that gives count periods at the level 1000, each after a wait.
func trickle(count int, wait func(i int) time.Duration) Source {
	r, w := io.Pipe()
	go func() {
		defer w.Close()
		for i := range count {
			time.Sleep(wait(i))
			_, _ = w.Write(appendSamples(nil, level(1000, 1)))
		}
	}()
	return source{r, mono(testRate)}
}

// steepest is the largest step between neighbouring samples.
func steepest(s []int16) (step float64) {
	for i := range len(s) - 1 {
		step = max(step, math.Abs(float64(s[i+1])-float64(s[i])))
	}
	return step
}

func TestMixerKeepsTheSinkFedWithSilence(t *testing.T) {
	mixing(t, Format{testRate, 2, U8}, func(t *testing.T, _ *Mixer, sink *recorder) {
		time.Sleep(time.Second)
		if got := sink.heard(t, 1); !slices.Equal(got, make([]int16, testRate)) {
			t.Errorf("a second gave %d samples, from %d to %d", len(got), slices.Min(got), slices.Max(got))
		}
	})
}

func TestPlayReturnsWhenTheSinkHasItAll(t *testing.T) {
	mixing(t, Format{testRate, 2, S32}, func(t *testing.T, m *Mixer, sink *recorder) {
		want := append(signal.Noise(3*testRate+7), math.MinInt16) // longer than the buffer
		check(t, m.Play(t.Context(), Clip(want, testRate)))
		for channel := range 2 {
			all := sink.heard(t, channel)
			if got, start := signal.Trim(all); !slices.Equal(got, want) || start != testPeriod || len(all)-start-len(got) >= testPeriod {
				t.Errorf("channel %d has %d samples from %d, of %d", channel, len(got), start, len(all))
			}
		}
	})
}

func TestPlayResamples(t *testing.T) {
	mixing(t, Format{48000, 2, S24}, func(t *testing.T, m *Mixer, sink *recorder) {
		check(t, m.Play(t.Context(), Clip(signal.Tone(1000, 22050, 4410, peak), 22050)))
		if got := signal.Level(sink.heard(t, 0)[2000:8000], 1000, 48000); math.Abs(got-peak) > 10 {
			t.Errorf("the tone's level is %.0f", got)
		}
	})
}

func TestSentencesFollowClosely(t *testing.T) {
	mixing(t, mono(testRate), func(t *testing.T, m *Mixer, sink *recorder) {
		for range 2 {
			check(t, m.Play(t.Context(), Clip(level(1000, 15), testRate)))
		}
		if got, _ := signal.Trim(sink.heard(t, 0)); len(got) < 30*testPeriod || len(got) > 31*testPeriod {
			t.Errorf("30 periods took %d samples", len(got))
		}
	})
}

func TestSoundsAddUpWithoutClipping(t *testing.T) {
	for _, c := range []struct{ each, want float64 }{{10000, 10000}, {30000, 16384}} {
		mixing(t, mono(testRate), func(t *testing.T, m *Mixer, sink *recorder) {
			low := play(t.Context(), m, Clip(signal.Tone(400, testRate, testRate, c.each), testRate))
			check(t, m.Play(t.Context(), Clip(signal.Tone(1050, testRate, testRate, c.each), testRate)))
			check(t, <-low)
			got := sink.heard(t, 0)[4000:12000]
			a, b := signal.Level(got, 400, testRate), signal.Level(got, 1050, testRate)
			distortion := signal.Level(got, 2*1050-400, testRate)
			if math.Abs(a/c.want-1) > 0.02 || math.Abs(b/c.want-1) > 0.02 || distortion > 2 {
				t.Errorf("two tones of %v came out at %.0f and %.0f, with %.0f of distortion", c.each, a, b, distortion)
			}
		})
	}
}

func TestSlowSources(t *testing.T) {
	for name, c := range map[string]struct {
		wait   func(i int) time.Duration
		pauses int
	}{
		"in bursts":  {func(i int) time.Duration { return time.Duration(i%8/7) * 8 * tick }, 0},
		"half speed": {func(int) time.Duration { return 2 * tick }, 3},
	} {
		mixing(t, mono(testRate), func(t *testing.T, m *Mixer, sink *recorder) {
			check(t, m.Play(t.Context(), trickle(60, c.wait)))
			got, _ := signal.Trim(sink.heard(t, 0))
			pauses := len(slices.Compact(slices.Clone(got))) / 2
			if got = slices.DeleteFunc(got, func(v int16) bool { return v == 0 }); pauses > c.pauses || !slices.Equal(got, level(1000, 60)) {
				t.Errorf("%s: %d samples with %d pauses", name, len(got), pauses)
			}
		})
	}
}

func TestAStalledSourceHoldsNothingUp(t *testing.T) {
	mixing(t, mono(testRate), func(t *testing.T, m *Mixer, sink *recorder) {
		stalled := play(t.Context(), m, trickle(2, func(i int) time.Duration { return time.Duration(i) * 10 * time.Second }))
		check(t, m.Play(t.Context(), Clip(level(7, 2), testRate)))
		time.Sleep(time.Second)
		if got := slices.Compact(sink.heard(t, 0)); !slices.Equal(got, []int16{0, 7, 0, 1000, 0}) {
			t.Errorf("heard the levels %v", got)
		}
		check(t, <-stalled)
	})
}

func TestCancelFadesAtOnce(t *testing.T) {
	mixing(t, mono(testRate), func(t *testing.T, m *Mixer, sink *recorder) {
		ctx, cancel := context.WithTimeout(t.Context(), 10*tick)
		defer cancel()
		if err := m.Play(ctx, source{endless{}, mono(testRate)}); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("got %v", err)
		}
		time.Sleep(time.Second)
		all := sink.heard(t, 0)
		if got, start := signal.Trim(all); len(got) > 11*testPeriod || steepest(all[start:]) > 1 {
			t.Errorf("it ran for %d samples and ended in a step of %v", len(got), steepest(all[start:]))
		}
	})
}

func TestPlayReportsItsSource(t *testing.T) {
	mixing(t, mono(testRate), func(t *testing.T, m *Mixer, sink *recorder) {
		broken, want := errors.New("reset"), signal.Noise(1000)
		err := m.Play(t.Context(), source{io.MultiReader(Clip(want, testRate), iotest.ErrReader(broken)), mono(testRate)})
		if got, _ := signal.Trim(sink.heard(t, 0)); !errors.Is(err, broken) || !slices.Equal(got, want) {
			t.Errorf("played %d samples, then %v", len(got), err)
		}
		wantError(t, m.Play(t.Context(), Clip(want, 1)), "1 Hz")
		check(t, m.Play(t.Context(), Clip(nil, testRate)))
	})
}

func TestMixerOutlivesItsSinks(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m, unplugged, done := NewMixer(), errors.New("unplugged"), make(chan error)
		wantError(t, m.Play(t.Context(), Clip(level(1, 1), testRate)), "not running")

		go func() { done <- m.Run(t.Context(), &recorder{format: mono(48000), err: unplugged}) }()
		<-m.Ready()
		wantError(t, m.Run(t.Context(), &recorder{format: mono(testRate)}), "already")
		wantError(t, m.Play(t.Context(), source{endless{}, mono(testRate)}), "unplugged")
		wantError(t, <-done, "unplugged")

		ctx, stop := context.WithCancel(t.Context())
		time.AfterFunc(time.Second, func() { done <- m.Run(ctx, &recorder{format: mono(testRate)}) })
		<-m.Ready()
		check(t, m.Play(t.Context(), Clip(level(1, 1), testRate)))
		time.AfterFunc(time.Second, stop)
		wantError(t, m.Play(t.Context(), source{endless{}, mono(testRate)}), "not running")
		check(t, <-done)
	})
}

func TestVolume(t *testing.T) {
	mixing(t, mono(testRate), func(t *testing.T, m *Mixer, sink *recorder) {
		done := play(t.Context(), m, Clip(level(16000, 101), testRate))
		for _, c := range []struct{ set, get, level int }{{50, 50, 4000}, {-5, 0, 0}, {150, 100, 16000}} {
			time.Sleep(10 * tick)
			m.SetVolume(c.set)
			time.Sleep(15 * tick)
			if got := sink.heard(t, 0); m.Volume() != c.get || int(got[len(got)-1]) != c.level {
				t.Errorf("volume %d reads %d and sounds at %d", c.set, m.Volume(), got[len(got)-1])
			}
		}
		check(t, <-done)
		if got, _ := signal.Trim(sink.heard(t, 0)); steepest(got) > 16000/testPeriod {
			t.Errorf("the level jumped by %v", steepest(got))
		}
	})
}

func TestAPeriodAllocatesNothing(t *testing.T) {
	mixing(t, Format{48000, 2, S32}, func(t *testing.T, m *Mixer, sink *recorder) {
		sink.mu.Lock()
		sink.data = make([]byte, 0, 1<<20)
		sink.mu.Unlock()
		play(t.Context(), m, source{endless{}, mono(22050)})
		time.Sleep(tick)
		if n := testing.AllocsPerRun(20, func() { time.Sleep(tick) }); n != 0 {
			t.Errorf("%v allocations", n)
		}
	})
}

func TestLoudnessFollowsTheSoundAtAnyVolume(t *testing.T) {
	mixing(t, mono(testRate), func(t *testing.T, m *Mixer, _ *recorder) {
		m.SetVolume(10)
		done := play(t.Context(), m, Clip(slices.Concat(level(2500, 15), level(-20000, 15)), testRate))
		var got []float64
		for range 4 {
			got = append(got, math.Round(100*m.Loudness()))
			time.Sleep(14 * tick)
		}
		check(t, <-done)
		if want := []float64{0, 50, 100, 0}; !slices.Equal(got, want) {
			t.Errorf("the loudness went %v, not %v", got, want)
		}
	})
}
