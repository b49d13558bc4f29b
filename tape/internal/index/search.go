package index

import (
	"cmp"
	"math"
	"slices"
	"sort"

	bolt "go.etcd.io/bbolt"
)

// What one search may spend. The rarest words have the first claim on each.
const (
	mostWords    = 128     // of the query
	mostTypos    = 96      // looked up
	mostPostings = 500_000 // scored
)

// The ranking is BM25 with the rarity squared, so that one rare word outweighs several common ones.
const (
	saturation   = 1.2 // k1
	lengthWeight = 0.3 // b; low, or a summary would never be found
	usualLength  = 10  // words, less stop words
	recencyBonus = 0.1 // for the newest text over the oldest
	typoWeight   = 0.4
	established  = 20 // of two words that are each in more texts than this, neither is a typo
)

// term is a stem, and where it is.
type term struct {
	stem   string
	in     []postings // by segment
	texts  int
	weight float64
}

// sought is a word of the query: its own term, then those of its typos.
type sought struct {
	word  string
	terms []term
}

type search struct {
	segments []*bolt.Cursor
	tables   []table
	texts    int
}

// Search gives the IDs of the texts that best match the query, best first. Of
// texts that are the same it gives the newest.
func Search(tx *bolt.Tx, query string, limit int) []uint64 {
	found, _ := words(query)
	var s search
	segments := tx.Bucket(segmentsBucket)
	c := segments.Cursor()
	for name, _ := c.First(); name != nil && len(found) > 0; name, _ = c.Next() {
		b := segments.Bucket(name)
		t := table(b.Get(tableKey))
		s.segments, s.tables, s.texts = append(s.segments, b.Cursor()), append(s.tables, t), s.texts+t.rows()
	}
	if s.texts == 0 || limit <= 0 {
		return nil
	}
	return s.rank(s.plan(tx.Bucket(vocabularyBucket), found), limit)
}

func (s *search) lookUp(stem string) term {
	t, key := term{stem: stem, in: make([]postings, len(s.segments))}, []byte(stem)
	for i, c := range s.segments {
		if k, v := c.Seek(key); string(k) == stem {
			t.in[i] = v
			t.texts += t.in[i].count()
		}
	}
	t.weight = s.rarity(t.texts)
	return t
}

func (s *search) rarity(texts int) float64 {
	idf := math.Log(1 + (float64(s.texts-texts)+0.5)/(float64(texts)+0.5))
	return idf * idf
}

// plan chooses and weighs the terms.
func (s *search) plan(vocabulary *bolt.Bucket, words []string) (plan []sought) {
	seen := map[string]bool{}
	for _, word := range words {
		if stem := stem(word); !seen[stem] && len(plan) < mostWords {
			seen[stem], plan = true, append(plan, sought{word, []term{s.lookUp(stem)}})
		}
	}
	slices.SortStableFunc(plan, func(a, b sought) int { return cmp.Compare(a.terms[0].texts, b.terms[0].texts) })
	var typos, scored int
	for i := range plan {
		w, own := &plan[i], plan[i].terms[0]
		if scored > 0 && scored+own.texts > mostPostings {
			return plan[:i]
		}
		if scored += own.texts; typos == mostTypos {
			continue
		}
		for _, other := range neighbours(vocabulary, w.word) {
			if stem := stem(other); !seen[stem] && typos < mostTypos {
				seen[stem], typos = true, typos+1
				if t := s.lookUp(stem); min(t.texts, own.texts) <= established && scored+t.texts <= mostPostings {
					t.weight = typoWeight * min(t.weight, own.weight) // a typo is as rare as the word that was meant
					w.terms, scored = append(w.terms, t), scored+t.texts
				}
			}
		}
	}
	return plan
}

// rank scores a segment at a time, so its memory does not grow with the tape.
func (s *search) rank(plan []sought, limit int) []uint64 {
	type tally struct {
		total float32
		best  float32 // of the last word's terms, which count only once
		word  int32
	}
	var tallies []tally
	top, older := podium{limit: limit}, s.texts
	for i, table := range slices.Backward(s.tables) {
		tallies = append(tallies[:0], make([]tally, table.rows())...)
		for word, w := range plan {
			for _, t := range w.terms {
				for row, times := range t.in[i].all {
					tally := &tallies[row]
					if tally.word != int32(word) {
						tally.word, tally.best = int32(word), 0
					}
					damping := saturation * (1 - lengthWeight + lengthWeight/usualLength*float64(table.words(row)))
					if score := float32(t.weight * float64(times) / (float64(times) + damping)); score > tally.best {
						tally.total, tally.best = tally.total-tally.best+score, score
					}
				}
			}
		}
		older -= table.rows()
		for row, tally := range slices.Backward(tallies) {
			if tally.total > 0 {
				top.offer(float64(tally.total)*(1+recencyBonus*float64(older+row)/float64(s.texts)), table, row)
			}
		}
	}
	ids := make([]uint64, len(top.hits))
	for i, h := range top.hits {
		ids[i] = h.id
	}
	return ids
}

// podium keeps the best hits, in order. It is offered the newest first.
type podium struct {
	limit int
	hits  []hit
}

type hit struct {
	score float64
	id    uint64
	sum   uint32
}

func (p *podium) offer(score float64, t table, row int) {
	if len(p.hits) == p.limit && score <= p.hits[p.limit-1].score {
		return
	}
	h := hit{score, t.id(row), t.sum(row)}
	if !slices.ContainsFunc(p.hits, func(other hit) bool { return other.sum == h.sum }) {
		p.hits = slices.Insert(p.hits, sort.Search(len(p.hits), func(i int) bool { return p.hits[i].score < score }), h)
		p.hits = p.hits[:min(len(p.hits), p.limit)]
	}
}
