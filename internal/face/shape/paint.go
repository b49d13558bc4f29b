package shape

import (
	"image"
	"math"
)

const (
	samples = 4   // scan lines in a row of smooth pixels
	fine    = 256 // steps across a pixel
	shades  = 16  // of an edge; few keep a GIF small
)

// Painter fills shapes a run of pixels at a time, so that only their edges cost
// any arithmetic. It allocates only for a frame that is the tallest yet.
type Painter struct {
	Crisp bool // no pixel is partly covered

	points       []point
	outer, inner []scan // of the last shape that was not Inside, and of one that is
}

// A scan is where a line across the frame meets a shape's edge, from the left:
// in, out, in, out.
type scan struct {
	n  int32
	at [7]int32
}

// A step is a place in a row of pixels where one of its scans goes in or out.
type step struct{ at, by int32 }

// Paint adds a picture to dst, with 0,0 at origin and scale pixels to a face's height.
func (p *Painter) Paint(dst *image.RGBA, picture Picture, origin image.Point, scale float64) {
	per := samples
	if p.Crisp {
		per = 1
	}
	lines := dst.Rect.Dy() * per
	if len(p.outer) < lines {
		p.outer, p.inner, p.points = make([]scan, lines), make([]scan, lines), make([]point, 0, 8*steps)
	}
	origin = origin.Sub(dst.Rect.Min)
	for i := range picture {
		s, scans := &picture[i], p.outer[:lines]
		if s.Inside {
			scans = p.inner[:lines]
		}
		clear(scans)
		if s.W <= 0 || s.H <= 0 {
			continue
		}
		p.points = s.outline(p.points[:0])
		for i, at := range p.points {
			p.points[i] = point{(at.x*scale + float64(origin.X)) * fine, (at.y*scale + float64(origin.Y)) * float64(per)}
		}
		first, end := p.trace(scans, int32(dst.Rect.Dx()*fine))
		var room [samples * 14]step
		for y := first / per; y*per < end; y++ {
			row := room[:0]
			for line := y * per; line < (y+1)*per; line++ {
				row = overlap(row, &scans[line], &p.outer[line], int32(samples/per))
			}
			fill(dst.Pix[y*dst.Stride:][:4*dst.Rect.Dx()], row, s.Colour)
		}
	}
}

// trace notes where the outline crosses each scan, and gives the range of those.
func (p *Painter) trace(scans []scan, width int32) (first, end int) {
	first = len(scans)
	last := p.points[len(p.points)-1]
	for _, next := range p.points {
		a, b := last, next
		last = next
		if a.y > b.y {
			a, b = b, a
		}
		from, to := max(int(math.Ceil(a.y-.5)), 0), min(int(math.Ceil(b.y-.5)), len(scans))
		slope := (b.x - a.x) / (b.y - a.y)
		for line := from; line < to; line++ {
			x := min(max(int32(a.x+slope*(float64(line)+.5-a.y)+.5), 0), width)
			if p.Crisp {
				x = (x + fine/2) / fine * fine
			}
			scans[line].add(x)
			first, end = min(first, line), max(end, line+1)
		}
	}
	return first, end
}

func (s *scan) add(x int32) {
	i := s.n
	if int(i) == len(s.at) {
		return
	}
	for ; i > 0 && s.at[i-1] > x; i-- {
		s.at[i] = s.at[i-1]
	}
	s.at[i] = x
	s.n++
}

// overlap adds to a row, in order, the stretches that are within both scans.
func overlap(row []step, a, b *scan, weight int32) []step {
	for i := int32(1); i < a.n; i += 2 {
		for j := int32(1); j < b.n; j += 2 {
			if in, out := max(a.at[i-1], b.at[j-1]), min(a.at[i], b.at[j]); in < out {
				row = insert(insert(row, step{in, weight}), step{out, -weight})
			}
		}
	}
	return row
}

func insert(row []step, s step) []step {
	i := len(row)
	for row = append(row, s); i > 0 && row[i-1].at > s.at; i-- {
		row[i] = row[i-1]
	}
	row[i] = s
	return row
}

// fill paints a row of pixels: one by one where it has steps, and in runs between.
func fill(pix []byte, row []step, c Colour) {
	var level int32
	for len(row) > 0 {
		x, cover := row[0].at/fine, level*fine
		for ; len(row) > 0 && row[0].at/fine == x; row = row[1:] {
			cover += row[0].by * (fine - row[0].at%fine)
			level += row[0].by
		}
		if cover > 0 {
			blend(pix[4*x:][:4], c, cover)
		}
		if level > 0 {
			blend(pix[4*x+4:4*(row[0].at/fine)], c, level*fine)
		}
	}
}

func blend(run []byte, c Colour, cover int32) {
	k := (cover*shades + samples*fine/2) / (samples * fine)
	if k == shades {
		flood(run, c)
		return
	}
	for ; len(run) >= 4; run = run[4:] {
		for i, v := range c {
			run[i] = uint8((int32(run[i])*(shades-k) + int32(v)*k) / shades)
		}
	}
}

func flood(run []byte, c Colour) {
	for n := copy(run, []byte{c[0], c[1], c[2], 255}); n < len(run); n *= 2 {
		copy(run[n:], run[:n])
	}
}

// Fill gives a part of dst one colour.
func Fill(dst *image.RGBA, r image.Rectangle, c Colour) {
	if r = r.Intersect(dst.Rect); r.Empty() {
		return
	}
	top := dst.Pix[dst.PixOffset(r.Min.X, r.Min.Y):][:4*r.Dx()]
	flood(top, c)
	for y := r.Min.Y + 1; y < r.Max.Y; y++ {
		copy(dst.Pix[dst.PixOffset(r.Min.X, y):], top)
	}
}

// Copy gives a part of dst the pixels of src that start at from. With [Fill] it
// stands in for image/draw, which would bring every kind of image into the binary.
func Copy(dst *image.RGBA, r image.Rectangle, src *image.RGBA, from image.Point) {
	for y := range r.Dy() {
		copy(dst.Pix[dst.PixOffset(r.Min.X, r.Min.Y+y):][:4*r.Dx()], src.Pix[src.PixOffset(from.X, from.Y+y):])
	}
}
