// Package signal makes and measures the sounds that the audio tests use.
package signal

import (
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"
)

// Tone is n samples of a sine wave with the given peak.
func Tone(hz float64, rate, n int, peak float64) []int16 {
	s := make([]int16, n)
	for i := range s {
		s[i] = int16(math.Round(peak * math.Sin(2*math.Pi*hz*float64(i)/float64(rate))))
	}
	return s
}

// Noise is n samples over the whole range, the same each time and never zero,
// so that it stands out from the silence round it.
func Noise(n int) []int16 {
	rng := rand.New(rand.NewPCG(1, 2))
	s := make([]int16, n)
	for i := range s {
		for s[i] == 0 {
			s[i] = int16(rng.Uint32())
		}
	}
	return s
}

// Level is the peak of the sine wave of that frequency in s.
func Level(s []int16, hz float64, rate int) float64 {
	var sum complex128
	for i, v := range s {
		hann := 1 - math.Cos(2*math.Pi*float64(i)/float64(len(s)))
		sum += cmplx.Rect(hann*float64(v), 2*math.Pi*hz*float64(i)/float64(rate))
	}
	return 2 * cmplx.Abs(sum) / float64(len(s))
}

// Trim gives s without the silence round it, and where that starts.
func Trim(s []int16) (sound []int16, start int) {
	for len(s) > 0 && s[len(s)-1] == 0 {
		s = s[:len(s)-1]
	}
	start = max(0, slices.IndexFunc(s, func(v int16) bool { return v != 0 }))
	return s[start:], start
}
