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
	segmentsBucket   = []byte("index") // last ID → term → postings
	vocabularyBucket = []byte("words") // word → nothing
)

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
	return store(tx.Bucket(segmentsBucket), fresh)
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
		for a, b := read(stored), want.read(); a.key != nil || b.key != nil; {
			if !bytes.Equal(a.key, b.key) || !bytes.Equal(a.value, b.value) {
				return fmt.Errorf("the search index differs from the entries up to %d", table(name).id(0))
			}
			a.advance()
			b.advance()
		}
		return nil
	})
	if rest, _ := build(1); err == nil && rest.size > 0 {
		return fmt.Errorf("entry %d is not in the search index", rest.table.id(0))
	}
	return err
}
