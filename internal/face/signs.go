package face

import (
	"math"
	"strconv"
	"time"

	"example.com/peep/internal/face/shape"
)

// Signs is what a face shows besides its mood.
type Signs struct {
	// A card takes the place of the eyes.
	Card  Card
	Value int // for Clock, hours times 60 plus minutes; for Volume, 0 to 100

	// The rest go in a footer.
	Muted, Fault bool
	Timer        time.Duration // what is left of one, if one runs
}

// Card is a kind of sign that fills the face.
type Card int

// The cards.
const (
	NoCard Card = iota
	Clock
	Volume
)

func (s Signs) footer() bool { return s.Muted || s.Fault || s.Timer > 0 }

func (f *Face) card(p shape.Picture, view View, size float64) shape.Picture {
	c, n := f.colour(&eye{}, 0, view), f.signs.Value
	var room [8]byte
	// A card has two halves, so that a pair of panels can take one each.
	half := func(start int, x float64) {
		if view.pair > 0 {
			x = math.Copysign(view.pair, x)
		}
		p[start:].Place(x, 0, size, 0)
	}
	start := len(p)
	if f.signs.Card == Clock {
		p = p.Write(twoDigits(room[:0], n/60), c, 0, 0, .54)
		half(start, -.46)
		start = len(p)
		p = p.Write(twoDigits(room[:0], n%60), c, 0, 0, .54)
		half(start, .46)
		if view.pair == 0 {
			p = p.Write([]byte(":"), c, 0, 0, .54*size)
		}
		return p
	}
	p = speaker(p, c, (n+33)/34)
	half(start, -.48)
	start = len(p)
	p = p.Write(strconv.AppendInt(room[:0], int64(n), 10), c, 0, 0, .42)
	half(start, .44)
	return p
}

// footer adds a row of small signs, which grows with the room that the eyes leave.
func (f *Face) footer(p shape.Picture, view View, size float64) shape.Picture {
	s, start, x := f.signs, len(p), 0.0
	red, amber := shape.Colour{255, 64, 51}, shape.Colour{255, 184, 26}
	if view.oneBit {
		red, amber = view.plain, view.plain
	}
	y, gap := .35, .1
	if view.pair > 0 {
		y, size, gap = .3, size*.8, .04 // round glass is narrow down there
	}
	next := func(from int, width float64) {
		p[from:].Place(x+width/2, 0, 1, 0)
		x += width + gap
	}
	if from := len(p); s.Muted {
		p = microphone(p, red, view.ground)
		next(from, .24)
	}
	if from := len(p); s.Fault {
		p = warning(p, amber, view.ground)
		next(from, .28)
	}
	if view.pair > 0 { // those under the left eye, and the timer under the right
		p[start:].Place(-view.pair-(x-gap)/2*size, y, size, 0)
		start, x = len(p), 0
	}
	if from := len(p); s.Timer > 0 {
		var room [12]byte
		text := countdown(room[:0], s.Timer)
		p = p.Write(text, view.plain, 0, 0, .22)
		next(from, .14*float64(len(text)))
	}
	p[start:].Place(view.pair-(x-gap)/2*size, y, size, 0)
	return p
}

// countdown writes 4:05, or from an hour up 1H30.
func countdown(text []byte, left time.Duration) []byte {
	n, mark := int((left+time.Second-1)/time.Second), byte(':')
	if n >= 3600 {
		n, mark = n/60, 'H'
	}
	return twoDigits(append(strconv.AppendInt(text, int64(n/60), 10), mark), n%60)
}

func twoDigits(text []byte, n int) []byte { return append(text, byte('0'+n/10), byte('0'+n%10)) }

// speaker adds a loudspeaker, with up to three waves.
func speaker(p shape.Picture, c shape.Colour, waves int) shape.Picture {
	cone := shape.Box(c, -.08, 0, .46, .06, .025)
	cone.Turn, cone.Bottom = math.Pi/2, .18
	p = append(p, shape.Box(c, -.26, 0, .2, .2, .04), cone)
	for i := range waves {
		size := 1 + .7*float64(i)
		wave := shape.Box(c, -.03+.08*size+.04*float64(i), 0, .2*size, .06, .03)
		wave.Turn, wave.Top, wave.Bottom = math.Pi/2, -.035*size, -.035*size
		p = append(p, wave)
	}
	return p
}

// microphone adds one that is struck through.
func microphone(p shape.Picture, c, ground shape.Colour) shape.Picture {
	cup, inside := shape.Box(c, 0, .03, .2, .12, .1), shape.Box(ground, 0, .005, .14, .11, .07)
	cup.Corners[0], cup.Corners[1], inside.Corners[0], inside.Corners[1] = 0, 0, 0, 0
	return append(p, cup, inside, shape.Box(c, 0, -.045, .085, .16, .05), shape.Line(c, 0, .09, 0, .12, .03),
		shape.Line(ground, -.09, -.125, .13, .095, .04), shape.Line(c, -.11, -.105, .11, .115, .03))
}

// warning adds a triangle with an exclamation mark.
func warning(p shape.Picture, c, ground shape.Colour) shape.Picture {
	return append(p,
		shape.Line(c, 0, -.1, -.115, .1, .05), shape.Line(c, 0, -.1, .115, .1, .05), shape.Line(c, -.115, .1, .115, .1, .05),
		shape.Oval(c, 0, .035, .16, .16), shape.Line(ground, 0, -.04, 0, .025, .036), shape.Oval(ground, 0, .082, .04, .04))
}
