package tapetest

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"example.com/peep/tape"
)

// flawed is the real store, but for those of its methods that are set.
type flawed struct {
	tape.Store
	forgets bool
	commit  func(tape.Store, tape.Batch) error
	query   func(*tape.Query)
}

func (f flawed) open(home string) (_ tape.Store, err error) {
	path := filepath.Join(home, "tape.db")
	if f.forgets {
		_ = os.Remove(path) // the first time, there is none
	}
	f.Store, err = tape.Open(path)
	return f, err
}

func (f flawed) Commit(b tape.Batch) error {
	if f.commit != nil {
		return f.commit(f.Store, b)
	}
	return f.Store.Commit(b)
}

func (f flawed) Read(q tape.Query) ([]tape.Entry, error) {
	if f.query != nil {
		f.query(&q)
	}
	return f.Store.Read(q)
}

func editing(edit func(*tape.Entry)) flawed {
	return flawed{commit: func(s tape.Store, b tape.Batch) error {
		b.Entries = slices.Clone(b.Entries)
		for i := range b.Entries {
			edit(&b.Entries[i])
		}
		return s.Commit(b)
	}}
}

// verdict notes a failure, and keeps it from the test.
type verdict struct {
	testing.TB
	failed atomic.Bool
}

func (v *verdict) Error(...any)          { v.failed.Store(true) }
func (v *verdict) Errorf(string, ...any) { v.failed.Store(true) }
func (v *verdict) Fatalf(string, ...any) { v.failed.Store(true); runtime.Goexit() }

func TestFlawsAreFound(t *testing.T) {
	flaws := map[string]flawed{
		"ReadAgreesWithASlice": {query: func(q *tape.Query) { q.Before = 0 }},
		"RecordsAgreeWithAMap": {forgets: true},
		"EveryFieldIsKept":     editing(func(e *tape.Entry) { e.Opaque = nil }),
		"ReadHasALimit":        {query: func(q *tape.Query) { q.Limit = max(q.Limit, 100) }},
		"BatchLandsWholeOrNotAtAll": {commit: func(s tape.Store, b tape.Batch) error {
			_ = s.Commit(tape.Batch{Records: b.Records})
			return s.Commit(b)
		}},
		"NothingIsSharedWithTheCaller": {commit: func(s tape.Store, b tape.Batch) error {
			b.Entries[0].ID = 1
			return s.Commit(b)
		}},
		"BatchesDoNotInterleave": {commit: func(s tape.Store, b tape.Batch) error { return s.Commit(tape.Batch{Entries: b.Entries[1:]}) }},
		"SearchFinds":            editing(func(e *tape.Entry) { e.Aside = e.Session == "b" }),
		"SearchLeavesOut":        editing(func(e *tape.Entry) { e.Level = "" }),
	}
	for _, c := range checks {
		v := &verdict{TB: t}
		var check sync.WaitGroup
		check.Go(func() { c.run(newSubject(v, flaws[c.name].open)) })
		if check.Wait(); !v.failed.Load() {
			t.Errorf("%s passes a flawed store", c.name)
		}
	}
}
