//go:build soak && linux

package soak

import (
	"fmt"
	"math/rand/v2"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"golang.org/x/sys/unix"

	"example.com/peep/internal/rig"
	"example.com/peep/internal/rig/modeltest"
)

const (
	talks, turnsEach = 11, 25 // a day: 100,375 in a year
	periods          = 12
)

// A gauge is read once a day. It is flat if no period's median passes that of the
// second by more than slack; the first is left for the prompt and the heap to fill.
type gauge struct {
	name  string
	slack float64 // 0: it is only reported
	read  func() int

	period, medians []int
}

func TestAYear(t *testing.T) {
	if rig.Unshared(t) { // so that the process holds nothing of other tests
		synctest.Test(t, liveAYear)
	}
}

func liveAYear(t *testing.T) {
	random, days := seeded(t), max(periods, scaled(t, 365))
	f := &family{random: random, zipf: rand.NewZipf(random, 1.1, 8, 50_000)}
	s := newShelf(t, f.model)
	var waits, work []int
	written := func() int { return figure(t, "/proc/self/io", "wchar:") >> 10 } // the process has no socket
	gauges := []*gauge{
		{name: "RssAnon (KiB)", slack: 1.25, read: func() int { return figure(t, "/proc/self/status", "RssAnon:") }},
		{name: "live heap (KiB)", slack: 1.25, read: liveHeap},
		{name: "goroutines", slack: 1, read: runtime.NumGoroutine},
		{name: "open files", slack: 1, read: func() int { files, _ := os.ReadDir("/proc/self/fd"); return len(files) }},
		{name: "largest request (B)", slack: 1.1, read: f.largestRequest},
		{name: "a turn's CPU (µs)", slack: 1.5, read: func() int { return median(work) }},
		{name: "a turn's time (µs)", read: func() int { return median(waits) }}, // which is mostly the disk's
		{name: "a day's writes (KiB)", read: since(written)},
		{name: "tape (KiB)", read: func() int { info, err := os.Stat(s.tape()); rig.Check(t, err); return int(info.Size() >> 10) }},
	}
	wait, cpu := since(micros(unix.CLOCK_MONOTONIC)), since(micros(unix.CLOCK_PROCESS_CPUTIME_ID))

	s.ask("ada", `/schedule when="daily 7:00"`)
	for day := range days {
		waits, work = waits[:0], work[:0]
		for talk := range talks {
			time.Sleep(time.Until(time.Date(2030, 1, 1+day, 7, 30+75*talk, 0, 0, s.zone)))
			peer := []string{"room", "room", "ada", "ben"}[random.IntN(4)]
			for range turnsEach {
				text := f.request()
				_, _ = wait(), cpu()
				s.ask(peer, text)
				waits, work = append(waits, wait()), append(work, cpu())
				time.Sleep(within(random, time.Minute))
			}
		}
		time.Sleep(time.Until(time.Date(2030, 1, 2+day, 0, 0, 0, 0, s.zone)))
		if rung, set := s.turns("schedule"), f.jobs+day+1; rung != set {
			t.Fatalf("day %d: of %d jobs, %d have rung; today %v", day+1, set, rung, s.rung())
		}
		s.rung()
		s.wantHealthy()
		for _, g := range gauges {
			g.period = append(g.period, g.read())
		}
		if (day+1)*periods/days > day*periods/days {
			var row []string
			for _, g := range gauges {
				row = append(row, g.sum())
			}
			t.Logf("day %d: %s", day+1, strings.Join(row, ", "))
		}
	}

	beats, dreams := s.turns("heartbeat"), s.turns("memory")
	t.Logf("%d days: %d turns, %d rings, %d heartbeats, %d dreams", days, days*talks*turnsEach, s.turns("schedule"), beats, dreams)
	t.Logf("written, with snapshots: %d KiB a day", written()/days)
	rig.Equal(t, beats >= 28*days && dreams >= days, true)
	for _, g := range gauges {
		g.judge(t)
	}
}

// sum ends a period.
func (g *gauge) sum() string {
	g.medians, g.period = append(g.medians, median(g.period)), nil
	return fmt.Sprintf("%s %d", g.name, g.medians[len(g.medians)-1])
}

func (g *gauge) judge(t *testing.T) {
	t.Logf("%-20s %6d", g.name, g.medians)
	if g.slack > 0 && float64(slices.Max(g.medians[2:])) > g.slack*float64(g.medians[1]) {
		t.Errorf("%s: not flat", g.name)
	}
}

func liveHeap() int {
	var stats runtime.MemStats
	runtime.GC()
	runtime.GC() // for what pools held
	runtime.ReadMemStats(&stats)
	return int(stats.HeapAlloc >> 10)
}

// since turns a counter into its rise from one call to the next.
func since(counter func() int) func() int {
	last := counter()
	return func() int {
		before := last
		last = counter()
		return last - before
	}
}

// micros reads a clock that the bubble does not fake.
func micros(clock int32) func() int {
	return func() int {
		var now unix.Timespec
		_ = unix.ClockGettime(clock, &now) // every kernel has both
		return int(now.Nano() / 1000)
	}
}

// A family makes up both sides of a year's talk, in words as unevenly used as a language's.
type family struct {
	random *rand.Rand
	jobs   int // timers and reminders that were asked for

	mu      sync.Mutex
	zipf    *rand.Zipf
	largest int
}

func (f *family) words(n int) string {
	f.mu.Lock()
	defer f.mu.Unlock()
	var text []byte
	for range n {
		for rank := f.zipf.Uint64() + 70; rank > 0; rank /= 70 {
			text = append(text, "bdfgklmnprstvz"[rank%70/5], "aeiou"[rank%5])
		}
		text = append(text, ' ')
	}
	return string(text[:len(text)-1])
}

func (f *family) request() string {
	switch roll := f.random.IntN(100); {
	case roll < 3:
		f.jobs++
		return fmt.Sprintf("set a timer for %d minutes", 2+f.random.IntN(40))
	case roll < 4:
		f.jobs++
		return "schedule: " + f.words(4)
	case roll < 6:
		return "remember: " + f.words(8)
	case roll < 12:
		return "search_memory: " + f.words(3)
	}
	return f.words(3 + f.random.IntN(12))
}

func (f *family) model(req modeltest.Request) modeltest.Reply {
	f.mu.Lock()
	f.largest = max(f.largest, len(req.Body))
	f.mu.Unlock()
	tool, text, _ := strings.Cut(req.Last(), ": ")
	arguments := map[string]string{"schedule": `{"when":"90m","text":%q}`, "remember": `{"fact":%q}`, "search_memory": `{"query":%q}`}[tool]
	switch said := strings.Fields(req.Last()); {
	case strings.HasPrefix(req.Last(), "Heartbeat"):
		return modeltest.Say("HEARTBEAT_OK")
	case strings.Contains(req.Messages[0].Content, "DROP n"): // a dream, which notes what was said last
		return modeltest.Say("MEMORY: " + strings.Join(said[max(0, len(said)-3):], " "))
	case len(req.Tools) == 0: // a handoff
		return modeltest.Say(f.words(120))
	case arguments != "" && req.Messages[len(req.Messages)-1].Role == "user":
		return modeltest.Call(tool, fmt.Sprintf(arguments, text))
	}
	return modeltest.Say(f.words(12)+". ", f.words(18)+".")
}

func (f *family) largestRequest() (bytes int) {
	f.mu.Lock()
	defer f.mu.Unlock()
	bytes, f.largest = f.largest, 0
	return bytes
}
