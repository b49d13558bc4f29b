package tape

import (
	"slices"
	"sort"
	"strings"
)

// maxHeld is the bytes of entries, and of records, that wait in memory for the disk.
const maxHeld = 2 << 20

// held is what could not be written, and why. Readers share it, so it is
// replaced and never changed.
type held struct {
	Batch
	fault error
	last  ID // given out so far
}

// with adds a batch that the file would have taken. The oldest turns make room.
func (h held) with(b Batch) (*held, error) {
	h.Entries, h.Records = slices.Clone(h.Entries), slices.Clone(h.Records)
	for _, e := range b.Entries {
		value, err := encode(e)
		if err != nil {
			return nil, err
		}
		h.last++
		h.Entries = append(h.Entries, salvage(h.last.key(), value))
	}
	var size int64
	for i, e := range slices.Backward(h.Entries) {
		if size += weigh(e); size > maxHeld {
			h.Entries = slices.DeleteFunc(h.Entries[i+1:], func(rest Entry) bool { return e.Turn != "" && rest.Turn == e.Turn })
			break
		}
	}
	for _, r := range b.Records {
		if err := r.validate(); err != nil {
			return nil, err
		}
		h.Records = slices.DeleteFunc(h.Records, func(old Record) bool { return old.Space == r.Space && old.Key == r.Key })
		h.Records = append(h.Records, Record{r.Space, r.Key, slices.Clone(r.Value)})
	}
	size = 0
	for _, r := range h.Records {
		if size += int64(len(r.Key) + len(r.Value)); size > maxHeld {
			return nil, h.fault
		}
	}
	return &h, nil
}

// read completes what the file gave for q.
func (h *held) read(q Query, found []Entry) []Entry {
	if h == nil {
		return found
	}
	for _, e := range h.Entries {
		written := len(found) > 0 && e.ID <= found[len(found)-1].ID // since h was loaded
		if !written && e.ID > q.After && (q.Before == 0 || e.ID < q.Before) &&
			(q.Session == "" || e.Session == q.Session) && (!q.Anchors || e.Kind == Anchor) {
			e.Data, e.Opaque = slices.Clone(e.Data), slices.Clone(e.Opaque)
			found = append(found, e)
		}
	}
	extra := max(len(found)-q.Limit, 0)
	if q.Newest {
		return found[extra:]
	}
	return found[:len(found)-extra]
}

// records brings up to date those that the file gave.
func (h *held) records(space, prefix string, found []Record) []Record {
	if h == nil {
		return found
	}
	for _, r := range h.Records {
		if r.Space != space || !strings.HasPrefix(r.Key, prefix) {
			continue
		}
		found = slices.DeleteFunc(found, func(old Record) bool { return old.Key == r.Key })
		if r.Value != nil {
			found = append(found, Record{space, r.Key, slices.Clone(r.Value)})
		}
	}
	sort.Slice(found, func(i, j int) bool { return found[i].Key < found[j].Key })
	return found
}
