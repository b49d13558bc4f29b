package eyes

import (
	"cmp"
	"image"
	"time"

	"example.com/peep/internal/display"
	"example.com/peep/internal/face"
)

// easel puts scenes on one panel, and allocates only for the first.
type easel struct {
	panel  display.Panel
	burns  bool
	screen *face.Screen
	frame  *image.RGBA
	scene  scene
	light  float64
}

func newEasel(panel display.Panel) *easel {
	glass := display.GlassOf(panel)
	return &easel{panel: panel, burns: glass.OneBit, screen: face.NewScreen(glass), frame: image.NewRGBA(panel.Bounds()), light: 1}
}

func (e *easel) draw(s *stage) error {
	sc := &e.scene
	s.scene(sc, e.screen.View(e.frame.Rect))
	if e.burns && sc.dark {
		sc.light = 0
	} else if e.burns {
		n := int(sc.at / shiftTime)
		e.screen.Shift = image.Pt((n+2)%5-2, (n+1)%3-1) // 15 places, starting in the middle
		sc.before(time.Duration(n+1) * shiftTime)
	}
	if !e.screen.DrawCode(e.frame, sc.code) {
		e.screen.Draw(e.frame, sc.picture)
	}
	// No frame is brighter than it should be, even for a moment: the room may be dark.
	return cmp.Or(e.dim(min(sc.light, e.light)), e.panel.Draw(e.frame), e.dim(sc.light))
}

func (e *easel) dim(light float64) error {
	if dimmer, ok := e.panel.(display.Dimmer); ok && light != e.light {
		e.light = light
		return dimmer.Dim(light)
	}
	return nil
}
