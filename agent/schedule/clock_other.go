//go:build !linux

package schedule

import (
	"context"
	"crypto/rand"
	"time"

	"example.com/peep/internal/clockstep"
)

// desktopClock trusts the wall clock, which a desktop keeps while it is off or asleep.
type desktopClock struct {
	id    string
	start time.Time
}

func systemClock() clockstep.Clock { return desktopClock{rand.Text(), time.Now().Round(0)} }

func (c desktopClock) Uptime() (string, time.Duration) { return c.id, time.Since(c.start) }

func (desktopClock) Watch(ctx context.Context, stepped func()) error {
	return clockstep.Watch(ctx, stepped)
}
