package schedule

import (
	"context"
	"crypto/rand"
	"os"
	"strings"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"example.com/peep/internal/clockstep"
)

// linuxClock is the same for every process of one boot, so a timer keeps its
// time through a restart of peep whatever the wall clock does.
type linuxClock struct {
	boot func() (id string, since time.Duration)
}

func systemClock() clockstep.Clock {
	return linuxClock{sync.OnceValues(func() (string, time.Duration) {
		id, err := os.ReadFile("/proc/sys/kernel/random/boot_id")
		if err != nil { // a sandbox hides it, so this process is a boot of its own
			return rand.Text(), boottime()
		}
		return strings.TrimSpace(string(id)), 0
	})}
}

func (c linuxClock) Uptime() (string, time.Duration) {
	id, since := c.boot()
	return id, boottime() - since
}

func boottime() time.Duration {
	var ts unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_BOOTTIME, &ts) // every kernel that runs Go has it
	return time.Duration(ts.Nano())
}

func (linuxClock) Watch(ctx context.Context, stepped func()) error {
	return clockstep.Watch(ctx, stepped)
}
