package audio

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"example.com/peep/internal/audio/signal"
)

type source struct {
	io.Reader
	format Format
}

func (s source) Format() Format { return s.format }
func (source) Close() error     { return nil }

// ragged reads in pieces of random size.
type ragged struct {
	io.Reader
	rng *rand.Rand
}

func (r ragged) Read(p []byte) (int, error) { return r.Reader.Read(p[:1+r.rng.IntN(len(p))]) }

// endless is sound that never stops, at the level of 0x0101 in S16.
type endless struct{}

func (endless) Read(p []byte) (int, error) {
	for i := range p {
		p[i] = 1
	}
	return len(p), nil
}

func mono(rate int) Format { return Format{Rate: rate, Channels: 1, Encoding: S16} }

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, words ...string) {
	t.Helper()
	for _, w := range words {
		if err == nil || !strings.Contains(err.Error(), w) || strings.Contains(err.Error(), "\n") {
			t.Errorf("got %v, want one line with %q", err, w)
		}
	}
}

// drain reads src to its end, size samples at a time.
func drain(src Source, rate, channel, size int) (all []int16, err error) {
	r, err := NewReader(src, rate, channel)
	for buf := make([]int16, size); err == nil; {
		var n int
		if n, err = r.Read(buf); (n < size) != (err != nil) {
			return nil, fmt.Errorf("read %d of %d samples with error: %w", n, size, err)
		}
		all = append(all, buf[:n]...)
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return all, err
}

func resample(t *testing.T, samples []int16, from, to int) []int16 {
	t.Helper()
	out, err := drain(Clip(samples, from), to, 0, 320)
	check(t, err)
	return out
}

func TestEveryValuePassesThroughUnchanged(t *testing.T) {
	want := make([]int16, 1<<16)
	for i := range want {
		want[i] = int16(i)
	}
	for _, e := range []Encoding{S16, S24, S24In32, S32, F32, F64} {
		raw := make([]byte, len(want)*e.Size())
		for i, v := range want {
			e.encode(raw[i*e.Size():], float32(v))
		}
		got, err := drain(source{bytes.NewReader(raw), Format{16000, 1, e}}, 16000, 0, 160)
		if err != nil || !slices.Equal(got, want) {
			t.Errorf("%v changed the samples: %v", e, err)
		}
	}
}

func TestWildFloatsAreTamed(t *testing.T) {
	var raw []byte
	for _, v := range []float64{math.NaN(), math.Inf(1), -1e300, 0.5} {
		raw = le.AppendUint64(raw, math.Float64bits(v))
	}
	got, err := drain(source{bytes.NewReader(raw), Format{16000, 1, F64}}, 16000, 0, 160)
	if err != nil || !slices.Equal(got, []int16{0, 32767, -32768, 16384}) {
		t.Errorf("got %v, %v", got, err)
	}
}

// A microphone array has speech on one channel and its own playback on another.
func TestReaderTakesTheChosenChannel(t *testing.T) {
	frames := appendSamples(nil, slices.Repeat([]int16{600, 0, 0, 0, 0, 30000}, 10))
	for channel, want := range map[int]int16{0: 600, 5: 30000, Downmix: 5100} {
		src := source{iotest.OneByteReader(bytes.NewReader(frames)), Format{16000, 6, S16}}
		if got, err := drain(src, 16000, channel, 4); err != nil || !slices.Equal(got, slices.Repeat([]int16{want}, 10)) {
			t.Errorf("channel %d gave %v, %v", channel, got, err)
		}
	}
}

func TestNewReaderRefusesNonsense(t *testing.T) {
	for _, c := range []struct {
		f             Format
		rate, channel int
		want          string
	}{
		{Format{16000, 2, S16}, 16000, 2, "no channel 2"},
		{Format{16000, 2, S16}, 16000, -2, "no channel -2"},
		{Format{0, 1, S16}, 16000, 0, "0 Hz"},
		{Format{16000, 0, S16}, 16000, 0, "0 channels"},
		{Format{16000, 1, 99}, 16000, 0, "encoding 99"},
		{Format{16000, 1, S16}, 1 << 30, 0, "384000 Hz"},
	} {
		_, err := NewReader(source{format: c.f}, c.rate, c.channel)
		wantError(t, err, c.want)
	}
}

func TestReaderGivesTheSoundBeforeAFailure(t *testing.T) {
	broken := errors.New("unplugged")
	src := source{io.MultiReader(Clip(signal.Noise(300), 48000), iotest.ErrReader(broken)), mono(48000)}
	if got, err := drain(src, 16000, 0, 64); len(got) != 100 || !errors.Is(err, broken) {
		t.Errorf("got %d samples, %v", len(got), err)
	}
}

// Asking a live microphone for more would add delay.
func TestReaderTakesNoMoreThanItNeeds(t *testing.T) {
	for rate, want := range map[int]int64{16000: 160, 48000: 478 + 96} {
		in := &io.LimitedReader{R: endless{}, N: 1 << 20}
		r, err := NewReader(source{in, mono(rate)}, 16000, 0)
		check(t, err)
		_, err = r.Read(make([]int16, 160))
		if got := (1<<20 - in.N) / 2; got != want || err != nil {
			t.Errorf("10 ms took %d frames at %d Hz, want %d: %v", got, rate, want, err)
		}
	}
}

func TestReaderAllocatesNothing(t *testing.T) {
	for _, f := range []Format{mono(16000), {44100, 2, S24}, mono(8000)} {
		r, err := NewReader(source{endless{}, f}, 16000, Downmix)
		check(t, err)
		buf := make([]int16, 1600)
		if n := testing.AllocsPerRun(10, func() { _, err = r.Read(buf) }); n != 0 || err != nil {
			t.Errorf("%v: %v allocations, %v", f, n, err)
		}
	}
}

// BenchmarkReader converts one second of sound.
func BenchmarkReader(b *testing.B) {
	for _, c := range []struct {
		from Format
		to   int
	}{{mono(16000), 16000}, {Format{48000, 2, S32}, 16000}, {mono(44100), 16000}, {mono(22050), 48000}} {
		b.Run(fmt.Sprint(c.from.Rate, "-", c.to), func(b *testing.B) {
			r, err := NewReader(source{endless{}, c.from}, c.to, 0)
			check(b, err)
			buf := make([]int16, c.to)
			for b.Loop() {
				_, err = r.Read(buf)
			}
			check(b, err)
		})
	}
}
