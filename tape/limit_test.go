package tape_test

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"example.com/peep/internal/rig"
	"example.com/peep/internal/rig/agenttest"
	"example.com/peep/tape"
)

const limit = 1 << 20

func glob(t *testing.T, home, pattern string) []string {
	paths, err := filepath.Glob(filepath.Join(home, pattern))
	rig.Check(t, err)
	return paths
}

// archived imports a home's archives into a new tape, and gives its entries.
func archived(t *testing.T, home string) []tape.Entry {
	store := agenttest.Tape(t)
	for _, path := range glob(t, home, "archive/*.jsonl.gz") {
		f, err := os.Open(path)
		rig.Check(t, err)
		_, _, err = tape.Import(store, f)
		rig.Check(t, cmp.Or(err, f.Close()))
	}
	return everything(t, store)
}

// limited runs Limit until the test ends, and gives its reports.
func limited(t *testing.T, store *tape.File) <-chan error {
	ctx, stop := context.WithCancel(t.Context())
	reports := make(chan error, 10)
	go func() {
		defer close(reports)
		store.Limit(ctx, limit, func(err error) { reports <- err })
	}()
	t.Cleanup(func() {
		stop()
		for err := range reports {
			t.Errorf("one report too many: %v", err)
		}
	})
	return reports
}

// chatter is turns of about 3 KB in session "a".
func chatter(turns int) (entries []tape.Entry) {
	for i := range turns {
		entries = append(entries, turn(fmt.Sprint(i),
			said("a", fmt.Sprintf("question%03d", i)), tooled(tape.ToolCall, "{}"), tooled(tape.ToolResult, strings.Repeat(".", 2500)))...)
	}
	return entries
}

func TestLimitArchivesWhatNoContextNeeds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		home := t.TempDir()
		store := inHome(t, home)
		reports := limited(t, store)
		quiet := []tape.Entry{anchor("quiet", "an old summary"), said("quiet", "said long ago")}
		commit(t, store, quiet...)
		synctest.Wait()
		rig.Equal(t, glob(t, home, "archive"), nil)

		commit(t, store, append(chatter(500), anchor("a", "summary"))...)
		rig.Check(t, <-reports)
		info, err := os.Stat(filepath.Join(home, "tape.db"))
		rig.Check(t, err)
		report, err := store.Check()
		rig.Check(t, err)
		if info.Size() > limit || report.Bytes < limit/3 || report.Bytes > limit*2/3 {
			t.Errorf("%d bytes are in use, of a file of %d", report.Bytes, info.Size())
		}
		left, moved := everything(t, store), archived(t, home)
		rig.Equal(t, []string{left[0].Text, left[1].Text, left[2].Text}, []string{quiet[0].Text, quiet[1].Text, fmt.Sprintf("question%03d", len(moved)/3)})
		rig.Equal(t, len(left)+len(moved), 1503)
		rig.Equal(t, search(t, store, "question000", 5), nil)

		rig.Equal(t, erase(t, store, tape.Erasure{Text: "question001", DryRun: true}), tape.Erased{Entries: 3})
		rig.Equal(t, erase(t, store, tape.Erasure{Text: "question001"}), tape.Erased{Entries: 3})
		after := archived(t, home)
		rig.Equal(t, [2]any{len(after), after[3].Text}, [2]any{len(moved) - 3, "question002"})
	})
}

func TestLimitTakesFromAContextOnlyIfItMust(t *testing.T) {
	store := inHome(t, t.TempDir())
	commit(t, store, slices.Insert(chatter(330), 0, anchor("a", "summary"))...)
	rig.Check(t, <-limited(t, store))
	left := everything(t, store)
	rig.Equal(t, []string{left[0].Text, left[len(left)-3].Text}, []string{"summary", "question329"})
	if len(left) < 400 || len(left) > 900 {
		t.Errorf("%d entries are left of 991", len(left))
	}
}

func TestLimitSaysWhyItFailsAndTriesAgain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		home := t.TempDir()
		store, obstacle := inHome(t, home), filepath.Join(home, "archive")
		rig.Check(t, os.WriteFile(obstacle, nil, 0o600))
		commit(t, store, chatter(500)...)
		reports, start := limited(t, store), time.Now()
		rig.WantError(t, <-reports, "archive", "not a directory")
		rig.Equal(t, len(everything(t, store)), 1500)

		rig.Check(t, os.Remove(obstacle))
		commit(t, store, said("a", "more"))
		rig.Check(t, <-reports)
		rig.Equal(t, time.Since(start), time.Hour)

		rig.Check(t, store.Commit(tape.Batch{Records: []tape.Record{{Space: "p", Key: "k", Value: make([]byte, limit)}}}))
		rig.WantError(t, <-reports, "records take 1 MiB", "raise tape.limit")
	})
}
