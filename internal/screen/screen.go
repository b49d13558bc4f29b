// Package screen drives panels that are hardware: OLEDs and LCDs on I2C and SPI
// ([Open]), and Linux framebuffers ([OpenFramebuffer]).
//
// A [Screen] keeps a copy of the last frame and sends only the windows that have
// changed. Pictures are turned here and not by the controller, so a panel has one
// offset for every rotation, and is always written in the order that it scans.
package screen

import (
	"cmp"
	"errors"
	"fmt"
	"image"
	"math"
	"slices"
	"sync"
	"time"

	"example.com/peep/internal/display"
)

// brightest is the number of steps of brightness. They are few, since each
// repaints an LCD.
const brightest = 32

// controller is the chip behind one piece of glass.
type controller interface {
	// setUp sets every register, and does not disturb a panel that is lit.
	setUp() error
	paint(from *picture, window image.Rectangle, level int) error
	// light shows what has been painted.
	light(level int) error
	sleep() error
}

// eye is one panel of a screen.
type eye struct {
	controller
	*picture
	lost error // why it did not take what it was last sent
}

// ErrOneEye is wrapped by the error of a pair of which one panel still works.
// The other is tried again with each frame that has changed.
var ErrOneEye = errors.New("one eye is out")

// Screen is a panel, or a pair side by side. It is a [display.Panel] and a
// [display.Dimmer], and safe for concurrent use. After an error, the next Draw
// starts anew each panel that failed.
type Screen struct {
	eyes      []*eye
	glass     display.Glass
	refresh   time.Duration
	reset     func() error
	backlight func(on bool) error
	closers   []func() error

	mu     sync.Mutex
	level  int
	lit    int       // the level that the panels show; 0 if asleep or in doubt
	setUp  time.Time // when they last were
	closed bool
}

func newScreen(glass display.Glass, view View) *Screen {
	return &Screen{
		glass: glass, refresh: view.Refresh, level: brightest,
		reset: func() error { return nil }, backlight: func(bool) error { return nil },
	}
}

func (s *Screen) Glass() display.Glass { return s.glass }

func (s *Screen) Bounds() image.Rectangle {
	return image.Rectangle{Max: s.eyes[len(s.eyes)-1].shown.Rect.Max}
}

func (s *Screen) Draw(frame *image.RGBA) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.show(frame, s.level)
}

// Dim sets an OLED's contrast. The others have their colours scaled, since a
// GPIO can only switch a backlight.
func (s *Screen) Dim(level float64) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	was := s.level
	s.level = 0
	if level > 0 {
		s.level = int(math.Ceil(min(level, 1) * brightest))
	}
	if s.level == was {
		return s.fault()
	}
	return s.show(nil, s.level)
}

// Close leaves the panels dark.
func (s *Screen) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		return nil
	}
	s.closed = true
	err := s.sleep()
	for _, release := range slices.Backward(s.closers) {
		err = errors.Join(err, release())
	}
	return err
}

// show brings the glass to a level and, unless it is nil, a frame.
func (s *Screen) show(frame *image.RGBA, level int) error {
	if s.closed {
		return errors.New("the panel is closed")
	}
	var changed bool
	for _, e := range s.eyes {
		changed = frame != nil && e.take(frame) || changed
	}
	was := s.lit
	if level == was && !changed || level == 0 && was == 0 {
		return s.fault()
	}
	s.lit = 0
	if level == 0 {
		return s.sleep()
	}
	err := s.send(was, level)
	if err == nil || errors.Is(err, ErrOneEye) {
		s.lit = level
	}
	return err
}

func (s *Screen) send(was, level int) error {
	if was == 0 {
		if err := s.reset(); err != nil {
			return err
		}
	}
	// Nothing tells of an SPI panel that lost its power, nor of an I2C panel that
	// lost it between two frames. So now and then a frame takes nothing for granted.
	anew := was == 0 || s.refresh > 0 && time.Since(s.setUp) >= s.refresh
	for _, e := range s.eyes {
		if level != was && !anew && !s.glass.OneBit {
			e.spoilLit()
		}
		e.lost = e.update(level, anew || e.lost != nil, level != was)
	}
	if anew {
		s.setUp = time.Now()
	}
	if anew || level != was {
		return cmp.Or(s.backlight(true), s.fault())
	}
	return s.fault()
}

func (e *eye) update(level int, anew, relight bool) error {
	if anew {
		if err := e.setUp(); err != nil {
			return err
		}
		e.spoilAll()
	}
	for _, window := range e.windows() {
		if err := e.paint(e.picture, window, level); err != nil {
			return err
		}
	}
	if anew || relight {
		return e.light(level)
	}
	return nil
}

// sleep darkens all that it can.
func (s *Screen) sleep() error {
	err := s.backlight(false)
	for _, e := range s.eyes {
		e.lost = e.sleep()
	}
	return cmp.Or(err, s.fault())
}

// fault is the error of the first panel that is lost, if any is.
func (s *Screen) fault() (first error) {
	var working bool
	for _, e := range s.eyes {
		first, working = cmp.Or(first, e.lost), working || e.lost == nil
	}
	if first != nil && working {
		return fmt.Errorf("%w: %w", ErrOneEye, first)
	}
	return first
}
