//go:build soak && linux

package soak

import (
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"example.com/peep/internal/rig"
)

// A stream is what /proc/asound has shown of one ALSA stream.
type stream struct {
	restarts atomic.Int64 // the kernel stamps each start, so none goes unseen, though two may count as one
	behind   atomic.Int64 // the most frames that have waited for peep to write or read them
}

var (
	streamStart = regexp.MustCompile(`(?s)state: RUNNING.*trigger_time: \S+`)
	streamReady = regexp.MustCompile(`avail_max\s*: (\d+)`) // since the last look
)

// watch waits for a stream to run, and then follows it.
func watch(t *testing.T, name string) *stream {
	look := func() (start string, ready int64) {
		time.Sleep(100 * time.Millisecond)
		status, _ := os.ReadFile("/proc/asound/" + name + "/sub0/status") // if not, it is not running
		if found := streamReady.FindSubmatch(status); found != nil {
			ready, _ = strconv.ParseInt(string(found[1]), 10, 64)
		}
		return string(streamStart.Find(status)), ready
	}
	s, last := new(stream), ""
	for tries := 0; last == ""; last, _ = look() {
		if tries++; tries > 600 {
			t.Fatalf("%s has not started", name)
		}
	}
	ended := make(chan struct{})
	t.Cleanup(func() { <-ended })
	go func() {
		defer close(ended)
		for t.Context().Err() == nil {
			start, ready := look()
			if start != last && last != "" {
				s.restarts.Add(1)
				t.Logf("%s stopped before %d µs", name, uptime().Microseconds())
			}
			last = start
			s.behind.Store(max(s.behind.Load(), ready))
		}
	}()
	return s
}

// uptime is the clock of cyclictest's stamps.
func uptime() time.Duration {
	var now unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_MONOTONIC, &now) // every Linux has this clock
	return time.Duration(now.Nano())
}

// witness runs cyclictest on each core, above all else. When that is late, the guest or its kernel stood still.
func witness(t *testing.T) (report func()) {
	rig.Check(t, os.MkdirAll("/dev/shm", 0o755))
	out, stop := rig.Start(t, exec.Command("cyclictest", "--smp", "--priority=99", "--interval=10000", "--quiet", "--default-system",
		"--spike=20000", "--spike-nodes=10000"))
	return func() {
		if err := stop(); err != nil {
			t.Error("cyclictest:", err)
		}
		t.Logf("how late the guest's cores were, in µs:\n%s", out)
	}
}
