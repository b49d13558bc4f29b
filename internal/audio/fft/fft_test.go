package fft

import (
	"math"
	"math/cmplx"
	"math/rand/v2"
	"testing"
)

func TestAgreesWithTheDefinition(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	var x, back [Size]float32
	for i := range x {
		x[i] = 2*rng.Float32() - 1
	}
	at := func(k int) (sum complex128) {
		for i, v := range x {
			sum += cmplx.Rect(float64(v), -2*math.Pi*float64(i*k)/Size)
		}
		return sum
	}
	var s Spectrum
	p := New()
	p.Forward(&s, &x)
	for k := range Bins {
		if got, want := complex128(complex(s.Re[k], s.Im[k])), at(k); cmplx.Abs(got-want) > 1e-4 {
			t.Errorf("bin %d is %v, want %v", k, got, want)
		}
	}
	p.Inverse(&back, &s)
	lost := real(at(Bins)) / Size
	for i, v := range x {
		if math.Abs(float64(v-back[i])-lost) > 1e-5 {
			t.Errorf("sample %d came back as %v, want %v", i, back[i], v)
		}
		lost = -lost
	}
}
