package tflite

import (
	"cmp"
	"errors"
	"slices"
)

// part is some of a tensor's bytes: count pieces, each pitch after the last.
type part struct {
	place        // of the first piece
	count, pitch int
}

func (v value) whole() part { return part{v.place, 1, v.size} }

// along is the part of v from one index up to another on an axis.
func (v value) along(axis, from, to int) part {
	count := product(v.shape[:axis])
	pitch := v.size / count
	unit := pitch / v.shape[axis]
	return part{place{v.at + from*unit, (to - from) * unit}, count, pitch}
}

// move adds a step that copies between two parts of the same form.
func (c *compiler) move(to, from part) error {
	c.steps = append(c.steps, func(memory []byte) {
		for i := range to.count {
			copy(to.of(memory[i*to.pitch:]), from.of(memory[i*from.pitch:]))
		}
	})
	return c.spend(to.size, to.count)
}

func (c *compiler) reshape(n node) error {
	in, out := n.in[0], n.out[0]
	if !in.like(out) || in.size != out.size {
		return n.misfit()
	}
	return c.move(out.whole(), in.whole())
}

func (c *compiler) concatenate(n node) error {
	parts, ok := tile(n.out[0], n.in, n.options.axis)
	if !ok {
		return n.misfit()
	}
	for _, p := range parts {
		if err := c.move(p.ofWhole, p.piece); err != nil {
			return err
		}
	}
	return nil
}

// split takes the sizes from the shapes of its outputs.
func (c *compiler) split(n node) error {
	axis, err := c.list(n.inputs[2], 1)
	if err != nil {
		return err
	}
	parts, ok := tile(n.in[0], n.out, axis[0])
	if !ok {
		return n.misfit()
	}
	for _, p := range parts {
		if err := c.move(p.piece, p.ofWhole); err != nil {
			return err
		}
	}
	return nil
}

type match struct{ ofWhole, piece part }

// tile lays pieces end to end on an axis, and reports whether they make up whole.
func tile(whole value, pieces []value, axis int) (matches []match, ok bool) {
	if axis < 0 {
		axis += len(whole.shape)
	}
	if axis < 0 || axis >= len(whole.shape) {
		return nil, false
	}
	end := 0
	for _, piece := range pieces {
		if !fits(piece, whole, axis) {
			return nil, false
		}
		length := piece.shape[axis]
		matches = append(matches, match{whole.along(axis, end, end+length), piece.along(axis, 0, length)})
		end += length
	}
	return matches, end == whole.shape[axis]
}

// fits reports whether piece and whole differ only in their length on an axis.
func fits(piece, whole value, axis int) bool {
	return piece.like(whole) && len(piece.shape) == len(whole.shape) &&
		slices.Equal(piece.shape[:axis], whole.shape[:axis]) && slices.Equal(piece.shape[axis+1:], whole.shape[axis+1:])
}

// slice cuts on one axis, which is how a model keeps the last rows of its history.
func (c *compiler) slice(n node) error {
	in, out := n.in[0], n.out[0]
	begin, err1 := c.list(n.inputs[1], len(in.shape))
	end, err2 := c.list(n.inputs[2], len(in.shape))
	strides, err3 := c.list(n.inputs[3], len(in.shape))
	if err := cmp.Or(err1, err2, err3); err != nil {
		return err
	}
	if !in.like(out) || len(in.shape) != len(out.shape) {
		return n.misfit()
	}
	source, target, cuts := in.whole(), out.whole(), 0
	for axis, length := range in.shape {
		from, to := 0, length
		if n.options.beginMask>>axis&1 == 0 {
			from = bound(begin[axis], length)
		}
		if n.options.endMask>>axis&1 == 0 {
			to = bound(end[axis], length)
		}
		if strides[axis] != 1 || to-from != out.shape[axis] {
			return n.misfit()
		}
		if to-from < length {
			source, target, cuts = in.along(axis, from, to), out.along(axis, 0, to-from), cuts+1
		}
	}
	if cuts > 1 {
		return errors.New("it cuts on more than one axis")
	}
	return c.move(target, source)
}

// bound reads an index as Python does.
func bound(index, length int) int {
	if index < 0 {
		index += length
	}
	return min(max(index, 0), length)
}
