//go:build soak && linux

package soak

import (
	"math/rand/v2"
	"testing"
	"testing/synctest"
	"time"

	"example.com/peep/internal/rig"
)

// Each step falls at noon with a timer running, and the day after it must be like any other.
func TestClockSteps(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const timer, alarm = "Your pasta timer is done.", "This is your 07:00 alarm."
		random, steps := seeded(t), scaled(t, 100)
		f := &family{zipf: rand.NewZipf(seeded(t), 1.1, 8, 50_000)}
		s := newShelf(t, f.model)
		time.Sleep(12 * time.Hour)
		s.ask("ada", `/schedule when="daily 7:00"`)
		for range steps {
			from, to := s.now().Year(), []int{1970, 2026 + random.IntN(12), 2038 + random.IntN(60)}[random.IntN(3)]
			want := func(when string, got, want int) {
				if t.Helper(); got != want {
					t.Errorf("from %d to %d, %s: %d, want %d", from, to, when, got, want)
				}
			}
			s.ask("room", "/timer duration=10m name=pasta")
			time.Sleep(5 * time.Minute)
			s.step(to - from)
			time.Sleep(5*time.Minute - time.Second)
			early := s.rung()
			want("early timers", early[timer], 0)
			want("alarms past one that is late", max(0, total(early)-1), 0)
			time.Sleep(2 * time.Second)
			want("timers", s.rung()[timer], 1)

			beats, dreams := s.turns("heartbeat"), s.turns("memory")
			s.ask("ben", f.words(8))
			time.Sleep(24*time.Hour - 10*time.Minute - time.Second)
			want("dreams", s.turns("memory")-dreams, 1)
			if day := s.rung(); to == 1970 {
				want("alarms by a clock that is not set", total(day), 0)
				want("heartbeats, with no telling the quiet hours", s.turns("heartbeat")-beats, 0)
			} else {
				want("alarms", day[alarm], 1)
				want("heartbeats, up to 28", min(28, s.turns("heartbeat")-beats), 28)
				want("rings", total(day), 1)
				s.wantHealthy()
			}
		}
		rig.Equal(t, s.turns("schedule") > steps, true)
		t.Logf("%d steps", steps)
	})
}

func total(counts map[string]int) (sum int) {
	for _, n := range counts {
		sum += n
	}
	return sum
}
