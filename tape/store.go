package tape

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	bolt "go.etcd.io/bbolt"

	"example.com/peep/tape/internal/index"
)

var _ Store = (*File)(nil)

// number gives a copy of the entries their IDs.
func number(tx *bolt.Tx, entries []Entry) ([]Entry, error) {
	entries = slices.Clone(entries)
	for i := range entries {
		id, err := tx.Bucket(entriesBucket).NextSequence()
		if err != nil {
			return nil, err
		}
		entries[i].ID = ID(id)
	}
	return entries, nil
}

// restore stores a batch whose entries keep their IDs, as far as those are still free.
func restore(tx *bolt.Tx, b Batch) error {
	bucket := tx.Bucket(entriesBucket)
	b.Entries = slices.Clone(b.Entries)
	last := ID(bucket.Sequence())
	for i, e := range b.Entries {
		last = max(e.ID, last+1)
		b.Entries[i].ID = last
	}
	return errors.Join(bucket.SetSequence(uint64(last)), write(tx, b))
}

// write stores a batch whose entries have their IDs.
func write(tx *bolt.Tx, b Batch) error {
	var texts []index.Text
	for _, e := range b.Entries {
		if err := putEntry(tx, e); err != nil {
			return err
		}
		if e.searchable() {
			texts = append(texts, e.text())
		}
	}
	for _, r := range b.Records {
		if err := putRecord(tx, r); err != nil {
			return err
		}
	}
	return index.Add(tx, texts)
}

func putEntry(tx *bolt.Tx, e Entry) error {
	value, err := encode(e)
	if err != nil {
		return err
	}
	entries, key := tx.Bucket(entriesBucket), e.ID.key()
	entries.FillPercent = 1 // keys only grow, so no page needs room to spare
	for _, name := range indexesOf(e) {
		ids, err := tx.Bucket(name).CreateBucketIfNotExists([]byte(e.Session))
		if err != nil {
			return err
		}
		ids.FillPercent = 1
		if err := ids.Put(key, []byte{}); err != nil {
			return err
		}
	}
	return entries.Put(key, value)
}

func indexesOf(e Entry) [][]byte {
	if e.Kind == Anchor {
		return [][]byte{sessionsBucket, anchorsBucket}
	}
	return [][]byte{sessionsBucket}
}

func (r Record) validate() error {
	if len(r.Value) > MaxEntry {
		return fmt.Errorf("the record %s/%s has %d bytes: the limit is %d", r.Space, r.Key, len(r.Value), MaxEntry)
	}
	if r.Space == "" || r.Key == "" && r.Value != nil || max(len(r.Space), len(r.Key)) > bolt.MaxKeySize {
		return fmt.Errorf("%.40q cannot name a record of %.40q: give each 1 to %d bytes", r.Key, r.Space, bolt.MaxKeySize)
	}
	return nil
}

func putRecord(tx *bolt.Tx, r Record) error {
	if err := r.validate(); err != nil {
		return err
	}
	space, err := tx.Bucket(recordsBucket).CreateBucketIfNotExists([]byte(r.Space))
	if err != nil {
		return err
	}
	if r.Value == nil {
		return space.Delete([]byte(r.Key))
	}
	return space.Put([]byte(r.Key), r.Value)
}

// Read implements [Store].
func (f *File) Read(q Query) (found []Entry, err error) {
	if q.Limit <= 0 || q.Limit > MaxRead {
		q.Limit = MaxRead
	}
	h, err := f.read(func(tx *bolt.Tx) error {
		found = load(tx, keys(tx, q))
		return nil
	})
	return h.read(q, found), err
}

func load(tx *bolt.Tx, keys [][]byte) (found []Entry) {
	entries := tx.Bucket(entriesBucket)
	for _, key := range keys {
		found = append(found, salvage(key, entries.Get(key)))
	}
	return found
}

// keys finds the entries that q picks, touching no others.
func keys(tx *bolt.Tx, q Query) (picked [][]byte) {
	ids := tx.Bucket(entriesBucket)
	if q.Anchors {
		ids = tx.Bucket(anchorsBucket).Bucket([]byte(q.Session))
	} else if q.Session != "" {
		ids = tx.Bucket(sessionsBucket).Bucket([]byte(q.Session))
	}
	if ids == nil {
		return nil
	}
	c, before := ids.Cursor(), cmp.Or(q.Before, math.MaxUint64)
	key, _ := c.Seek((q.After + 1).key())
	step := c.Next
	if q.Newest {
		if key, _ = c.Seek(before.key()); key == nil {
			key, _ = c.Last()
		} else {
			key, _ = c.Prev()
		}
		step = c.Prev
	}
	for ; key != nil && idOf(key) > q.After && idOf(key) < before && len(picked) < q.Limit; key, _ = step() {
		picked = append(picked, key)
	}
	if q.Newest {
		slices.Reverse(picked)
	}
	return picked
}

// Records implements [Store].
func (f *File) Records(space, prefix string) (found []Record, err error) {
	h, err := f.read(func(tx *bolt.Tx) error {
		bucket := tx.Bucket(recordsBucket).Bucket([]byte(space))
		found = nil
		if bucket == nil {
			return nil
		}
		c := bucket.Cursor()
		for k, v := c.Seek([]byte(prefix)); k != nil && bytes.HasPrefix(k, []byte(prefix)); k, v = c.Next() {
			found = append(found, Record{space, string(k), bytes.Clone(v)})
		}
		return nil
	})
	return h.records(space, prefix, found), err
}
