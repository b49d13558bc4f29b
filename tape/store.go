package tape

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"slices"

	bolt "go.etcd.io/bbolt"
)

var _ Store = (*File)(nil)

// Commit implements [Store].
func (f *File) Commit(b Batch) error {
	if len(b.Entries)+len(b.Records) == 0 {
		return nil
	}
	return f.guard(func() error {
		err := f.db.Update(func(tx *bolt.Tx) error {
			for _, e := range b.Entries {
				if err := appendEntry(tx, e); err != nil {
					return err
				}
			}
			for _, r := range b.Records {
				if err := putRecord(tx, r); err != nil {
					return err
				}
			}
			return nil
		})
		if err != nil {
			return fmt.Errorf("cannot write to the tape: %w", err)
		}
		return nil
	})
}

func appendEntry(tx *bolt.Tx, e Entry) error {
	value, err := encode(e)
	if err != nil {
		return err
	}
	entries := tx.Bucket(entriesBucket)
	entries.FillPercent = 1 // keys only grow, so no page needs room to spare
	id, err := entries.NextSequence()
	if err != nil {
		return err
	}
	key := ID(id).key()
	for _, name := range indexesOf(e) {
		index, err := tx.Bucket(name).CreateBucketIfNotExists([]byte(e.Session))
		if err != nil {
			return err
		}
		index.FillPercent = 1
		if err := index.Put(key, []byte{}); err != nil {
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

func putRecord(tx *bolt.Tx, r Record) error {
	if len(r.Value) > MaxEntry {
		return fmt.Errorf("the record %s/%s has %d bytes: the limit is %d", r.Space, r.Key, len(r.Value), MaxEntry)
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
	err = f.view(func(tx *bolt.Tx) error {
		entries := tx.Bucket(entriesBucket)
		for _, key := range keys(tx, q) {
			e, err := decode(key, entries.Get(key))
			if err != nil {
				return f.damaged(err)
			}
			found = append(found, e)
		}
		return nil
	})
	return found, err
}

// keys finds the entries that q picks, touching no others.
func keys(tx *bolt.Tx, q Query) (picked [][]byte) {
	index := tx.Bucket(entriesBucket)
	if q.Anchors {
		index = tx.Bucket(anchorsBucket).Bucket([]byte(q.Session))
	} else if q.Session != "" {
		index = tx.Bucket(sessionsBucket).Bucket([]byte(q.Session))
	}
	if index == nil {
		return nil
	}
	c, before := index.Cursor(), cmp.Or(q.Before, math.MaxUint64)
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
	err = f.view(func(tx *bolt.Tx) error {
		bucket := tx.Bucket(recordsBucket).Bucket([]byte(space))
		if bucket == nil {
			return nil
		}
		c := bucket.Cursor()
		for k, v := c.Seek([]byte(prefix)); k != nil && bytes.HasPrefix(k, []byte(prefix)); k, v = c.Next() {
			found = append(found, Record{space, string(k), bytes.Clone(v)})
		}
		return nil
	})
	return found, err
}
