package face

import "example.com/peep/internal/face/shape"

// View is what a picture has to suit. The zero value is one screen in colour.
type View struct {
	oneBit bool
	pair   float64 // with a panel for each eye, how far their centres are from 0

	ground, plain shape.Colour // the style's, which Picture fills in
}

// The neutral eye.
const (
	eyeX, eyeW, eyeH = .37, .56, .54
	eyeCorner        = .16
	lineH            = .06 // of one that is shut
)

// figure adds the shapes of a pose, s seconds into the face's life.
func (f *Face) figure(p shape.Picture, at *pose, view View, s float64) shape.Picture {
	h := &at.head
	one := clamp(h[merged])
	if f.style.Cyclops {
		one = 1
	}
	if view.pair > 0 {
		one = 0
	}
	follow, alone := 1.0, 1.2 // how far the whole eye goes with the gaze; its size on a panel of its own
	if f.style.Name == "round" {
		follow, alone = .4, 1.1
	}
	shrink := 1 - .28*h[raised]
	x, y := h[shiftX]+.2*follow*h[lookX], h[shiftY]+.11*follow*h[lookY]
	for i, side := range [...]float64{-1, 1} {
		if i == 0 && one == 1 {
			continue
		}
		e, start := at.eyes[i], len(p)
		e[tall] += .13 * follow * side * h[lookX] * (1 + e[tall]) * (1 - one) // the eye on the side that they turn to grows
		e[sag], e[frown] = e[sag]+e[frown]*one, e[frown]*(1-one)
		p = f.eye(p, &e, h, i, view)
		p = props(p, h, side, f.colour(&e, i, view), view, s)
		if view.pair > 0 {
			aside := clamp(max(h[sweat], h[query], h[snore], h[fume], h[dots], h[blush], h[sparkle], h[tear])) // those need room on the glass
			p[start:].Place(side*view.pair+.4*x, (.6*y+side*.3*h[roll])*shrink-.13*h[raised], mix(alone, .84, aside)*shrink, h[roll])
			continue
		}
		out := eyeW/2*ofEye(f.style.Width, i, 1) + (eyeX-eyeW/2)*f.style.Gap
		p[start:].Place(side*out*(1-one), 0, 1+.2*one, 0)
		p[start:].Place(x*shrink, y*shrink-.14*h[raised], shrink, h[roll])
	}
	return p
}

// eye adds one eye, about the place where it rests.
func (f *Face) eye(p shape.Picture, e *eye, h *head, i int, view View) shape.Picture {
	side, colour := float64(2*i-1), f.colour(e, i, view)
	w, tallness := eyeW*ofEye(f.style.Width, i, 1)*(1+e[wide]), eyeH*ofEye(f.style.Height, i, 1)*(1+e[tall])
	corner, ball := eyeCorner*ofEye(f.style.Corner, i, 1), 0.0
	if f.style.Name == "round" {
		ball = clamp(1 - e[solid])
		w, tallness, corner = w*(1+.04*ball), tallness*(1+.14*ball), mix(eyeCorner, corner*2.1, ball)
	}
	white, black := shape.Colour{255, 255, 255}, shape.Colour{}
	if view.oneBit {
		white, black = view.plain, view.ground
	}
	open := 1 - e[closed]
	height := max(mix(lineH, tallness*(1-e[lid]-e[squint]), open), lineH)
	top := mix(max(corner+e[upper], 0), .05, clamp(e[lid]*3.5)) // a lid has an edge
	bottom := max(corner+e[lower], 0)
	if f.style.Name == "round" {
		bottom = mix(bottom, .06, ball*clamp(e[squint]*3))
	}
	if k := 1 - 2*clamp(e[hollow]); k < 1 {
		top, bottom = top*k, bottom*k
	}
	top, bottom = mix(lineH/2, top, open), mix(lineH/2, bottom, open)
	x, y := side*e[apart], e[down]
	body := shape.Shape{
		Colour: blend(colour, white, ball),
		X:      x, Y: y + mix(tallness*.1-e[heart]/2, tallness*(e[lid]-e[squint])/2, open), W: w * (1 + .06*e[closed]), H: height,
		Corners: [4]float64{top, top, bottom, bottom}, Turn: side * e[tilt],
		Slant: -side * e[frown] * open, Top: e[sag] * open, Bottom: -e[cheek] * open, Fold: e[heart] * open,
	}
	p = append(p, body)
	if e[cross] > 0 {
		body.Turn *= 1 - 2*e[cross]
		p = append(p, body)
	}

	size := min(w, tallness) * clamp((height-lineH)/.08) // a shut eye is an unbroken line
	x, y = x-side*.015+h[lookX]*w*.2, y+tallness*(.17*h[lookY]+.25*(e[lid]-e[squint]))
	hole := size * e[pupil]
	if f.style.Name == "round" {
		iris := size * .66 * f.style.Iris * ball * (1 + .3*e[dilate])
		hole = iris * (.56 + .2*e[dilate])
		if view.oneBit {
			iris = min(iris, height*.85) // or the lids would cut the white in two
			hole = iris * .9
		} else {
			p = spot(p, blend(colour, black, .55), x, y, iris, 1)
			p = spot(p, blend(colour, black, .12), x, y+iris*.02, iris*.84, 1)
		}
		p = spot(p, black, x, y, hole, 1)
		return glints(p, white, x, y, iris*.85)
	}
	p = spot(p, view.ground, x, y, hole, 1.1)
	return glints(p, blend(colour, view.plain, .8), x, y, min(hole, 4*(hole-.19))) // a small pupil has none
}

func glints(p shape.Picture, c shape.Colour, x, y, size float64) shape.Picture {
	p = spot(p, c, x+size*.19, y-size*.2, size*.32, 1)
	if size > .36 {
		p = spot(p, c, x-size*.17, y+size*.2, size*.15, 1)
	}
	return p
}

// spot adds an oval within the eye, unless it is too small to see.
func spot(p shape.Picture, c shape.Colour, x, y, w, stretch float64) shape.Picture {
	if w < .02 {
		return p
	}
	s := shape.Oval(c, x, y, w, w*stretch)
	s.Inside = true
	return append(p, s)
}

func (f *Face) colour(e *eye, i int, view View) shape.Colour {
	c := f.style.colour(i)
	if view.oneBit {
		return view.plain
	} else if f.style.Tint {
		for n, own := range c {
			c[n] = uint8(min(max(float64(own)*(1-e[tinted])+e[red+n], 0), 255) + .5)
		}
	}
	return c
}

func blend(a, b shape.Colour, k float64) shape.Colour {
	for i := range a {
		a[i] = uint8(mix(float64(a[i]), float64(b[i]), k) + .5)
	}
	return a
}
