// Package display says what peep draws on. A [Panel] may also describe its
// [Glass], and may be a [Dimmer].
//
// A frame belongs to the caller, who may draw in it again once Draw returns.
package display

import (
	"errors"
	"image"
)

// Panel shows frames. It is used by one goroutine.
type Panel interface {
	// Bounds is the same for the panel's whole life, and starts at 0,0.
	Bounds() image.Rectangle
	// Draw shows an opaque frame of those bounds until the next one. On a slow
	// bus it takes as long as the changed pixels do.
	Draw(*image.RGBA) error
	Close() error
}

// ErrNoRoom is wrapped by the error of a panel that is sound but has nowhere to
// put a frame. A later Draw may succeed.
var ErrNoRoom = errors.New("no room to draw")

// Glass is what a picture has to suit. It is the same for a panel's whole life.
// The zero value is one rectangle in full colour.
type Glass struct {
	OneBit bool // an OLED, which burns in: a pixel is lit if its red, green or blue is 128 or more
	Pair   bool // the left and right halves of the bounds are two panels, for an eye each
	Round  bool // only the circle that fits in the panel, or in each half of a pair, is seen
}

// GlassOf asks a panel that has the method Glass() Glass.
func GlassOf(p Panel) Glass {
	if p, ok := p.(interface{ Glass() Glass }); ok {
		return p.Glass()
	}
	return Glass{}
}

// Dimmer is a panel whose brightness can be set. It starts at 1.
type Dimmer interface {
	// Dim sets the brightness, up to 1, as nearly as the panel can. At 0 it is
	// dark and asleep, and keeps what is drawn for when it wakes.
	Dim(level float64) error
}
