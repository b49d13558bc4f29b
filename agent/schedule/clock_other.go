//go:build !linux

package schedule

import (
	"context"
	"crypto/rand"
	"time"
)

// desktopClock trusts the wall clock, which a desktop keeps while it is off or asleep.
type desktopClock struct {
	id    string
	start time.Time
}

func systemClock() clock { return desktopClock{rand.Text(), time.Now().Round(0)} }

func (c desktopClock) uptime() (string, time.Duration) { return c.id, time.Since(c.start) }

// watch polls, since Go's timers may stand still while the machine sleeps.
func (desktopClock) watch(ctx context.Context, stepped func()) error {
	for tick := time.Tick(30 * time.Second); ; {
		select {
		case <-tick:
			stepped()
		case <-ctx.Done():
			return nil
		}
	}
}
