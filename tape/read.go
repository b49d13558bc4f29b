package tape

import (
	"iter"
	"slices"
)

// Context is what a session remembers: its last anchor, if it has one, and the
// newest entries after it, less those that are aside. An anchor made during a
// turn stands only for what came before that turn.
func Context(s Store, session Session) ([]Entry, error) {
	anchor, err := s.Read(Query{Session: session, Anchors: true, Newest: true, Limit: 1})
	if err != nil {
		return nil, err
	}
	var begun []Entry
	rest := Query{Session: session, Newest: true}
	if len(anchor) > 0 {
		rest.After = anchor[0].ID
		if begun, err = turnBefore(s, anchor[0]); err != nil {
			return nil, err
		}
	}
	entries, err := s.Read(rest)
	entries = slices.DeleteFunc(slices.Concat(begun, entries), func(e Entry) bool { return e.Aside || e.Kind == Anchor })
	return slices.Concat(anchor, entries), err
}

// turnBefore is the part of e's turn that precedes it.
func turnBefore(s Store, e Entry) (begun []Entry, err error) {
	for q := (Query{Session: e.Session, Before: e.ID, Newest: true, Limit: 8}); e.Turn != ""; q.Before = begun[0].ID {
		page, err := s.Read(q)
		own := slices.DeleteFunc(page, func(other Entry) bool { return other.Turn != e.Turn })
		begun = slices.Concat(own, begun)
		if len(own) < q.Limit {
			return begun, err
		}
	}
	return nil, nil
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
