package eyes

import (
	"image"
	"image/draw"
	"math"
)

// A pose is the face at one moment. The face is 2 wide and 1 high, with 0,0 in
// the middle and y downward.
type pose struct {
	eyes [2]eye // the viewer's left and right
	tint tint
}

// tint is red, green and blue, each 0 to 1.
type tint [3]float64

// An eye is a rounded box, less what its lid, cheek and pupil cover.
type eye struct {
	x, y, w, h float64
	corner     float64 // radius
	lid        float64 // the share of the height covered from above
	slant      float64 // the slope of the lid
	cheek      float64 // the share covered from below, by an arc
	pupil      float64 // radius
}

// pair makes a face from its right eye.
func pair(right eye, t tint) pose {
	left := right
	left.x, left.slant = -right.x, -right.slant
	return pose{[2]eye{left, right}, t}
}

// gaze moves both eyes. The one on the side that they turn to grows a little.
func (p *pose) gaze(x, y float64) {
	for i := range p.eyes {
		e := &p.eyes[i]
		e.h *= 1 + x*e.x*1.2
		e.x += x
		e.y += y
	}
}

// close squashes an eye into a line as k goes from 0 to 1.
func (e *eye) close(k float64) {
	*e = e.toward(eye{x: e.x, y: e.y + e.h*.1, w: e.w * 1.08, h: .06, corner: e.corner}, k)
}

func (p pose) toward(q pose, k float64) pose {
	for i, e := range p.eyes {
		p.eyes[i] = e.toward(q.eyes[i], k)
	}
	for i, c := range p.tint {
		p.tint[i] = mix(c, q.tint[i], k)
	}
	return p
}

func (e eye) toward(to eye, k float64) eye {
	return eye{
		mix(e.x, to.x, k), mix(e.y, to.y, k), mix(e.w, to.w, k), mix(e.h, to.h, k), mix(e.corner, to.corner, k),
		mix(e.lid, to.lid, k), mix(e.slant, to.slant, k), mix(e.cheek, to.cheek, k), mix(e.pupil, to.pupil, k),
	}
}

// shades is how many levels above black an edge has. Few keep a GIF small.
const shades = 15

// draw fits the face in the middle of dst, on black.
func (p *pose) draw(dst *image.RGBA) {
	b := dst.Bounds()
	draw.Draw(dst, b, image.Black, image.Point{}, draw.Src)
	var ramp [shades + 1][3]uint8
	for shade := range ramp {
		for i, c := range p.tint {
			ramp[shade][i] = uint8(c*255*float64(shade)/shades + .5)
		}
	}
	scale := min(float64(b.Dx())/2, float64(b.Dy()))
	for i := range p.eyes {
		e := &p.eyes[i]
		cx, cy := float64(b.Min.X+b.Max.X)/2+e.x*scale, float64(b.Min.Y+b.Max.Y)/2+e.y*scale
		rx, ry, pixel := e.w/2*scale+1, e.h/2*scale+1, 1/scale
		box := image.Rect(int(cx-rx), int(cy-ry), int(cx+rx)+1, int(cy+ry)+1).Intersect(b)
		for y := box.Min.Y; y < box.Max.Y; y++ {
			for x := box.Min.X; x < box.Max.X; x++ {
				// A pixel whose centre is on the edge is half covered.
				cover := .5 - e.distance((float64(x)+.5-cx)*pixel, (float64(y)+.5-cy)*pixel)*scale
				if cover > 0 {
					*(*[3]uint8)(dst.Pix[dst.PixOffset(x, y):]) = ramp[int(min(cover, 1)*shades+.5)]
				}
			}
		}
	}
}

// distance is how far outside the eye a point is, given from the eye's centre.
// Inside it is negative.
func (e *eye) distance(x, y float64) float64 {
	r := min(e.corner, e.w/2, e.h/2)
	dx, dy := math.Abs(x)-e.w/2+r, math.Abs(y)-e.h/2+r
	d := max(dx, dy) - r
	if dx > 0 && dy > 0 {
		d = length(dx, dy) - r
	}
	if e.lid > 0 {
		d = cut(d, e.h*(e.lid-.5)+e.slant*x-y, e.lid*.15)
	}
	if e.cheek > 0 {
		arc := e.w * .6
		d = cut(d, arc-length(x, y-e.h*(.5-e.cheek)-arc), e.cheek*.15)
	}
	if r := e.pupil; r > 0 {
		x += e.x * .06 // toward the nose, as when looking at someone near
		glint := length(x-r*.36, y+r*.38) - r*.3
		d = max(d, min(r-length(x, y*.86), glint))
	}
	return d
}

// cut keeps what is inside both of two shapes, rounding the tips where their edges cross.
func cut(a, b, round float64) float64 {
	if near := round - math.Abs(a-b); near > 0 {
		return max(a, b) + near*near/(4*round)
	}
	return max(a, b)
}

func length(x, y float64) float64 { return math.Sqrt(x*x + y*y) }
