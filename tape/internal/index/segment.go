package index

import (
	"encoding/binary"
	"maps"
	"slices"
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

// list is postings in the making.
type list struct {
	count, last int
	steps       []byte
}

func (l *list) post(row, times int) {
	if step := uint64(row-l.last) << 1; times == 1 {
		l.steps = binary.AppendUvarint(l.steps, step)
	} else {
		l.steps = binary.AppendUvarint(binary.AppendUvarint(l.steps, step|1), uint64(times))
	}
	l.count, l.last = l.count+1, row
}

func (l *list) postings() postings {
	return append(binary.AppendUvarint(make([]byte, 0, len(l.steps)+3), uint64(l.count)), l.steps...)
}

// segment is the index of a run of texts, while it is in memory.
type segment struct {
	table table
	terms map[string]*list
	size  int // postings in all
}

func newSegment() *segment { return &segment{terms: map[string]*list{}} }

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
		if s.terms[term] == nil {
			s.terms[term] = new(list)
		}
		s.terms[term].post(s.table.rows(), n)
	}
	s.size += len(times)
	s.table = binary.BigEndian.AppendUint64(s.table, t.ID)
	s.table = binary.BigEndian.AppendUint32(s.table, sum)
	s.table = binary.BigEndian.AppendUint16(s.table, uint16(min(len(found), 1<<16-1)))
}

// read gives the keys and values as they are stored.
func (s *segment) read() *source {
	terms := slices.Sorted(maps.Keys(s.terms))
	return &source{key: tableKey, value: s.table, next: func() (key, value []byte) {
		if len(terms) > 0 {
			key, value, terms = []byte(terms[0]), s.terms[terms[0]].postings(), terms[1:]
		}
		return key, value
	}}
}
