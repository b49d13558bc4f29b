package schedule

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

// linuxClock is the same for every process of one boot, so a timer keeps its
// time through a restart of peep whatever the wall clock does.
type linuxClock struct {
	boot func() (id string, since time.Duration)
}

func systemClock() clock {
	return linuxClock{sync.OnceValues(func() (string, time.Duration) {
		id, err := os.ReadFile("/proc/sys/kernel/random/boot_id")
		if err != nil { // a sandbox hides it, so this process is a boot of its own
			return rand.Text(), boottime()
		}
		return strings.TrimSpace(string(id)), 0
	})}
}

func (c linuxClock) uptime() (string, time.Duration) {
	id, since := c.boot()
	return id, boottime() - since
}

func boottime() time.Duration {
	var ts unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_BOOTTIME, &ts) // every kernel that runs Go has it
	return time.Duration(ts.Nano())
}

// watch reads a timer that never expires. The kernel cancels the read when the
// clock is set, and after a suspend.
func (linuxClock) watch(ctx context.Context, stepped func()) error {
	fd, err := unix.TimerfdCreate(unix.CLOCK_REALTIME, unix.TFD_NONBLOCK|unix.TFD_CLOEXEC)
	if err != nil {
		return fmt.Errorf("timerfd_create: %w", err)
	}
	timer := os.NewFile(uintptr(fd), "timerfd")
	defer timer.Close()
	if err := unix.TimerfdSettime(fd, unix.TFD_TIMER_ABSTIME|unix.TFD_TIMER_CANCEL_ON_SET, &unix.ItimerSpec{}, nil); err != nil {
		return fmt.Errorf("timerfd_settime: %w", err)
	}
	defer context.AfterFunc(ctx, func() { timer.Close() })()
	for {
		stepped() // the first call stands for a step before the timer was made
		if _, err := timer.Read(make([]byte, 8)); ctx.Err() != nil {
			return nil
		} else if !errors.Is(err, unix.ECANCELED) {
			return err
		}
	}
}
