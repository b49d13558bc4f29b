// Package fft is the Fourier transform of 512 real samples, in float32.
package fft

import (
	"math"
	"math/bits"

	"example.com/peep/internal/audio/simd"
)

const (
	// Size is the number of samples in a block.
	Size = 512
	// Bins is the number of frequencies in a [Spectrum]. Half the sample rate is left out.
	Bins = Size / 2

	stages = 8
)

// A Spectrum keeps its real and imaginary parts apart, as vector units like them.
type Spectrum = simd.Spectrum

// A Plan holds the tables and the working space of one goroutine's transforms.
type Plan struct {
	twiddles [stages]simd.Twiddles
	cos, sin [Bins/2 + 1]float32
	a, b     Spectrum
}

// New works out the tables.
func New() *Plan {
	p := new(Plan)
	for s := range p.twiddles {
		for i := range Bins / 2 {
			sin, cos := math.Sincos(-2 * math.Pi * float64(i>>s<<s) / Bins)
			p.twiddles[s].Re[i], p.twiddles[s].Im[i] = float32(cos), float32(sin)
		}
	}
	for k := range p.cos {
		sin, cos := math.Sincos(-2 * math.Pi * float64(k) / Size)
		p.cos[k], p.sin[k] = float32(cos), float32(sin)
	}
	return p
}

// Forward sets out to the spectrum of x.
func (p *Plan) Forward(out *Spectrum, x *[Size]float32) {
	z := &p.a
	for i := range Bins {
		z.Re[i], z.Im[i] = x[2*i], x[2*i+1]
	}
	p.transform()
	out.Re[0], out.Im[0] = z.Re[0]+z.Im[0], 0
	for k := 1; k <= Bins/2; k++ {
		i, j := bits.Reverse8(uint8(k)), bits.Reverse8(uint8(-k))
		er, ei := (z.Re[i]+z.Re[j])/2, (z.Im[i]-z.Im[j])/2
		or, oi := (z.Im[i]+z.Im[j])/2, (z.Re[j]-z.Re[i])/2
		tr, ti := or*p.cos[k]-oi*p.sin[k], or*p.sin[k]+oi*p.cos[k]
		out.Re[k], out.Im[k] = er+tr, ei+ti
		out.Re[Bins-k], out.Im[Bins-k] = er-tr, ti-ei
	}
}

// Inverse sets x to the samples whose spectrum is in.
func (p *Plan) Inverse(x *[Size]float32, in *Spectrum) {
	// Swapping the real and imaginary parts, before and after, runs the transform backwards.
	z := &p.a
	z.Re[0], z.Im[0] = in.Re[0], in.Re[0]
	for k := 1; k <= Bins/2; k++ {
		er, ei := in.Re[k]+in.Re[Bins-k], in.Im[k]-in.Im[Bins-k]
		tr, ti := in.Re[k]-in.Re[Bins-k], in.Im[k]+in.Im[Bins-k]
		or, oi := tr*p.cos[k]+ti*p.sin[k], ti*p.cos[k]-tr*p.sin[k]
		z.Im[k], z.Re[k] = er-oi, ei+or
		z.Im[Bins-k], z.Re[Bins-k] = er+oi, or-ei
	}
	p.transform()
	for i := range Bins {
		j := bits.Reverse8(uint8(i))
		x[2*i], x[2*i+1] = z.Im[j]/Size, z.Re[j]/Size
	}
}

// transform takes the complex transform of p.a in place, and leaves it in bit-reversed order.
func (p *Plan) transform() {
	for s := 0; s < stages; s += 2 {
		simd.Radix2(&p.b, &p.a, &p.twiddles[s])
		simd.Radix2(&p.a, &p.b, &p.twiddles[s+1])
	}
}
