//go:build !amd64 && !arm64

package simd

// Go's assembler has no NEON for 32-bit ARM. None of these is ever called.
const vector = false

func dot(_, _ *float32, _ int) float32                     { return 0 }
func radix2(_, _ *Spectrum, _ *Twiddles)                   {}
func correlate(_, _, _ *Spectrum, _ float32)               {}
func predict(_, _ *Estimate, _ *Spectrum)                  {}
func correct(_, _ *Estimate, _ *Spectrum, _ float32)       {}
func broadcast(*[Lanes]int32, *byte, *[Lanes]int8, int)    {}
func columns(*[Lanes]int32, *byte, *[Lanes]int8, int, int) {}
func taper(_, _, _ *Block) int                             { return 0 }
func radix4(_, _ *Block, _ *Turns)                         {}
