//go:build e2e

package schedule

import (
	"context"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"example.com/peep/internal/rig"
	"example.com/peep/internal/rig/guest"
)

// The clock that this sets is the guest's.
func TestTheKernelTellsOfEachStep(t *testing.T) {
	if !guest.Inside() {
		guest.Machine{}.Test(t, guest.Build{})
		return
	}
	c, steps, ended := systemClock(), make(chan struct{}, 100), make(chan error)
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	go func() { ended <- c.Watch(ctx, func() { steps <- struct{}{} }) }()
	<-steps
	boot, before := c.Uptime()
	for _, year := range []int{2030, 1971, 2040} {
		to := unix.NsecToTimeval(time.Date(year, 1, 1, 0, 0, 0, 0, time.UTC).UnixNano())
		rig.Check(t, unix.Settimeofday(&to))
		<-steps
	}
	if again, after := systemClock().Uptime(); again != boot || after < before || after > before+time.Hour {
		t.Errorf("the uptime went from %s %v to %s %v", boot, before, again, after)
	}
	stop()
	rig.Check(t, <-ended)
	rig.Equal(t, len(steps), 0)
}
