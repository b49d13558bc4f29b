package frontend

import "math"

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

// over divides by multiplying with a reciprocal that is a little too small.
func (p point) over(n int32) point {
	k := math.MaxInt16 / n
	return point{round15(p.re * k), round15(p.im * k)}
}

// halfPower is the squared length of p/2.
func (p point) halfPower() uint32 {
	re, im := p.re>>1, p.im>>1
	return uint32(re*re + im*im)
}

func round15(x int32) int32 { return (x + 1<<14) >> 15 }

// fft is a fixed-point real transform that rounds as kissfft does. Every stage
// scales its input down, so that the sums fit.
type fft struct {
	twiddle [points]point
	untwist [points/2 + 1]point
}

func newFFT() (f fft) {
	clockwise := func(turns float64) point {
		sin, cos := math.Sincos(-2 * math.Pi * turns)
		return point{int32(math.Round(math.MaxInt16 * cos)), int32(math.Round(math.MaxInt16 * sin))}
	}
	for k := range f.twiddle {
		f.twiddle[k] = clockwise(float64(k) / points)
	}
	for k := range f.untwist {
		f.untwist[k] = clockwise(float64(k)/fftSize + 0.25)
	}
	return f
}

// power gives the power in each bin but the first, which no band uses.
func (f *fft) power(out *[points]uint32, in *[fftSize]int16) {
	var z [points]point
	for i := range z {
		reversed := uint8(i>>6 | i>>2&0x0c | i<<2&0x30 | i<<6) // its base-4 digits
		z[reversed] = point{int32(in[2*i]), int32(in[2*i+1])}
	}
	for span := 1; span < points; span *= 4 {
		f.stage(&z, span)
	}
	// Take apart the spectra of the even and the odd samples, and join them as one.
	for k := 1; k <= points/2; k++ {
		a, mirror := z[k].over(2), z[points-k]
		b := point{mirror.re, -mirror.im}.narrow().over(2)
		even, odd := a.add(b), a.sub(b).mul(f.untwist[k]).narrow()
		out[k] = even.add(odd).halfPower()
		out[points-k] = point{even.re - odd.re, odd.im - even.im}.halfPower()
	}
}

// stage joins transforms of span points, four at a time. Indexes of one byte
// need no bounds checks.
func (f *fft) stage(z *[points]point, span int) {
	m, turn := uint8(span), uint8(points/4/span)
	for start := 0; start < points; start += 4 * span {
		for k := range m {
			i, t := uint8(start)+k, k*turn
			a := z[i].over(4)
			c := z[i+2*m].over(4).mul(f.twiddle[2*t])
			b := z[i+m].over(4).mul(f.twiddle[t])
			d := z[i+3*m].over(4).mul(f.twiddle[3*t])
			a, c = a.add(c), a.sub(c)
			b, d = b.add(d), point{b.im - d.im, d.re - b.re}
			z[i], z[i+2*m] = a.add(b).narrow(), a.sub(b).narrow()
			z[i+m], z[i+3*m] = c.add(d).narrow(), c.sub(d).narrow()
		}
	}
}
