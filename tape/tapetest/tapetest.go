// Package tapetest holds a [tape.Store] to what the rest of peep relies on.
//
// It asks of Search only that it finds whole words in any letter case, and it
// cannot cut the power: that a commit is synced before it returns is yours to see to.
package tapetest

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"example.com/peep/tape"
)

// Run tests the stores that open gives, as an agent.StoreProvider's OpenStore
// does. A new folder must give an empty store, and the same folder again what
// was committed there.
func Run(t *testing.T, open func(home string) (tape.Store, error)) {
	for _, c := range checks {
		t.Run(c.name, func(t *testing.T) { c.run(newSubject(t, open)) })
	}
}

// subject is the store under test. Its errors end the test.
type subject struct {
	testing.TB
	store      tape.Store
	home       string
	openFolder func(string) (tape.Store, error)
}

func newSubject(t testing.TB, open func(string) (tape.Store, error)) *subject {
	s := &subject{TB: t, home: t.TempDir(), openFolder: open}
	t.Cleanup(s.close)
	s.reopen()
	return s
}

func (s *subject) close() {
	if store := s.store; store != nil {
		s.store = nil
		s.check("Close", store.Close())
	}
}

func (s *subject) reopen() {
	s.close()
	store, err := s.openFolder(s.home)
	s.check("opening the store", err)
	s.store = store
}

func (s *subject) check(what string, err error) {
	s.Helper()
	if err != nil {
		s.Fatalf("%s: %v", what, err)
	}
}

func (s *subject) commit(entries ...tape.Entry) {
	s.Helper()
	s.check("Commit", s.store.Commit(tape.Batch{Entries: entries}))
}

func (s *subject) read(q tape.Query) []tape.Entry {
	s.Helper()
	found, err := s.store.Read(q)
	s.check("Read", err)
	return found
}

func (s *subject) records(space, prefix string) []tape.Record {
	s.Helper()
	found, err := s.store.Records(space, prefix)
	s.check("Records", err)
	return found
}

func (s *subject) search(words string, limit int) []string {
	s.Helper()
	found, err := s.store.Search(words, limit)
	s.check("Search", err)
	return texts(found)
}

// same ends the test at the first difference between two lists.
func same[T any](s *subject, what string, got, want []T) {
	s.Helper()
	for i := range max(len(got), len(want)) {
		if g, w := item(got, i), item(want, i); g != w {
			s.Fatalf("%s gives %d, and should give %d; at index %d\n got: %.400s\nwant: %.400s", what, len(got), len(want), i, g, w)
		}
	}
}

func item[T any](list []T, i int) string {
	if i >= len(list) {
		return "nothing"
	}
	var v any = list[i]
	if e, ok := v.(tape.Entry); ok {
		e.Time = e.Time.UTC() // a store need not keep the zone
		v = e
	}
	text, err := json.Marshal(v)
	if err != nil {
		return fmt.Sprint(v, err)
	}
	return string(text)
}

func said(session tape.Session, text ...string) tape.Entry {
	at := time.Date(2030, time.June, 14, 12, 0, 0, 123e6, time.FixedZone("", 3600))
	return tape.Entry{Session: session, Time: at, Kind: tape.Message, Role: tape.User, Text: strings.Join(text, " ")}
}

func anchor(session tape.Session, summary string) tape.Entry {
	e := said(session, summary)
	e.Kind, e.Role = tape.Anchor, ""
	return e
}

func texts(entries []tape.Entry) (texts []string) {
	for _, e := range entries {
		texts = append(texts, e.Text)
	}
	return texts
}
