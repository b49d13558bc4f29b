package index

import (
	"slices"
	"sort"
)

const (
	saturation   = 1.2 // BM25's k1
	lengthWeight = 0.3 // and its b: low, or a summary would never be found
	usualLength  = 10  // words, less stop words
	recencyBonus = 0.1 // for the newest text over the oldest
)

// rank scores a segment at a time, newest first, so its memory does not grow with the tape.
func (s *search) rank(plan []sought, limit int) []uint64 {
	// ahead[i] is the most that the words from i on can add to a score.
	ahead := make([]float64, len(plan)+1)
	for i, w := range slices.Backward(plan) {
		for _, t := range w.terms {
			ahead[i] = max(ahead[i], ahead[i+1]+t.weight)
		}
	}
	var sheet sheet
	top, older := podium{limit: limit}, s.texts
	for i, table := range slices.Backward(s.tables) {
		older -= table.rows()
		recency := func(row int) float64 { return 1 + recencyBonus*float64(older+row)/float64(s.texts) }
		bar := top.bar() / recency(table.rows())
		sheet.reset(table)
		// The common words come last. As a rule no row can then reach the bar, and their long lists go unread.
		for word := 0; word < len(plan) && sheet.highest+ahead[word] > bar; word++ {
			for _, t := range plan[word].terms {
				sheet.add(word, t.in[i], t.weight, bar-ahead[word])
			}
		}
		rows := slices.DeleteFunc(slices.Clone(sheet.scored), func(row int) bool { return sheet.rows[row].total <= bar })
		slices.Sort(rows)
		for _, row := range slices.Backward(rows) {
			top.offer(hit{sheet.rows[row].total * recency(row), table.id(row), table.sum(row)})
		}
	}
	ids := make([]uint64, len(top.hits))
	for i, h := range top.hits {
		ids[i] = h.id
	}
	return ids
}

// sheet holds the scores of one segment's rows.
type sheet struct {
	table   table
	rows    []tally
	scored  []int // the rows that have any
	highest float64
}

type tally struct {
	total  float64
	before float64 // the total without word, of whose terms only the best counts
	word   int
}

func (s *sheet) reset(t table) {
	for _, row := range s.scored {
		s.rows[row] = tally{}
	}
	if more := t.rows() - len(s.rows); more > 0 {
		s.rows = append(s.rows, make([]tally, more)...)
	}
	s.table, s.scored, s.highest = t, s.scored[:0], 0
}

// add scores a term of a word, in the rows whose score is at least floor.
func (s *sheet) add(word int, in postings, weight, floor float64) {
	for row, times := range in.all {
		t := &s.rows[row]
		if t.total < floor {
			continue
		}
		if t.total == 0 {
			s.scored = append(s.scored, row)
		}
		if t.word != word {
			t.word, t.before = word, t.total
		}
		damping := saturation * (1 - lengthWeight + lengthWeight/usualLength*float64(s.table.words(row)))
		t.total = max(t.total, t.before+weight*float64(times)/(float64(times)+damping))
		s.highest = max(s.highest, t.total)
	}
}

// podium keeps the best hits, in order. Of those that are the same, it keeps the first.
type podium struct {
	limit int
	hits  []hit
}

type hit struct {
	score float64
	id    uint64
	sum   uint32
}

// bar is the score to beat.
func (p *podium) bar() float64 {
	if len(p.hits) < p.limit {
		return 0
	}
	return p.hits[p.limit-1].score
}

func (p *podium) offer(h hit) {
	if h.score > p.bar() && !slices.ContainsFunc(p.hits, func(other hit) bool { return other.sum == h.sum }) {
		p.hits = slices.Insert(p.hits, sort.Search(len(p.hits), func(i int) bool { return p.hits[i].score < h.score }), h)
		p.hits = p.hits[:min(len(p.hits), p.limit)]
	}
}
