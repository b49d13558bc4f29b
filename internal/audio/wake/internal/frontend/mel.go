package frontend

import "math"

const (
	lowestHz  = 125
	highestHz = 7500
	hzPerBin  = float32(rate) / fftSize
	firstBin  = lowestHz*fftSize/rate + 1
)

// filterbank is a row of overlapping triangles, evenly spaced in mels. Between
// two neighbouring peaks lies a slope: bins that the one band falls across and
// the next rises across.
type filterbank [Bands + 1][]share

type share struct{ falling, rising uint16 }

func mel(hz float32) float32 {
	return float32(1127 * float32(math.Log1p(float64(hz/700))))
}

func newFilterbank() (f filterbank) {
	lowest := mel(lowestHz)
	spacing := (mel(highestHz) - lowest) / float32(len(f))
	bin, left := float32(firstBin), lowest
	for i := range f {
		right := lowest + float32(spacing*float32(i+1))
		for ; mel(bin*hzPerBin) <= right; bin++ {
			w := (right - mel(bin*hzPerBin)) / (right - left)
			f[i] = append(f[i], share{weight(w), weight(1 - w)})
		}
		left = right
	}
	return f
}

func (f *filterbank) apply(power *[points]uint32) [Bands]uint64 {
	var sums [1 + Bands + 1]uint64 // the outermost two are halves of no band
	bins := power[firstBin:]
	for i, slope := range f {
		falling, rising := sums[i], uint64(0)
		for j, p := range bins[:len(slope)] {
			falling += uint64(p) * uint64(slope[j].falling)
			rising += uint64(p) * uint64(slope[j].rising)
		}
		sums[i], sums[i+1], bins = falling, rising, bins[len(slope):]
	}
	return [Bands]uint64(sums[1:])
}
