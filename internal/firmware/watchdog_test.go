package firmware

import (
	"log/slog"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"example.com/peep/internal/rig"
)

func TestTheWatchdogIsFedOnlyWhilePartsMakeProgress(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var log rig.Output
		var feeds atomic.Int32
		dog := &watchdog{log: slog.New(slog.NewTextHandler(&log, nil)), every: 10 * time.Second}
		go dog.feed(t.Context(), func(string) { feeds.Add(1) })
		time.Sleep(time.Second)
		fedIn := func(d time.Duration) int32 {
			feeds.Store(0)
			time.Sleep(d)
			return feeds.Load()
		}
		mic := dog.Pulse("microphone", time.Minute)
		rig.Equal(t, fedIn(time.Hour), 360) // idle

		mic.Begin()
		for range 10 {
			rig.Equal(t, fedIn(50*time.Second), 5) // slow, but getting on
			mic.Beat()
		}
		rig.Equal(t, fedIn(time.Hour), 7)
		log.Expect(t, "part=microphone")
		mic.End()
		rig.Equal(t, fedIn(time.Minute), 6)

		rig.Check(t, dog.Steer(t.Context(), nil)) // a turn that never ends
		rig.Equal(t, fedIn(2*turnPatience), 361)
	})
}
