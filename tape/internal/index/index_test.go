package index

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/agnivade/levenshtein"
	bolt "go.etcd.io/bbolt"

	"example.com/peep/internal/rig"
)

// begin gives a transaction with an empty index, which is never committed.
func begin(t *testing.T) *bolt.Tx {
	db, err := bolt.Open(filepath.Join(t.TempDir(), "db"), 0o600, nil)
	rig.Check(t, err)
	tx, err := db.Begin(true)
	rig.Check(t, err)
	t.Cleanup(func() { rig.Check(t, errors.Join(tx.Rollback(), db.Close())) })
	rig.Check(t, Create(tx))
	return tx
}

func TestNeighboursAgreeWithEditDistance(t *testing.T) {
	random, tx := rand.New(rand.NewPCG(7, 8)), begin(t)
	var known []string
	for range 600 {
		word := make([]rune, 3+random.IntN(4))
		for i := range word {
			word[i] = []rune("kqzжя")[random.IntN(5)]
		}
		known = append(known, string(word))
	}
	rig.Check(t, Add(tx, []Text{{1, strings.Join(known, " ")}}))
	set := func(list []string) []string { return slices.Compact(slices.Sorted(slices.Values(list))) }
	for _, word := range known[:200] {
		w := []rune(word)
		want := slices.DeleteFunc(slices.Clone(known), func(other string) bool {
			near := levenshtein.ComputeDistance(word, other) == 1
			for i := 1; i < len(w) && other != word; i++ {
				near = near || other == string(w[:i-1])+string(w[i])+string(w[i-1])+string(w[i+1:])
			}
			return !near || max(len(w), len([]rune(other))) < shortestTypo
		})
		rig.Equal(t, set(neighbours(tx.Bucket(vocabularyBucket), word)), set(want))
	}
}

func TestSegmentsStayFewAndBounded(t *testing.T) {
	tx, filler := begin(t), fmt.Sprint(rand.New(rand.NewPCG(1, 1)).Perm(4000))
	for id := range uint64(100) {
		rig.Check(t, Add(tx, []Text{{id + 1, fmt.Sprintf("%s n%d", filler, id+1)}}))
	}
	var sizes []uint64
	segments := tx.Bucket(segmentsBucket)
	rig.Check(t, segments.ForEachBucket(func(name []byte) error {
		sizes = append(sizes, segments.Bucket(name).Sequence())
		return nil
	}))
	if len(sizes) > 8 || slices.Max(sizes) > fullSegment {
		t.Errorf("the segments have %v postings", sizes)
	}
	rig.Equal(t, Search(tx, "n1 n50 n100", 5), []uint64{100, 50, 1})
}

func TestCheckFindsFaults(t *testing.T) {
	texts := []Text{{1, "green apples"}, {2, "the"}, {3, "red apples"}}
	first := func(tx *bolt.Tx) *bolt.Bucket { return tx.Bucket(segmentsBucket).Bucket([]byte{7: 3}) }
	for _, c := range []struct {
		want  string
		spoil func(*bolt.Tx) error
	}{
		{"differs", func(tx *bolt.Tx) error { return first(tx).Delete([]byte("red")) }},
		{"differs", func(tx *bolt.Tx) error { return first(tx).Put([]byte("red"), []byte{1, 0}) }},
		{"differs", func(tx *bolt.Tx) error { return first(tx).Put([]byte("blue"), []byte{1, 0}) }},
		{"lacks a word", func(tx *bolt.Tx) error { return tx.Bucket(vocabularyBucket).Delete([]byte("apples")) }},
		{"entry 1 is not in", func(tx *bolt.Tx) error { return tx.Bucket(segmentsBucket).DeleteBucket([]byte{7: 3}) }},
	} {
		tx := begin(t)
		rig.Check(t, Add(tx, texts))
		rig.Check(t, Check(tx, slices.Values(texts)))
		rig.Check(t, c.spoil(tx))
		rig.WantError(t, Check(tx, slices.Values(texts)), c.want)
	}
}

// With room for every text there is no bar to beat, and so no list goes unread.
func TestSkippingListsChangesNoResult(t *testing.T) {
	random, tx := rand.New(rand.NewPCG(9, 10)), begin(t)
	zipf := rand.NewZipf(random, 1.1, 1, 300)
	say := func() (s string) {
		for range 1 + random.IntN(8) {
			word := []byte("kkkk")
			for i, n := 0, zipf.Uint64(); n > 0; i, n = i+1, n/5 {
				word[i] = "kqzxv"[n%5]
			}
			s += string(word) + " "
		}
		return s
	}
	var id uint64
	for size := 1000; size > 0; size /= 3 { // a segment each
		texts := make([]Text, size)
		for i := range texts {
			id++
			texts[i] = Text{id, say()}
		}
		rig.Check(t, Add(tx, texts))
	}
	for range 100 {
		query := say()
		all := Search(tx, query, int(id))
		rig.Equal(t, Search(tx, query, 3), all[:min(3, len(all))])
	}
}
