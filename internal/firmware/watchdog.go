package firmware

import (
	"context"
	"fmt"
	"log/slog"
	"time"

	"github.com/coreos/go-systemd/v22/daemon"

	"example.com/peep/agent"
	"example.com/peep/internal/contain"
	"example.com/peep/internal/pulse"
)

// How long each may be busy and get no further. A healthy SD card can stall for many seconds.
const (
	partPatience = time.Minute
	turnPatience = time.Hour // hooks, models and tools have deadlines of their own, so this is the last resort
)

// notify tells systemd, if that started peep. If it cannot be told, it will act on the silence.
func notify(state string) { _, _ = daemon.SdNotify(false, state) }

// watchdog feeds systemd's for as long as no part is stuck. A goroutine that
// hangs cannot be ended, so only a new process will do.
type watchdog struct {
	pulse.Monitor
	log   *slog.Logger
	every time.Duration // 0: nobody is watching
}

func (w *watchdog) feed(ctx context.Context, send func(string)) {
	ticks := time.Tick(w.every)
	for told := ""; ; {
		select {
		case <-ctx.Done():
			return
		case <-ticks:
		}
		stuck := w.Stuck(time.Now())
		if stuck == "" { // mending a large tape may outlast the time allowed for a start
			send(fmt.Sprintf("%s\nEXTEND_TIMEOUT_USEC=%d", daemon.SdNotifyWatchdog, 3*w.every.Microseconds()))
		} else if stuck != told {
			w.log.Error("a part is stuck, so the watchdog will restart peep", "part", stuck)
		}
		told = stuck
	}
}

func (*watchdog) Name() string { return "peep/watchdog" }

// Setup is the first of all, so that every plugin finds the monitor.
func (w *watchdog) Setup(host *agent.Host) error {
	agent.Provide(host, &w.Monitor)
	return nil
}

func (w *watchdog) turns() *pulse.Pulse { return w.Pulse("turns", turnPatience) }

func (w *watchdog) Steer(ctx context.Context, _ *agent.Turn) error {
	w.turns().Begin()
	context.AfterFunc(ctx, w.turns().End)
	return nil
}

func (w *watchdog) AfterModel(context.Context, *agent.Turn, agent.Response, error) error {
	w.turns().Beat()
	return nil
}

// probe finds a kernel whose events no longer flow, and a hook that was given up on and has not come back.
func (w *watchdog) probe(ctx context.Context, host *agent.Host) {
	kernel, hooks := w.Pulse("kernel", partPatience), w.Pulse("a plugin's hook", turnPatience)
	ticks := time.Tick(w.every)
	ward, _ := agent.Lookup[*contain.Ward](host)
	hooks.Begin()
	defer hooks.End()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticks:
			kernel.Begin()
			host.Status() // takes the lock that every event passes
			kernel.End()
			if !ward.Stuck() {
				hooks.Beat()
			}
		}
	}
}
