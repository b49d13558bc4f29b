//go:build amd64 || arm64

package simd

//go:noescape
func dot(a, b *float32, n int) float32

//go:noescape
func radix2(out, in *Spectrum, w *Twiddles)

//go:noescape
func correlate(sum, x, y *Spectrum, keep float32)

//go:noescape
func predict(sum, w *Estimate, x *Spectrum)

//go:noescape
func correct(w, step *Estimate, x *Spectrum, wander float32)

//go:noescape
func broadcast(sums *[Lanes]int32, x *byte, weights *[Lanes]int8, taps int)

//go:noescape
func columns(sums *[Lanes]int32, x *byte, weights *[Lanes]int8, taps, pitch int)

//go:noescape
func taper(out, in, window *Block) int

//go:noescape
func radix4(out, in *Block, w *Turns)
