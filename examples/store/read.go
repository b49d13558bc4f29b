package main

import (
	"bytes"
	"maps"
	"slices"
	"strings"
	"unicode"

	"example.com/peep/tape"
)

func (s *store) Read(q tape.Query) ([]tape.Entry, error) {
	found := s.pick(func(e tape.Entry) bool {
		return e.ID > q.After && (q.Before == 0 || e.ID < q.Before) &&
			(q.Session == "" || e.Session == q.Session) && (!q.Anchors || e.Kind == tape.Anchor)
	})
	if q.Limit <= 0 || q.Limit > tape.MaxRead {
		q.Limit = tape.MaxRead
	}
	if q.Newest {
		return found[max(0, len(found)-q.Limit):], nil
	}
	return found[:min(q.Limit, len(found))], nil
}

// Search ranks by how many of the words an entry has, and then by how new it is.
func (s *store) Search(query string, limit int) ([]tape.Entry, error) {
	wanted, score := words(query), map[tape.ID]int{}
	found := s.pick(func(e tape.Entry) bool {
		if e.Kind != tape.Message && e.Kind != tape.Anchor || e.Aside || e.Failed || e.Level == "guest" {
			return false
		}
		has := words(e.Text)
		for _, word := range wanted {
			if slices.Contains(has, word) {
				score[e.ID]++
			}
		}
		return score[e.ID] > 0
	})
	slices.Reverse(found)
	slices.SortStableFunc(found, func(a, b tape.Entry) int { return score[b.ID] - score[a.ID] })
	return found[:min(max(limit, 0), len(found))], nil
}

func words(text string) []string {
	return strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.In(r, unicode.Letter, unicode.Number) })
}

// pick gives the caller its own copies.
func (s *store) pick(wanted func(tape.Entry) bool) (found []tape.Entry) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	for _, e := range s.entries {
		if wanted(e) {
			e.Data, e.Opaque = bytes.Clone(e.Data), bytes.Clone(e.Opaque)
			found = append(found, e)
		}
	}
	return found
}

func (s *store) Records(space, prefix string) (found []tape.Record, _ error) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	for _, key := range slices.Sorted(maps.Keys(s.records[space])) {
		if strings.HasPrefix(key, prefix) {
			found = append(found, tape.Record{Space: space, Key: key, Value: bytes.Clone(s.records[space][key])})
		}
	}
	return found, nil
}
