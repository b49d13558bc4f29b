package firmware

import (
	"context"
	"errors"
	"log/slog"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"example.com/peep/agent"
	"example.com/peep/internal/rig"
	"example.com/peep/internal/rig/agenttest"
)

// supervised runs channels for d of fake time, and returns health as it was then.
func supervised(t *testing.T, host *agent.Host, d time.Duration, channels ...agent.Channel) (health map[string]string, log string) {
	ctx, cancel := context.WithTimeout(t.Context(), d)
	defer cancel()
	var out rig.Output
	supervise(ctx, host, slog.New(slog.NewTextHandler(&out, nil)), channels)
	health = map[string]string{}
	for _, h := range host.Status().Health {
		health[h.Part] = strings.TrimSpace(string(h.Condition) + " " + h.Detail)
	}
	return health, out.String()
}

func steady(ctx context.Context) error {
	<-ctx.Done()
	return ctx.Err()
}

func TestFailingPartBacksOffAlone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		begin := time.Now()
		var starts []int
		health, log := supervised(t, agenttest.Host(t), 100*time.Second,
			agent.Channel{Name: "steady", Run: steady},
			agent.Channel{Name: "broken", Run: func(context.Context) error {
				starts = append(starts, int(time.Since(begin).Seconds()))
				return errors.New("unplugged")
			}})
		rig.Equal(t, starts, []int{0, 1, 3, 7, 15, 31, 61, 91})
		rig.Equal(t, health, map[string]string{"steady": "ok", "broken": "failed unplugged"})
		rig.Equal(t, strings.Count(log, "unplugged"), 1)
	})
}

func TestPanickingPartComesBack(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var runs int
		health, log := supervised(t, agenttest.Host(t), time.Minute, agent.Channel{Name: "eyes", Run: func(ctx context.Context) error {
			if runs++; runs < 3 {
				panic("boom")
			}
			return steady(ctx)
		}})
		rig.Equal(t, runs, 3)
		rig.Equal(t, health["eyes"], "ok")
		rig.Equal(t, strings.Contains(log, "eyes panicked at supervisor_test.go"), true)
	})
}

func TestLongRunResetsTheBackOff(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		begin := time.Now()
		var starts []int
		supervised(t, agenttest.Host(t), 69*time.Second, agent.Channel{Name: "link", Run: func(context.Context) error {
			if starts = append(starts, int(time.Since(begin).Seconds())); len(starts) == 4 {
				<-time.After(time.Minute)
			}
			return errors.New("lost")
		}})
		rig.Equal(t, starts, []int{0, 1, 3, 7, 68})
	})
}

func TestPartsOwnWordStands(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		host := agenttest.Host(t)
		var runs int
		health, _ := supervised(t, host, time.Minute,
			agent.Channel{Name: "mic", Run: func(context.Context) error {
				runs++
				host.Report("mic", agent.Off, "no card")
				return nil
			}},
			agent.Channel{Name: "mqtt", Run: func(ctx context.Context) error {
				host.Report("mqtt", agent.Failed, "no broker")
				return steady(ctx)
			}})
		rig.Equal(t, runs, 1)
		rig.Equal(t, health, map[string]string{"mic": "off no card", "mqtt": "failed no broker"})
	})
}

func TestStuckPartCannotPreventAStop(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		stuck := make(chan struct{})
		defer close(stuck)
		_, log := supervised(t, agenttest.Host(t), time.Second, agent.Channel{Name: "stuck", Run: func(context.Context) error { <-stuck; return nil }})
		rig.Equal(t, strings.Contains(log, "did not stop in time"), true)
	})
}
