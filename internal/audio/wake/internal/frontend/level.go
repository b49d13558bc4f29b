package frontend

import (
	"math"
	"math/bits"
)

const (
	noiseBits      = 10 // extra precision of the noise estimate
	correctionBits = 3  // what a band's level lacks after the FFT and the mel weights
)

// denoise follows a band's running mean, and returns what stands above it.
func (f *Frontend) denoise(band int, signal uint32) uint32 {
	const (
		one      = 1 << 14
		evenPace = one * 25 / 1000
		oddPace  = one * 60 / 1000
		kept     = one * 50 / 1000
	)
	pace := uint64(evenPace)
	if band%2 == 1 {
		pace = oddPace
	}
	fine := signal << noiseBits
	noise := uint32((uint64(fine)*pace + uint64(f.noise[band])*(one-pace)) / one)
	f.noise[band] = noise
	return max((fine-min(noise, fine))>>noiseBits, uint32(uint64(signal)*kept/one))
}

const gainBits = 21

// gainCurve is the gain (noise + 80)^-0.95 of per-channel amplitude
// normalisation, as one parabola for each bit length of the noise estimate.
type gainCurve [33]struct{ start, slope, bend int32 }

func newGainCurve() (g gainCurve) {
	exact := func(noise uint64) int32 {
		level := float32(noise)/(1<<(noiseBits-correctionBits)) + 80
		gain := float32(math.Pow(float64(level), float64(float32(-0.95))))
		return int32(float32(gain*(1<<gainBits)) + 0.5)
	}
	g[0].start, g[1].start = exact(0), exact(1)
	for length := 2; length < len(g); length++ {
		low := uint64(1) << (length - 1)
		start := exact(low)
		middle, end := exact(low+low/2)-start, exact(2*low)-start
		g[length].start, g[length].slope, g[length].bend = start, 4*middle-end, 2*end-4*middle
	}
	return g
}

// normalise gives the ratio of signal to noise, squashed where it is below 2.
func (g *gainCurve) normalise(signal, noise uint32) uint32 {
	const ratioBits, outBits = 12, 6
	p, x := g[bits.Len32(noise)], int32(mantissa(noise, 10))
	gain := p.start + round15((p.bend*x>>5+p.slope<<5)*x)
	ratio := uint32(uint64(signal) * uint64(gain) >> (gainBits - correctionBits - ratioBits))
	if ratio < 2<<ratioBits {
		return ratio * ratio >> (2 + 2*ratioBits - outBits) // a quarter of its square
	}
	return ratio>>(ratioBits-outBits) - 1<<outBits
}

// mantissa is the n bits that follow the leading one of x.
func mantissa(x uint32, n int) uint32 { return x << (bits.LeadingZeros32(x) + 1) >> (32 - n) }

// logCurve is how far log2(1+x) lies above x, from 0 to 1 in 128 steps, with 16 fraction bits.
type logCurve [129]int32

func newLogCurve() (l logCurve) {
	for i := range l {
		x := float64(i) / 128
		l[i] = int32(math.Round((math.Log2(1+x) - x) * (1 << 16)))
	}
	return l
}

// at is 64 times the natural logarithm of the corrected level.
func (l *logCurve) at(level uint32) uint16 {
	const ln2, half = 45426, 1 << 15
	if level <<= correctionBits; level == 0 {
		return 0
	}
	x := int32(mantissa(level, 16))
	step, within := x>>9, x&511
	// A true interpolation would shift by 9. The models learnt from this one.
	above := l[step] + (l[step+1]-l[step])*within>>16
	log2 := uint64(bits.Len32(level)-1)<<16 + uint64(x+above)
	ln := (log2*ln2 + half) >> 16
	return uint16((ln<<6 + half) >> 16)
}
