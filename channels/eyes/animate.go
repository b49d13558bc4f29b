package eyes

import (
	"context"
	"errors"
	"image"
	"math/rand/v2"
	"slices"
	"time"

	"example.com/peep/agent"
	"example.com/peep/display"
	"example.com/peep/display/eyes"
)

const (
	frameTime = 40 * time.Millisecond
	glimpse   = 8 * frameTime // the least that a look other than idle is shown: longer than a blink
)

// animate draws the face until ctx ends, and then for the moment that it takes
// to show the looks that are still owed.
func (p *plugin) animate(ctx context.Context, screen display.Panel, where string) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	events := p.host.Subscribe(ctx)
	face, frame, start := eyes.New(rand.Uint64()), image.NewRGBA(screen.Bounds()), time.Now()
	var looks queue
	looks.add(lookOf(p.host.Status().Phase))

	timer := time.NewTimer(0)
	defer timer.Stop()
	var drawn time.Duration
	var health agent.Condition
	for {
		select {
		case e, ok := <-events:
			if !ok {
				events = nil
			}
			switch e := e.(type) {
			case agent.Phase:
				looks.add(lookOf(e))
			case agent.Wake:
				looks.add(eyes.Listening)
			}
			if len(events) == 0 { // caught up, but perhaps with events lost
				looks.add(lookOf(p.host.Status().Phase))
			}
			if len(looks.waiting) > 0 || !ok {
				timer.Reset(drawn + frameTime - time.Since(start))
			}

		case <-timer.C:
			drawn = time.Since(start)
			face.Show(looks.at(drawn), drawn)
			still := face.Draw(frame, drawn)
			switch err := screen.Draw(frame); {
			case errors.Is(err, display.ErrNoRoom):
				health = agent.Off
				p.host.Report(p.Name(), health, err.Error())
			case err != nil:
				return err
			case health != agent.OK:
				health = agent.OK
				p.host.Report(p.Name(), health, where)
			}
			if events == nil && !looks.owed(drawn) {
				return nil
			}
			if events == nil || len(looks.waiting) > 0 {
				still = 0
			}
			timer.Reset(drawn + max(still, frameTime) - time.Since(start))
		}
	}
}

func lookOf(phase agent.Phase) eyes.Look {
	switch phase {
	case agent.Listening:
		return eyes.Listening
	case agent.Thinking:
		return eyes.Thinking
	case agent.Speaking:
		return eyes.Speaking
	}
	return eyes.Idle
}

// queue lets even the briefest phase be seen. A look waits in it at most once,
// so the face is never more than a few glimpses behind.
type queue struct {
	shown   eyes.Look
	until   time.Duration // when shown may give way
	waiting []eyes.Look
}

func (q *queue) add(look eyes.Look) {
	q.waiting = slices.DeleteFunc(q.waiting, func(l eyes.Look) bool { return l == look || l == eyes.Idle })
	if len(q.waiting) > 0 || look != q.shown {
		q.waiting = append(q.waiting, look)
	}
}

// at is the look to show at time t.
func (q *queue) at(t time.Duration) eyes.Look {
	if len(q.waiting) > 0 && t >= q.until {
		q.shown = q.waiting[0]
		q.waiting = slices.Delete(q.waiting, 0, 1)
		if q.shown != eyes.Idle {
			q.until = t + glimpse
		}
	}
	return q.shown
}

// owed reports whether a look has yet to have its glimpse.
func (q *queue) owed(t time.Duration) bool {
	return t < q.until || len(q.waiting) > 0 && q.waiting[0] != eyes.Idle
}
