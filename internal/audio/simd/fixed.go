package simd

import "math/bits"

// Lanes is how many channels of a network's layer are summed side by side.
const Lanes = 16

// Broadcast sets at least the first n sums to the products of x, as signed
// bytes, with a column of weights each.
func Broadcast(sums *[Lanes]int32, n int, x []byte, weights [][Lanes]int8) {
	weights = weights[:len(x)]
	if vector {
		broadcast(sums, &x[0], &weights[0], len(x))
		return
	}
	for lane := 0; lane < n && lane <= Lanes-4; lane += 4 {
		var a, b, c, d int32
		for i := range x {
			v, w := int32(int8(x[i])), (*[4]int8)(weights[i][lane:])
			a, b, c, d = a+v*int32(w[0]), b+v*int32(w[1]), c+v*int32(w[2]), d+v*int32(w[3])
		}
		*(*[4]int32)(sums[lane:]) = [4]int32{a, b, c, d}
	}
}

// Columns is like [Broadcast], but each sum has its own column of x, whose rows
// are pitch apart. The last row must have all [Lanes] bytes.
func Columns(sums *[Lanes]int32, n int, x []byte, pitch int, weights [][Lanes]int8) {
	x = x[:(len(weights)-1)*pitch+Lanes]
	if vector {
		columns(sums, &x[0], &weights[0], len(weights), pitch)
		return
	}
	for lane := 0; lane < n && lane <= Lanes-4; lane += 4 {
		var a, b, c, d int32
		for i := range weights {
			v, w := x[i*pitch+lane:i*pitch+lane+4], (*[4]int8)(weights[i][lane:])
			a += int32(int8(v[0])) * int32(w[0])
			b += int32(int8(v[1])) * int32(w[1])
			c += int32(int8(v[2])) * int32(w[2])
			d += int32(int8(v[3])) * int32(w[3])
		}
		*(*[4]int32)(sums[lane:]) = [4]int32{a, b, c, d}
	}
}

// A Block is 512 samples, or 256 complex numbers with their parts side by side.
type Block = [2 * Bins]int16

// Taper multiplies in by a window with 12 fraction bits, and shifts the
// products up until the largest fills 16 bits. It returns the shift.
func Taper(out, in, window *Block) (shift int) {
	if vector {
		return taper(out, in, window)
	}
	var used int16
	for i, s := range in {
		v := int16(int32(s) * int32(window[i]) >> 12)
		out[i], used = v, used|(v^v>>15-v>>15)
	}
	shift = 15 - bits.Len16(uint16(used)&0x7fff) // the reference overlooks -32768
	for i := range out {
		out[i] <<= shift & 15
	}
	return shift
}

// Turns are the factors of one stage of a fixed-point FFT, for each quarter of
// its input but the first. They have 15 fraction bits, and are never -1.
type Turns [3][Bins / 2]int16

// Radix4 is a stage that rounds as kissfft's does. It joins the four quarters
// of in, each scaled down so that the sums fit, and interleaves the results.
func Radix4(out, in *Block, w *Turns) {
	if vector {
		radix4(out, in, w)
		return
	}
	const quarter = len(in) / 4
	for i := 0; i < quarter-1; i += 2 {
		ar, ai := fourth(in[i]), fourth(in[i+1])
		br, bi := turn(fourth(in[i+quarter]), fourth(in[i+quarter+1]), w[0][i], w[0][i+1])
		cr, ci := turn(fourth(in[i+2*quarter]), fourth(in[i+2*quarter+1]), w[1][i], w[1][i+1])
		dr, di := turn(fourth(in[i+3*quarter]), fourth(in[i+3*quarter+1]), w[2][i], w[2][i+1])
		ar, ai, cr, ci = ar+cr, ai+ci, ar-cr, ai-ci
		br, bi, dr, di = br+dr, bi+di, bi-di, dr-br
		o := (*[8]int16)(out[4*i:])
		o[0], o[1], o[2], o[3] = int16(ar+br), int16(ai+bi), int16(cr+dr), int16(ci+di)
		o[4], o[5], o[6], o[7] = int16(ar-br), int16(ai-bi), int16(cr-dr), int16(ci-di)
	}
}

// fourth divides by multiplying with a reciprocal that is a little too small.
func fourth(v int16) int32 { return (int32(v)*(32767/4) + 1<<14) >> 15 }

func turn(re, im int32, cos, sin int16) (int32, int32) {
	c, s := int32(cos), int32(sin)
	return (re*c - im*s + 1<<14) >> 15, (re*s + im*c + 1<<14) >> 15
}
