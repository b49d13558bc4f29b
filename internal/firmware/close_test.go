package firmware

import (
	"context"
	"log/slog"
	"regexp"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"example.com/peep/agent"
	"example.com/peep/internal/rig"
	"example.com/peep/internal/rig/agenttest"
	"example.com/peep/tape"
)

// slow does the same in RunModel and in Close.
type slow struct {
	name string
	do   func()
}

func (s slow) Name() string                                { return s.name }
func (s slow) RunModel(context.Context, *agent.Turn) error { s.do(); return nil }
func (s slow) Close() error                                { s.do(); return nil }

func hung(t *testing.T) slow {
	over := make(chan struct{})
	t.Cleanup(func() { close(over) })
	return slow{"hung", func() { <-over }}
}

func TestNoPluginHoldsUpTheStop(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store, closed := agenttest.Tape(t), make(chan bool, 1)
		plugins := []agent.Plugin{hung(t), slow{"sound", func() { closed <- true }}, slow{"rash", func() { panic("boom") }}}
		d := &Device{opts: Options{Plugins: plugins}, store: store, kernel: agenttest.Kernel(t, store, plugins...)}
		d.ctx, d.stop = context.WithCancelCause(t.Context())
		_, err := d.kernel.Host("test").Submit(context.WithoutCancel(t.Context()), agenttest.From("me", agent.Owner, "hello"))
		rig.Check(t, err)
		d.store = unclosed{store}

		began := time.Now()
		err = d.Close()
		rig.Equal(t, time.Since(began), drainTimeout+closeTimeout)
		for _, want := range []string{"a turn did not end", "rash panicked", "hung hung in Close"} {
			rig.Equal(t, strings.Contains(err.Error(), want), true)
		}
		rig.Equal(t, <-closed, true)
	})
}

func TestAChannelThatDoesNotStopIsNamed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		stuck := hung(t)
		_, log := supervised(t, agenttest.Host(t), time.Minute,
			agent.Channel{Name: "deaf", Run: func(context.Context) error { return stuck.Close() }}, agent.Channel{Name: "steady", Run: steady})
		rig.Equal(t, regexp.MustCompile(`channel=\w+`).FindAllString(log, -1), []string{"channel=deaf"})
	})
}

func TestTheWatchdogActsOnAHookThatStaysAway(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var log rig.Output
		dog := &watchdog{log: slog.New(slog.NewTextHandler(&log, nil)), every: 10 * time.Second}
		host := agenttest.Host(t, hung(t))
		go dog.feed(t.Context(), func(string) {})
		go dog.probe(t.Context(), host)
		for _, stuck := range []bool{false, true} {
			_, err := host.Ask(t.Context(), agenttest.From("me", agent.Owner, "hello"))
			rig.WantError(t, err, "hung in Runner")
			time.Sleep(2 * turnPatience)
			rig.Equal(t, strings.Contains(log.String(), "a plugin's hook"), stuck)
		}
	})
}

// unclosed leaves the tape to the test, which checks it.
type unclosed struct{ tape.Store }

func (unclosed) Close() error { return nil }
