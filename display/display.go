// Package display says what peep draws on. Package eyes makes the frames, and
// package panel has the kinds of [Panel].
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
	// Draw shows an opaque frame of those bounds until the next one.
	Draw(*image.RGBA) error
	Close() error
}

// ErrNoRoom is wrapped by the error of a panel that is sound but has nowhere to
// put a frame. A later Draw may succeed.
var ErrNoRoom = errors.New("no room to draw")
