package tflite

import (
	"encoding/binary"
	"math"
)

func (c *compiler) logistic(n node) error {
	return c.tabulate(n, func(x float64) float64 { return 1 / (1 + math.Exp(-x)) })
}

// convert is QUANTIZE and DEQUANTIZE. Some models keep their state in floats.
func (c *compiler) convert(n node) error {
	in, out := n.in[0], n.out[0]
	switch {
	case in.kind == kindFloat32 && out.scale != 0 && in.size == 4*out.size:
		c.steps = append(c.steps, func(memory []byte) {
			from, to := in.of(memory), out.of(memory)
			for i := range to {
				to[i] = out.quantize(float64(floatAt(from, i)))
			}
		})
	case in.scale != 0 && out.kind == kindFloat32 && out.size == 4*in.size:
		c.steps = append(c.steps, func(memory []byte) {
			to := out.of(memory)
			for i, b := range in.of(memory) {
				binary.LittleEndian.PutUint32(to[4*i:], math.Float32bits(float32(in.real(b))))
			}
		})
	default:
		return c.tabulate(n, func(x float64) float64 { return x })
	}
	return c.spend(out.size, 1)
}

// tabulate applies f to each element, by a table of all 256 answers.
func (c *compiler) tabulate(n node, f func(float64) float64) error {
	in, out := n.in[0], n.out[0]
	if in.scale == 0 || out.scale == 0 || in.size != out.size {
		return n.misfit()
	}
	var answers [256]byte
	for b := range answers {
		answers[b] = out.quantize(f(in.real(byte(b))))
	}
	c.steps = append(c.steps, func(memory []byte) {
		to := out.of(memory)
		for i, b := range in.of(memory) {
			to[i] = answers[b]
		}
	})
	return c.spend(out.size, 1)
}
