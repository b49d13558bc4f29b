package tape

import (
	"iter"
	"slices"
)

// Context is what a session remembers: its last anchor, if it has one, and the
// newest entries after it.
func Context(s Store, session Session) ([]Entry, error) {
	anchor, err := s.Read(Query{Session: session, Anchors: true, Newest: true, Limit: 1})
	if err != nil {
		return nil, err
	}
	rest := Query{Session: session, Newest: true}
	if len(anchor) > 0 {
		rest.After = anchor[0].ID
	}
	entries, err := s.Read(rest)
	return slices.Concat(anchor, entries), err
}

// All walks one session, or with "" the whole tape, a page at a time. An error
// is the last thing it yields.
func All(s Store, session Session) iter.Seq2[Entry, error] {
	const page = 100
	return func(yield func(Entry, error) bool) {
		for q := (Query{Session: session, Limit: page}); ; {
			entries, err := s.Read(q)
			if err != nil {
				yield(Entry{}, err)
				return
			}
			for _, e := range entries {
				if !yield(e, nil) {
					return
				}
				q.After = e.ID
			}
			if len(entries) < page {
				return
			}
		}
	}
}
