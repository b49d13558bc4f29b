package face

import (
	"image"
	"math"

	"example.com/peep/internal/display"
	"example.com/peep/internal/face/shape"
)

// Screen fits pictures to one panel. It allocates only for its first frame.
type Screen struct {
	// Shift moves everything by some pixels, against burn-in.
	Shift image.Point

	glass   display.Glass
	painter shape.Painter
}

// NewScreen makes a screen for such glass.
func NewScreen(glass display.Glass) *Screen {
	return &Screen{glass: glass, painter: shape.Painter{Crisp: glass.OneBit}}
}

// View is what pictures have to suit, for frames of those bounds.
func (s *Screen) View(bounds image.Rectangle) View {
	view := View{oneBit: s.glass.OneBit}
	if s.glass.Pair {
		view.pair = float64(bounds.Dx()) / 4 / scale(bounds)
	}
	return view
}

// scale is how many pixels high the face is.
func scale(bounds image.Rectangle) float64 { return min(float64(bounds.Dx())/2, float64(bounds.Dy())) }

// Draw fills dst with a picture.
func (s *Screen) Draw(dst *image.RGBA, p shape.Picture) {
	shape.Fill(dst, dst.Rect, shape.Colour{})
	s.painter.Paint(dst, p, centre(dst.Rect).Add(s.Shift), scale(dst.Rect))
}

// DrawCode fills dst with a QR code, whose dark modules are true, as large as
// whole pixels allow. It reports whether there is room for it.
func (s *Screen) DrawCode(dst *image.RGBA, modules [][]bool) bool {
	panel := dst.Rect
	if s.glass.Pair {
		panel.Max.X = centre(panel).X
	}
	dark := darkPart(modules)
	room := min(panel.Dx(), panel.Dy())
	if s.glass.Round {
		room = int(float64(room) / math.Sqrt2)
	}
	size := room / (dark.Dx() + 2) // a scanner needs a light margin
	if size == 0 || dark.Empty() {
		return false
	}
	code := image.Rectangle{Max: dark.Size().Mul(size)}
	code = code.Add(centre(panel).Sub(centre(code)))
	shape.Fill(dst, dst.Rect, shape.Colour{})
	shape.Fill(dst, code.Inset(-4*size).Intersect(panel), shape.Colour{255, 255, 255})
	for y, row := range modules {
		for x, isDark := range row {
			if at := image.Pt(x, y).Sub(dark.Min).Mul(size).Add(code.Min); isDark {
				shape.Fill(dst, image.Rect(0, 0, size, size).Add(at), shape.Colour{})
			}
		}
	}
	return true
}

// darkPart is a code without any margin that it came with.
func darkPart(modules [][]bool) (dark image.Rectangle) {
	for y, row := range modules {
		for x, isDark := range row {
			if isDark {
				dark = dark.Union(image.Rect(x, y, x+1, y+1))
			}
		}
	}
	return dark
}

func centre(r image.Rectangle) image.Point { return r.Min.Add(r.Size().Div(2)) }
