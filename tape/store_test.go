package tape_test

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"example.com/peep/internal/rig"
	"example.com/peep/internal/rig/agenttest"
	"example.com/peep/tape"
	"example.com/peep/tape/tapetest"
)

func said(session tape.Session, text string) tape.Entry {
	return tape.Entry{Session: session, Time: agenttest.Noon(), Kind: tape.Message, Role: tape.User, Text: text}
}

func anchor(session tape.Session, summary string) tape.Entry {
	return tape.Entry{Session: session, Time: agenttest.Noon(), Kind: tape.Anchor, Text: summary}
}

func commit(t testing.TB, s tape.Store, entries ...tape.Entry) {
	t.Helper()
	rig.Check(t, s.Commit(tape.Batch{Entries: entries}))
}

// checked has the file's order and indexes checked before it is closed.
type checked struct{ *tape.File }

func (c checked) Close() error {
	_, err := c.Check()
	return errors.Join(err, c.File.Close())
}

func TestFileConforms(t *testing.T) {
	tapetest.Run(t, func(home string) (tape.Store, error) {
		file, err := tape.Open(filepath.Join(home, "tape.db"))
		return checked{file}, err
	})
}

func TestRefusalsSayWhy(t *testing.T) {
	store := agenttest.Tape(t)
	for want, bad := range map[string]tape.Entry{
		"the limit is 1048576":  said("a", strings.Repeat("x", tape.MaxEntry)),
		"cannot name a session": said("", "hello"),
		"unknown kind":          {Session: "a", Kind: "poem"},
		`has no "call"`:         {Session: "a", Kind: tape.ToolResult},
	} {
		rig.WantError(t, store.Commit(tape.Batch{Entries: []tape.Entry{said("a", "good"), bad}}), want)
	}
	rig.Equal(t, agenttest.Lines(t, store), nil)
}

func TestContextStartsAtTheLastAnchor(t *testing.T) {
	store := agenttest.Tape(t)
	texts := func() (texts []string) {
		entries, err := tape.Context(store, "a")
		rig.Check(t, err)
		for _, e := range entries {
			texts = append(texts, e.Text)
		}
		return texts
	}
	commit(t, store, said("a", "one"), anchor("b", "elsewhere"), said("a", "two"))
	rig.Equal(t, texts(), []string{"one", "two"})
	commit(t, store, anchor("a", "old"), said("a", "three"), anchor("a", "summary"), said("a", "four"))
	rig.Equal(t, texts(), []string{"summary", "four"})

	commit(t, store, slices.Repeat([]tape.Entry{said("a", "more")}, tape.MaxRead)...)
	rig.Equal(t, texts()[:2], []string{"summary", "more"})
}

func TestBatchesThatShareACommitFailAlone(t *testing.T) {
	f, err := tape.Open(filepath.Join(t.TempDir(), "tape.db"))
	rig.Check(t, err)
	defer f.Close()
	var writers sync.WaitGroup
	for w := range 8 {
		writers.Go(func() {
			for i := range 30 {
				e := tape.Entry{Session: "s", Time: time.Unix(1, 0), Kind: tape.Message, Role: tape.User, Text: fmt.Sprint("word", w, i)}
				if w == 0 {
					e.Role = "nobody"
				}
				rig.Equal(t, f.Commit(tape.Batch{Entries: []tape.Entry{e}}) != nil, w == 0)
			}
		})
	}
	writers.Wait()
	report, err := f.Check()
	rig.Check(t, err)
	rig.Equal(t, report.Entries, 7*30)
}
