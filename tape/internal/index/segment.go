package index

import (
	"encoding/binary"
	"maps"
	"slices"

	bolt "go.etcd.io/bbolt"
)

// tableKey holds a segment's table of texts. No term is like it.
var tableKey = []byte{0}

// table has a row for each text of a segment: its ID, its checksum and its number of words.
type table []byte

const rowSize = 8 + 4 + 2

func (t table) rows() int          { return len(t) / rowSize }
func (t table) id(row int) uint64  { return binary.BigEndian.Uint64(t[row*rowSize:]) }
func (t table) sum(row int) uint32 { return binary.BigEndian.Uint32(t[row*rowSize+8:]) }
func (t table) words(row int) int  { return int(binary.BigEndian.Uint16(t[row*rowSize+12:])) }

// postings lists the rows that have a term: a count, then for each row twice
// the step from the one before, plus 1 if the number of times follows. All are varints.
type postings []byte

func (p postings) count() int {
	n, _ := binary.Uvarint(p)
	return int(n)
}

// all yields each row, and how many times it has the term.
func (p postings) all(yield func(row, times int) bool) {
	next := func() int {
		v, size := binary.Uvarint(p)
		p = p[size:]
		return int(v)
	}
	for left, row := next(), 0; left > 0 && len(p) > 0; left-- {
		step, times := next(), 1
		if step&1 != 0 {
			times = next()
		}
		if row += step >> 1; !yield(row, times) {
			return
		}
	}
}

// segment is the index of a run of texts, while it is in memory.
type segment struct {
	table table
	terms map[string]*list
	size  int // postings in all
}

type list struct {
	count, last int
	steps       []byte
}

func (l *list) postings() postings {
	return append(binary.AppendUvarint(nil, uint64(l.count)), l.steps...)
}

func newSegment() *segment { return &segment{terms: map[string]*list{}} }

func (s *segment) post(term string, row, times int) {
	l := s.terms[term]
	if l == nil {
		l = new(list)
		s.terms[term] = l
	}
	if step := uint64(row-l.last) << 1; times == 1 {
		l.steps = binary.AppendUvarint(l.steps, step)
	} else {
		l.steps = binary.AppendUvarint(binary.AppendUvarint(l.steps, step|1), uint64(times))
	}
	l.count, l.last = l.count+1, row
	s.size++
}

// add appends a text, and notes the stems of its words. One with no words gets no row.
func (s *segment) add(t Text, stems map[string]string) {
	found, sum := words(t.Text)
	if len(found) == 0 {
		return
	}
	times := map[string]int{}
	for _, word := range found {
		if stems[word] == "" {
			stems[word] = stem(word)
		}
		times[stems[word]]++
	}
	for term, n := range times {
		s.post(term, s.table.rows(), n)
	}
	s.table = binary.BigEndian.AppendUint64(s.table, t.ID)
	s.table = binary.BigEndian.AppendUint32(s.table, sum)
	s.table = binary.BigEndian.AppendUint16(s.table, uint16(min(len(found), 1<<16-1)))
}

// extend appends a whole segment, given by its keys and values in order.
func (s *segment) extend(forEach func(func(key, value []byte) error) error) error {
	base := s.table.rows()
	return forEach(func(key, value []byte) error {
		if slices.Equal(key, tableKey) {
			s.table = append(s.table, value...)
			return nil
		}
		term := string(key)
		for row, times := range postings(value).all {
			s.post(term, base+row, times)
		}
		return nil
	})
}

// forEach gives the keys and values as they are stored.
func (s *segment) forEach(visit func(key, value []byte) error) error {
	if err := visit(tableKey, s.table); err != nil {
		return err
	}
	for _, term := range slices.Sorted(maps.Keys(s.terms)) {
		if err := visit([]byte(term), s.terms[term].postings()); err != nil {
			return err
		}
	}
	return nil
}

func (s *segment) store(segments *bolt.Bucket) error {
	b, err := segments.CreateBucket(s.table[:8]) // its first ID
	if err != nil {
		return err
	}
	b.FillPercent = 1 // it never changes
	if err := b.SetSequence(uint64(s.size)); err != nil {
		return err
	}
	return s.forEach(b.Put)
}
