//go:build linux

package tape_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"example.com/peep/internal/rig"
	"example.com/peep/internal/rig/agenttest"
	"example.com/peep/tape"
)

// talker makes up talk whose words follow Zipf's law: a few stop words are a
// third of it, and the rest come from 200,000 that can be pronounced.
type talker struct {
	*rand.Rand
	zipf  *rand.Zipf
	words []string
}

func newTalker() *talker {
	random := rand.New(rand.NewPCG(3, 4))
	t := &talker{Rand: random, words: strings.Fields("the i to a you is it and my of what in that for on")}
	for len(t.words) < 200_000 {
		var word []byte
		for range 2 + random.IntN(1+len(fmt.Sprint(len(t.words)))/2) { // common words are short
			word = append(word, "bcdfghklmnprstvw"[random.IntN(16)], "aeiou"[random.IntN(5)])
		}
		t.words = append(t.words, string(word)+[]string{"", "", "n", "t", "s", "ed", "ing"}[random.IntN(7)])
	}
	t.zipf = rand.NewZipf(random, 1.07, 2, uint64(len(t.words)-1))
	return t
}

func (t *talker) say(least, most int) string {
	words := make([]string, least+t.IntN(most-least+1))
	for i := range words {
		words[i] = t.words[t.zipf.Uint64()]
	}
	return strings.Join(words, " ") + "."
}

// fill commits turns in four sessions. Each has an anchor every 50 entries, so
// that a context is as long on one tape as on another.
func (t *talker) fill(tb testing.TB, store tape.Store, entries int) {
	var batch []tape.Entry
	for i := range entries {
		e := said(tape.Session(fmt.Sprint("room:", i/50%4)), "")
		e.Turn, e.Level, e.Time = fmt.Sprintf("%012x", i/2), "owner", e.Time.Add(time.Duration(i)*time.Minute)
		switch {
		case i%50 == 0:
			e.Kind, e.Role, e.Turn, e.Text = tape.Anchor, "", "", t.say(60, 150)
		case i%2 == 0:
			e.Text = t.say(3, 15)
		default:
			e.Role, e.Model, e.Text = tape.Assistant, "some-model", t.say(5, 45)
		}
		if batch = append(batch, e); len(batch) == 5000 || i == entries-1 {
			rig.Check(tb, store.Commit(tape.Batch{Entries: batch}))
			batch = nil
		}
	}
}

func quantile(times []time.Duration, q float64) time.Duration {
	slices.Sort(times)
	return times[int(q*float64(len(times)-1))]
}

// BenchmarkMillion fails if a tape of 1,000,000 entries is over a budget.
func BenchmarkMillion(b *testing.B) {
	talk := newTalker()
	small, large := filepath.Join(b.TempDir(), "tape.db"), filepath.Join(b.TempDir(), "tape.db")
	open := func(b *testing.B, path string) *tape.File {
		store, err := tape.Open(path)
		rig.Check(b, err)
		return store
	}
	for path, entries := range map[string]int{small: 1000, large: 1_000_000} {
		store := open(b, path)
		newTalker().fill(b, store, entries-500)
		for range 10 { // ends as a tape in use does, with small segments and free pages
			talk.fill(b, store, 50)
		}
		rig.Check(b, store.Close())
	}

	b.Run("OpenAndContext", func(b *testing.B) {
		times := map[string][]time.Duration{}
		for b.Loop() {
			for _, path := range []string{small, large} {
				start := time.Now()
				store := open(b, path)
				context, err := tape.Context(store, "room:0")
				times[path] = append(times[path], time.Since(start))
				rig.Check(b, err)
				rig.Equal(b, len(context), 50)
				rig.Check(b, store.Close())
			}
		}
		few, many := quantile(times[small], 0.5), quantile(times[large], 0.5)
		b.ReportMetric(float64(few.Microseconds()), "µs/1k")
		b.ReportMetric(float64(many.Microseconds()), "µs/1M")
		if many > 2*few {
			b.Errorf("%v is more than twice %v", many, few)
		}
	})

	store := open(b, large)
	defer store.Close()
	b.Run("Search", func(b *testing.B) {
		var times, cpu []time.Duration
		for b.Loop() {
			for range 1000 {
				question, used, start := talk.say(3, 20), cpuTime(b), time.Now()
				_, err := store.Search(question, 10)
				times, cpu = append(times, time.Since(start)), append(cpu, cpuTime(b)-used)
				rig.Check(b, err)
			}
		}
		p99 := quantile(times, 0.99)
		b.ReportMetric(quantile(times, 0.5).Seconds()*1000, "p50-ms")
		b.ReportMetric(p99.Seconds()*1000, "p99-ms")
		b.ReportMetric(quantile(cpu, 0.99).Seconds()*1000, "p99-cpu-ms")
		if p99 > 50*time.Millisecond {
			b.Errorf("p99 is %v (%v of CPU time): the budget is 50 ms", p99, quantile(cpu, 0.99))
		}
	})

	// The same messages with and without the index, which leaves out what is aside.
	for name, aside := range map[string]bool{"Commit": false, "CommitUnindexed": true} {
		b.Run(name, func(b *testing.B) {
			before := bytesWritten(b)
			for b.Loop() {
				e := tape.Entry{Session: "room:0", Time: agenttest.Noon(), Kind: tape.Message, Role: tape.User, Text: talk.say(3, 45), Aside: aside}
				rig.Check(b, store.Commit(tape.Batch{Entries: []tape.Entry{e}}))
			}
			b.ReportMetric(float64(bytesWritten(b)-before)/1024/float64(b.N), "KiB-written/op")
		})
	}

	b.Run("Erase", func(b *testing.B) {
		for b.Loop() {
			_, err := store.Erase(b.Context(), tape.Erasure{Text: talk.words[5000]})
			rig.Check(b, err)
		}
		info, err := os.Stat(large)
		rig.Check(b, err)
		b.ReportMetric(float64(info.Size()>>20), "MiB")
	})
}

// cpuTime is the whole process's. On a busy machine it says more than the clock.
func cpuTime(b *testing.B) time.Duration {
	var t unix.Timespec
	rig.Check(b, unix.ClockGettime(unix.CLOCK_PROCESS_CPUTIME_ID, &t))
	return time.Duration(t.Nano())
}

func bytesWritten(b *testing.B) (n int64) {
	counts, err := os.ReadFile("/proc/self/io")
	rig.Check(b, err)
	_, err = fmt.Sscanf(string(counts), "rchar: %d\nwchar: %d", new(int64), &n)
	rig.Check(b, err)
	return n
}
