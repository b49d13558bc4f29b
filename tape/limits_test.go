package tape_test

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"example.com/peep/internal/rig"
	"example.com/peep/internal/rig/agenttest"
	"example.com/peep/tape"
)

func TestLimitsOfAnImport(t *testing.T) {
	const form = `{"session":"%s","time":"2030-06-14T12:00:00Z","kind":"message","role":"user","text":"%s"}`
	try := func(line string) error {
		_, _, err := tape.Import(agenttest.Tape(t), strings.NewReader(line))
		return err
	}
	rig.Edge(t, tape.MaxSession, func(n int) error { return try(fmt.Sprintf(form, strings.Repeat("s", n), "a")) }, "line 1", "256")
	rig.Edge(t, 2*tape.MaxEntry, func(n int) error { return try(rig.Padded(fmt.Sprintf(form, "s", "a"), n-1) + "\n") }, "line 1 is longer")
	rig.Edge(t, tape.MaxEntry, func(n int) error {
		return try(fmt.Sprintf(form, "s", strings.Repeat("a", n-len(fmt.Sprintf(form, "s", "")))))
	}, "line 1", "bytes")
	rig.WantError(t, try("\n"+fmt.Sprintf(form, "s", "caf\xe9")), "line 2: it is not UTF-8")
}

func TestTheLimitOfTheFile(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		home := t.TempDir()
		store := inHome(t, home)
		commit(t, store, chatter(50)...)
		report, err := store.Check()
		rig.Check(t, err)
		archives := func(limit int64) int {
			ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
			defer cancel()
			store.Limit(ctx, limit, func(err error) { rig.Check(t, err) })
			return len(glob(t, home, "archive/*.jsonl.gz"))
		}
		rig.Equal(t, []int{archives(report.Bytes), archives(report.Bytes - 1)}, []int{0, 1})
	})
}

func TestLimitsOfASearch(t *testing.T) {
	store, long := agenttest.Tape(t), strings.Repeat("7", 47)
	commit(t, store, said("a", "zeppelin"), said("a", long+"00"))
	lastOf := func(n int) (words string) {
		for i := range n - 1 {
			words += fmt.Sprint(i, " ")
		}
		return words + "zeppelin"
	}
	for words, found := range map[string]int{lastOf(128): 1, lastOf(129): 0, long + "10": 0, long + "01": 1} {
		rig.Equal(t, len(search(t, store, words, 5)), found)
	}
}
