// Package frontend turns 16 kHz sound into the features that microWakeWord
// models were trained on: 40 mel bands every 10 ms, with steady noise removed,
// gain normalised and the result on a log scale.
//
// A [Frontend] reproduces TensorFlow Lite's integer "micro"
// front-end, so every width, shift and rounding here is part of the format.
// That includes the float32 conversions in the tables, which also keep the
// compiler from fusing a multiply and an add on some processors.
package frontend

import (
	"math"

	"example.com/peep/internal/audio/simd"
)

const (
	// Bands is the number of features in a frame.
	Bands = 40
	// Step is the number of samples from one frame to the next.
	Step = 160
	// Unit is the value in a [Frame] that stands for 1.0 at a model's input.
	Unit = 25.6

	rate       = 16000
	windowSize = 480
	weightBits = 12 // of the window and of the mel triangles
)

// Frame holds the features of 30 ms of sound, from 0 to about 670.
type Frame [Bands]uint16

// Frontend holds the tables and the state for one stream.
type Frontend struct {
	hann simd.Block // zero past the window
	fft  fft
	mel  filterbank
	gain gainCurve
	log  logCurve

	samples simd.Block
	filled  int
	noise   [Bands]uint32
	frame   Frame
}

// New is a front-end that has heard nothing.
func New() *Frontend {
	f := &Frontend{fft: newFFT(), mel: newFilterbank(), gain: newGainCurve(), log: newLogCurve()}
	for i := range windowSize {
		angle := float32(2*math.Pi) / windowSize * (float32(i) + 0.5)
		f.hann[i] = int16(weight(0.5 - float32(math.Cos(float64(angle)))/2))
	}
	return f
}

// weight is w in fixed point.
func weight(w float32) uint16 { return uint16(float32(w*(1<<weightBits)) + 0.5) }

// Reset forgets the samples and the noise heard so far.
func (f *Frontend) Reset() { f.filled, f.noise = 0, [Bands]uint32{} }

// Next takes samples up to the end of the next frame and says how many it took.
// The frame is nil if they ran out first, and is valid until the next call.
func (f *Frontend) Next(samples []int16) (frame *Frame, taken int) {
	taken = copy(f.samples[f.filled:windowSize], samples)
	if f.filled += taken; f.filled < windowSize {
		return nil, taken
	}
	var (
		windowed simd.Block
		power    [fftSize / 2]uint32
	)
	shift := simd.Taper(&windowed, &f.samples, &f.hann) // so that quiet sound survives the FFT's rounding
	f.filled = copy(f.samples[:], f.samples[Step:windowSize])
	f.fft.power(&power, &windowed)
	for band, energy := range f.mel.apply(&power) {
		signal := f.denoise(band, root(energy)>>shift)
		f.frame[band] = f.log.at(f.gain.normalise(signal, f.noise[band]))
	}
	return &f.frame, taken
}

// root is the square root to the nearest integer. That of a 32-bit number stays within 16 bits.
func root(n uint64) uint32 {
	r := uint32(math.Sqrt(float64(int64(n))) + 0.5)
	if n <= math.MaxUint32 {
		return min(r, math.MaxUint16)
	}
	return r
}
