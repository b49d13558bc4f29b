//go:build amd64 || arm64

package simd

import (
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

// dice make a kernel's inputs.
type dice struct{ *rand.Rand }

func (d dice) floats(rows ...[]float32) {
	for _, row := range rows {
		for i := range row {
			row[i] = 2*d.Float32() - 1
		}
	}
}

func (d dice) estimate() *Estimate {
	e := new(Estimate)
	d.floats(e.Re[:], e.Im[:], e.Variance[:])
	return e
}

// fill gives integers of a random width, with many at the two extremes.
func fill[T int8 | byte | int16](d dice, s []T, bits int) {
	top := 1 << (bits - 1) >> (d.IntN(2) * d.IntN(bits))
	for i := range s {
		s[i] = T(min(max(d.IntN(3*top)-3*top/2, -top), top-1))
	}
}

func (d dice) layer(size, taps int) (x []byte, weights [][Lanes]int8) {
	x, weights = make([]byte, size), make([][Lanes]int8, taps)
	fill(d, x, 8)
	for i := range weights {
		fill(d, weights[i][:], 8)
	}
	return x, weights
}

// Each kernel rolls its inputs, and gives a call and what that call writes to.
var kernels = map[string]func(d dice) (call func(), result any){
	"Dot": func(d dice) (func(), any) {
		a, b, sum := make([]float32, d.IntN(300)), make([]float32, 310)[d.IntN(8):], new(float32)
		d.floats(a, b)
		return func() { *sum = Dot(a, b) }, sum
	},
	"Radix2": func(d dice) (func(), any) {
		out, in, w := d.estimate(), d.estimate(), new(Twiddles)
		d.floats(w.Re[:], w.Im[:])
		return func() { Radix2(&out.Spectrum, &in.Spectrum, w) }, out
	},
	"Correlate": func(d dice) (func(), any) {
		sum, x, y, keep := d.estimate(), d.estimate(), d.estimate(), d.Float32()
		return func() { Correlate(&sum.Spectrum, &x.Spectrum, &y.Spectrum, keep) }, sum
	},
	"Predict": func(d dice) (func(), any) {
		sum, w, x := d.estimate(), d.estimate(), d.estimate()
		return func() { Predict(sum, w, &x.Spectrum) }, sum
	},
	"Correct": func(d dice) (func(), any) {
		w, step, x, wander := d.estimate(), d.estimate(), d.estimate(), d.Float32()
		return func() { Correct(w, step, &x.Spectrum, wander) }, w
	},
	"Broadcast": func(d dice) (func(), any) {
		taps, n, sums := 1+d.IntN(300), 1+d.IntN(Lanes), [Lanes]int32{1, 2, 3}
		x, weights := d.layer(taps, taps)
		return func() { Broadcast(&sums, n, x, weights) }, sums[:n]
	},
	"Columns": func(d dice) (func(), any) {
		taps, pitch, n, sums := 1+d.IntN(30), 1+d.IntN(70), 1+d.IntN(Lanes), [Lanes]int32{1, 2, 3}
		x, weights := d.layer((taps-1)*pitch+Lanes, taps)
		return func() { Columns(&sums, n, x, pitch, weights) }, sums[:n]
	},
	"Taper": func(d dice) (func(), any) {
		var in, window Block
		var out struct {
			Block Block
			Shift int
		}
		// A few samples among zeros, so that each lane decides the shift at some time.
		fill(d, in[d.IntN(len(in)-3):][:d.IntN(4)], 16)
		if d.IntN(2) == 0 {
			fill(d, in[:], 16)
		}
		for i := range window {
			window[i] = int16(min(d.IntN(6000), 4096))
		}
		return func() { out.Shift = Taper(&out.Block, &in, &window) }, &out
	},
	"Radix4": func(d dice) (func(), any) {
		var out, in Block
		var w Turns
		fill(d, in[:], 16)
		for q := range w {
			for i := range w[q] {
				w[q][i] = int16(d.IntN(2*math.MaxInt16+1) - math.MaxInt16)
			}
		}
		return func() { Radix4(&out, &in, &w) }, &out
	},
}

func needVectors(t testing.TB) {
	t.Helper()
	if !vector {
		t.Skip("this processor has no AVX2")
	}
	t.Cleanup(func() { vector = true })
}

func TestTwinsAgree(t *testing.T) {
	needVectors(t)
	for name, roll := range kernels {
		for seed := range uint64(60) {
			var results []any
			for _, vector = range []bool{false, true} {
				call, result := roll(dice{rand.New(rand.NewPCG(seed, 0))})
				call()
				results = append(results, result)
			}
			if diff := cmp.Diff(results[0], results[1], cmpopts.EquateApprox(0, 2e-5)); diff != "" {
				t.Fatalf("%s, seed %d: -Go +assembly:\n%s", name, seed, diff)
			}
		}
	}
}

func BenchmarkKernel(b *testing.B) {
	needVectors(b)
	for _, name := range slices.Sorted(maps.Keys(kernels)) {
		for i, kind := range []string{"go", "vector"} {
			b.Run(name+"/"+kind, func(b *testing.B) {
				vector = i == 1
				call, _ := kernels[name](dice{rand.New(rand.NewPCG(1, 0))})
				for b.Loop() {
					call()
				}
			})
		}
	}
}
