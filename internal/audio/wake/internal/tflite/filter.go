package tflite

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"example.com/peep/internal/audio/simd"
)

const lanes = simd.Lanes

// filter is a convolution over time or a dense layer. Each row of its output
// comes from one window of its input, which is contiguous in memory.
type filter struct {
	in, out      place
	rows         int
	window, hop  int           // in bytes of the input
	taps         int           // weights in a channel
	weights      [][lanes]int8 // by group of channels, then by tap
	channels     []channel     // padded to a whole group
	width        int           // channels, without the padding
	zero, lo, hi int32         // of the output
	roundOnce    bool
}

// channel takes a sum of products to the scale of the output.
type channel struct {
	bias        int32 // with the input's zero point folded in
	multiplier  int32 // 31 fraction bits
	left, right uint8 // shifts before and after it
}

func (c *compiler) conv(n node) error {
	w, err := c.constant(n.inputs[1], kindInt8)
	if err != nil {
		return err
	}
	f, err := overTime(n, w)
	if err != nil {
		return err
	}
	if f.width != w.shape[0] {
		return n.misfit()
	}
	f.taps = f.window
	c.steps = append(c.steps, f.runFull)
	return c.weigh(f, n, w, f.taps, 1)
}

func (c *compiler) depthwise(n node) error {
	w, err := c.constant(n.inputs[1], kindInt8)
	if err != nil {
		return err
	}
	f, err := overTime(n, w)
	if err != nil {
		return err
	}
	if w.shape[0] != 1 || f.width != w.shape[3] {
		return n.misfit()
	}
	if _, err := c.reserve(lanes - 1); err != nil { // for runDepthwise
		return err
	}
	f.taps = w.shape[1]
	c.steps = append(c.steps, f.runDepthwise)
	return c.weigh(f, n, w, 1, f.width)
}

func (c *compiler) dense(n node) error {
	w, err := c.constant(n.inputs[1], kindInt8)
	if err != nil {
		return err
	}
	in, out := n.in[0], n.out[0]
	if len(w.shape) != 2 || in.size%w.shape[1] != 0 || out.size%w.shape[0] != 0 || in.size/w.shape[1] != out.size/w.shape[0] {
		return n.misfit()
	}
	width, taps := w.shape[0], w.shape[1]
	f := &filter{rows: in.size / taps, window: taps, hop: taps, taps: taps, width: width, roundOnce: true}
	c.steps = append(c.steps, f.runFull)
	return c.weigh(f, n, w, taps, 1)
}

// overTime works out the windows of a convolution on [1 time 1 channels].
func overTime(n node, w value) (*filter, error) {
	in, out, o := n.in[0].shape, n.out[0].shape, n.options
	if len(in) != 4 || len(out) != 4 || len(w.shape) != 4 || w.shape[2] != 1 {
		return nil, n.misfit()
	}
	length, depth := w.shape[1], w.shape[3]
	if o.stride < 1 || o.dilation != 1 || o.padded && length > 1 {
		return nil, errors.New("its stride, dilation or padding is not supported")
	}
	rows := (in[1]-length)/o.stride + 1
	if in[1] < length || !slices.Equal(in, []int{1, in[1], 1, depth}) || !slices.Equal(out, []int{1, rows, 1, out[3]}) {
		return nil, n.misfit()
	}
	return &filter{rows: rows, window: length * depth, hop: min(o.stride, in[1]) * depth, width: out[3]}, nil
}

// weigh gives f its weights, biases and scales. In the file, the weights of
// neighbouring channels and of neighbouring taps lie the given distances apart.
func (c *compiler) weigh(f *filter, n node, w value, perChannel, perTap int) error {
	in, out := n.in[0], n.out[0]
	scales := len(w.scales) / 4
	if in.kind != kindInt8 || out.kind != kindInt8 || w.zero != 0 || scales != 1 && scales != f.width {
		return n.misfit()
	}
	if err := c.spend(w.size, f.rows); err != nil {
		return err
	}
	f.in, f.out, f.zero, f.lo, f.hi = in.place, out.place, int32(out.zero), math.MinInt8, math.MaxInt8
	switch n.options.activation {
	case 0:
	case 1: // ReLU
		f.lo = f.zero
	default:
		return fmt.Errorf("activation %d is not supported", n.options.activation)
	}
	biases := make([]int, f.width)
	if len(n.inputs) > 2 && n.inputs[2] >= 0 {
		var err error
		if biases, err = c.list(n.inputs[2], f.width); err != nil {
			return err
		}
	}
	groups := (f.width + lanes - 1) / lanes
	f.weights, f.channels = make([][lanes]int8, groups*f.taps), make([]channel, groups*lanes)
	for i, bias := range biases {
		scale := in.scale * float64(floatAt(w.scales, i%scales)) / out.scale
		if !(scale >= 0 && scale < 1<<16) {
			return fmt.Errorf("channel %d has the scale %g", i, scale)
		}
		for tap := range f.taps {
			weight := int8(w.data[i*perChannel+tap*perTap])
			f.weights[i/lanes*f.taps+tap][i%lanes] = weight
			bias -= int(weight) * in.zero
		}
		f.channels[i] = newChannel(int32(bias), scale)
	}
	return nil
}

func newChannel(bias int32, scale float64) channel {
	fraction, exponent := math.Frexp(scale)
	multiplier := int64(math.Round(fraction * (1 << 31)))
	if multiplier == 1<<31 {
		multiplier, exponent = multiplier/2, exponent+1
	}
	if exponent < -31 {
		return channel{}
	}
	return channel{bias, int32(multiplier), uint8(max(exponent, 0)), uint8(max(-exponent, 0))}
}

// scale rounds as the reference does: once in a dense layer, but in a convolution
// first halves up and then halves away from zero.
func (c channel) scale(sum int32, once bool) int32 {
	x, right := int64((sum+c.bias)<<(c.left&31))*int64(c.multiplier), c.right&31
	if once || right == 0 {
		return int32((x + 1<<30<<right) >> 31 >> right)
	}
	x = (x + 1<<30) >> 31
	return int32((x + 1<<right>>1 + x>>63) >> right)
}

// runFull gives every output channel the whole window.
func (f *filter) runFull(memory []byte) {
	var sums [lanes]int32
	for row := range f.rows {
		window, out := f.slide(memory, row)
		for i := 0; i < f.width; i += lanes {
			simd.Broadcast(&sums, f.width-i, window, f.weights[i/lanes*f.taps:])
			f.store(out, i, &sums)
		}
	}
}

// runDepthwise gives each output channel one column of the window. It may read
// past the window, with weights of zero. Those bytes are there: depthwise reserves them.
func (f *filter) runDepthwise(memory []byte) {
	var sums [lanes]int32
	for row := range f.rows {
		window, out := f.slide(memory, row)
		for i := 0; i < f.width; i += lanes {
			simd.Columns(&sums, f.width-i, window[i:], f.width, f.weights[i/lanes*f.taps:][:f.taps])
			f.store(out, i, &sums)
		}
	}
}

func (f *filter) slide(memory []byte, row int) (window, out []byte) {
	return f.in.of(memory)[row*f.hop:][:f.window], f.out.of(memory)[row*f.width:][:f.width]
}

func (f *filter) store(out []byte, first int, sums *[lanes]int32) {
	out = out[first:min(first+lanes, len(out))]
	for lane, c := range f.channels[first:][:len(out)] {
		out[lane] = byte(min(max(c.scale(sums[lane], f.roundOnce)+f.zero, f.lo), f.hi))
	}
}
