// Package index is the tape's full-text index, in two buckets of its file.
//
// One tree of terms would cost a commit a scattered page for each word. So each
// commit writes a small segment, an index of its own texts alone, and takes in
// the newest segments while they are not much larger. A text is thus rewritten
// about a dozen times, in order, until it rests in a segment of full size.
//
// Beside the segments is the vocabulary: each word as it was spelled, written
// once. It is where a search finds a word's typos.
package index

import (
	"bytes"
	"errors"
	"fmt"
	"iter"
	"maps"
	"slices"

	bolt "go.etcd.io/bbolt"
)

var (
	segmentsBucket   = []byte("index") // first ID → term → postings
	vocabularyBucket = []byte("words") // word → nothing
)

// fullSegment is in postings. It bounds the memory and the time of one commit.
const fullSegment = 200_000

// Text is what can be found.
type Text struct {
	ID   uint64
	Text string
}

// Create makes an empty index.
func Create(tx *bolt.Tx) error {
	_, err := tx.CreateBucket(segmentsBucket)
	_, err2 := tx.CreateBucket(vocabularyBucket)
	return errors.Join(err, err2)
}

// Add indexes texts, whose IDs must rise and be above all before them.
func Add(tx *bolt.Tx, texts []Text) error {
	fresh, stems := newSegment(), map[string]string{}
	for _, t := range texts {
		fresh.add(t, stems)
	}
	if fresh.size == 0 {
		return nil
	}
	vocabulary := tx.Bucket(vocabularyBucket)
	for _, word := range slices.Sorted(maps.Keys(stems)) {
		if spelled(word) && vocabulary.Get([]byte(word)) == nil {
			if err := vocabulary.Put([]byte(word), []byte{}); err != nil {
				return err
			}
		}
	}
	return merge(tx.Bucket(segmentsBucket), fresh)
}

func merge(segments *bolt.Bucket, fresh *segment) error {
	var taken [][]byte
	c, size := segments.Cursor(), fresh.size
	for name, _ := c.Last(); name != nil; name, _ = c.Prev() {
		its := int(segments.Bucket(name).Sequence())
		if its > 2*size || its+size > fullSegment {
			break
		}
		taken, size = append(taken, name), size+its
	}
	merged := newSegment()
	for _, name := range slices.Backward(taken) {
		if err := errors.Join(merged.extend(segments.Bucket(name).ForEach), segments.DeleteBucket(name)); err != nil {
			return err
		}
	}
	if err := merged.extend(fresh.forEach); err != nil {
		return err
	}
	return merged.store(segments)
}

// Check builds each segment anew from all the texts, in order, and compares the two.
func Check(tx *bolt.Tx, texts iter.Seq[Text]) error {
	next, stop := iter.Pull(texts)
	defer stop()
	segments, vocabulary := tx.Bucket(segmentsBucket), tx.Bucket(vocabularyBucket)
	build := func(rows int) (*segment, map[string]string) {
		s, stems := newSegment(), map[string]string{}
		for s.table.rows() < rows {
			t, ok := next()
			if !ok {
				break
			}
			s.add(t, stems)
		}
		return s, stems
	}
	err := segments.ForEachBucket(func(name []byte) error {
		stored := segments.Bucket(name)
		want, stems := build(table(stored.Get(tableKey)).rows())
		for word := range stems {
			if spelled(word) && vocabulary.Get([]byte(word)) == nil {
				return errors.New("the search index lacks a word")
			}
		}
		wrong := fmt.Errorf("the search index differs from the entries from %d on", table(name).id(0))
		c := stored.Cursor()
		k, v := c.First()
		err := want.forEach(func(key, value []byte) error {
			if !bytes.Equal(k, key) || !bytes.Equal(v, value) {
				return wrong
			}
			k, v = c.Next()
			return nil
		})
		if k != nil {
			return wrong
		}
		return err
	})
	if rest, _ := build(1); err == nil && rest.size > 0 {
		return fmt.Errorf("entry %d is not in the search index", rest.table.id(0))
	}
	return err
}
