package index

import (
	"bytes"
	"errors"
	"slices"

	bolt "go.etcd.io/bbolt"
)

// fullSegment is in postings. It bounds the memory and the time of one commit.
const fullSegment = 200_000

// source is a segment being read in order of its keys.
type source struct {
	key, value []byte // nil at the end
	next       func() (key, value []byte)
	base       int // where its rows start, once merged
}

func (s *source) advance() { s.key, s.value = s.next() }

func read(b *bolt.Bucket) *source {
	c := b.Cursor()
	key, value := c.First()
	return &source{key: key, value: value, next: c.Next}
}

// store adds a segment, merged with the newest ones while they are not much larger.
func store(segments *bolt.Bucket, fresh *segment) error {
	var taken [][]byte
	c, size, sources := segments.Cursor(), fresh.size, []*source{fresh.read()}
	for name, _ := c.Last(); name != nil; name, _ = c.Prev() {
		b := segments.Bucket(name)
		its := int(b.Sequence())
		if its > 2*size || its+size > fullSegment {
			break
		}
		taken = append(taken, name)
		sources = slices.Insert(sources, 0, read(b))
		size += its
	}
	merged, err := segments.CreateBucket(fresh.table[len(fresh.table)-rowSize:][:8]) // the last ID
	if err != nil {
		return err
	}
	merged.FillPercent = 1 // it never changes
	err = errors.Join(merged.SetSequence(uint64(size)), merge(merged, sources))
	for _, name := range taken {
		err = errors.Join(err, segments.DeleteBucket(name))
	}
	return err
}

func merge(into *bolt.Bucket, sources []*source) error {
	var all table
	for _, s := range sources {
		s.base, all = all.rows(), append(all, s.value...)
		s.advance()
	}
	var l list
	for key, value := tableKey, []byte(all); key != nil; value = l.postings() {
		if err := into.Put(key, value); err != nil {
			return err
		}
		key, l = nil, list{steps: l.steps[:0]}
		for _, s := range sources {
			if s.key != nil && (key == nil || bytes.Compare(s.key, key) < 0) {
				key = s.key
			}
		}
		for _, s := range sources {
			if key != nil && bytes.Equal(s.key, key) {
				for row, times := range postings(s.value).all {
					l.post(s.base+row, times)
				}
				s.advance()
			}
		}
	}
	return nil
}
