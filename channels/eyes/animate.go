package eyes

import (
	"context"
	"errors"
	"time"

	"example.com/peep/agent"
	"example.com/peep/channels/eyes/internal/hardware"
	"example.com/peep/internal/display"
	"example.com/peep/internal/face"
	"example.com/peep/internal/pulse"
)

const (
	frameTime = time.Second / 30
	shiftTime = 2 * time.Minute // between the moves of an OLED's picture
)

// animate draws the face until ctx ends, and then for the moment that it takes
// to show the phases that are still owed.
func (p *plugin) animate(ctx context.Context, panel display.Panel, where string) error {
	live, stop := context.WithCancel(context.Background())
	defer stop()
	changes := p.stage.changed.Subscribe(live, 1)
	e, drawing := newEasel(panel), pulse.Of(p.host, p.Name(), time.Minute)
	timer := time.NewTimer(0)
	defer timer.Stop()
	var health agent.Condition
	report := func(c agent.Condition, detail string) {
		if c != health { // a report allocates
			health = c
			p.host.Report(p.Name(), c, detail)
		}
	}
	for done := ctx.Done(); ; {
		select {
		case <-done:
			<-p.stage.over
			done = nil
		case <-changes:
		case <-timer.C:
			drawing.Begin()
			err := e.draw(p.stage)
			drawing.End()
			switch {
			case errors.Is(err, display.ErrNoRoom):
				report(agent.Off, err.Error())
			case errors.Is(err, hardware.ErrOneEye):
				report(agent.Failed, err.Error())
			case err != nil:
				return err
			default:
				report(agent.OK, where)
			}
			if done == nil && !e.scene.owed {
				return nil
			} else if done != nil {
				p.stage.wakeAt(timer, max(e.scene.until, e.scene.at+frameTime))
				continue
			}
		}
		p.stage.wakeAt(timer, e.scene.at+frameTime)
	}
}

// wakeAt sets a timer for a time on the stage's clock, which may be never.
func (s *stage) wakeAt(timer *time.Timer, t time.Duration) {
	timer.Stop()
	if t != face.Forever {
		timer.Reset(t - time.Since(s.start))
	}
}
