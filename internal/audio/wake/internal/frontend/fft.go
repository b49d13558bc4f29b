package frontend

import (
	"math"

	"example.com/peep/internal/audio/simd"
)

const (
	fftSize = 512
	points  = fftSize / 2 // pairs of real samples make one complex point
)

// point is a complex number with 15 fraction bits. Its parts are 16 bits wide
// between stages, and wider only within one.
type point struct{ re, im int32 }

func (p point) add(q point) point { return point{p.re + q.re, p.im + q.im} }
func (p point) sub(q point) point { return point{p.re - q.re, p.im - q.im} }
func (p point) narrow() point     { return point{int32(int16(p.re)), int32(int16(p.im))} }

func (p point) mul(q point) point {
	return point{round15(p.re*q.re - p.im*q.im), round15(p.re*q.im + p.im*q.re)}
}

// half divides by multiplying with a reciprocal that is a little too small.
func (p point) half() point {
	const k = math.MaxInt16 / 2
	return point{round15(p.re * k), round15(p.im * k)}
}

// halfPower is the squared length of p/2.
func (p point) halfPower() uint32 {
	re, im := p.re>>1, p.im>>1
	return uint32(re*re + im*im)
}

func round15(x int32) int32 { return (x + 1<<14) >> 15 }

// fft is a fixed-point real transform that rounds as kissfft does. Its stages
// all have one shape, which suits vector units but leaves the points out of order.
type fft struct {
	stages  [4]simd.Turns
	untwist [points/2 + 1]point
	place   [points]uint8 // of each point after the last stage
}

func newFFT() (f fft) {
	clockwise := func(turns float64) point {
		sin, cos := math.Sincos(-2 * math.Pi * turns)
		return point{int32(math.Round(math.MaxInt16 * cos)), int32(math.Round(math.MaxInt16 * sin))}
	}
	for i := range f.place {
		f.place[i] = uint8(i>>6 | i>>2&0x0c | i<<2&0x30 | i<<6) // its base-4 digits, reversed
	}
	for s := range f.stages {
		for i := range points / 4 {
			k := int(f.place[i%(1<<(2*s))]) / 4
			for q := range f.stages[s] {
				w := clockwise(float64((q+1)*k) / points)
				f.stages[s][q][2*i], f.stages[s][q][2*i+1] = int16(w.re), int16(w.im)
			}
		}
	}
	for k := range f.untwist {
		f.untwist[k] = clockwise(float64(k)/fftSize + 0.25)
	}
	return f
}

// power gives the power in each bin but the first, which no band uses. It overwrites z.
func (f *fft) power(out *[points]uint32, z *simd.Block) {
	var other simd.Block
	for s := 0; s < len(f.stages); s += 2 {
		simd.Radix4(&other, z, &f.stages[s])
		simd.Radix4(z, &other, &f.stages[s+1])
	}
	// Take apart the spectra of the even and the odd samples, and join them as one.
	for k := 1; k <= points/2; k++ {
		i, mirror := 2*int(f.place[k]), 2*int(f.place[points-k])
		a := point{int32(z[i]), int32(z[i+1])}.half()
		b := point{int32(z[mirror]), int32(-z[mirror+1])}.half()
		even, odd := a.add(b), a.sub(b).mul(f.untwist[k]).narrow()
		out[k] = even.add(odd).halfPower()
		out[points-k] = point{even.re - odd.re, odd.im - even.im}.halfPower()
	}
}
