package index

import (
	"cmp"
	"math"

	bolt "go.etcd.io/bbolt"

	"example.com/peep/internal/order"
)

// What one search may spend. The rarest words have the first claim on each.
const (
	mostWords    = 128     // of the query
	mostSeeks    = 4000    // for typos, each of which is sought in every segment
	mostPostings = 500_000 // scored
)

const (
	typoWeight  = 0.4
	established = 20 // of two words that are each in more texts than this, neither is a typo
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
		s.segments = append(s.segments, b.Cursor())
		s.tables = append(s.tables, t)
		s.texts += t.rows()
	}
	if s.texts == 0 || limit <= 0 {
		return nil
	}
	return s.rank(s.plan(tx.Bucket(vocabularyBucket), found), limit)
}

// lookUp gives up once the stem is in more than most texts.
func (s *search) lookUp(stem string, most int) term {
	t, key := term{stem: stem, in: make([]postings, len(s.segments))}, []byte(stem)
	for i, c := range s.segments {
		if k, v := c.Seek(key); string(k) == stem {
			t.in[i] = v
			if t.texts += t.in[i].count(); t.texts > most {
				break
			}
		}
	}
	t.weight = s.rarity(t.texts)
	return t
}

// rarity is BM25's, squared, so that one rare word outweighs several common ones.
func (s *search) rarity(texts int) float64 {
	idf := math.Log(1 + (float64(s.texts-texts)+0.5)/(float64(texts)+0.5))
	return idf * idf
}

// plan chooses and weighs the terms.
func (s *search) plan(vocabulary *bolt.Bucket, words []string) (plan []sought) {
	seen := map[string]bool{}
	for _, word := range words {
		if stem := stem(word); !seen[stem] && len(plan) < mostWords {
			seen[stem], plan = true, append(plan, sought{word, []term{s.lookUp(stem, s.texts)}})
		}
	}
	order.By(plan, func(a, b sought) int { return cmp.Compare(a.terms[0].texts, b.terms[0].texts) })
	typos, scored := max(mostSeeks/len(s.segments), 16), 0
	for i := range plan {
		w, own := &plan[i], plan[i].terms[0]
		if scored > 0 && scored+own.texts > mostPostings {
			return plan[:i]
		}
		scored += own.texts
		if typos == 0 {
			continue
		}
		for _, other := range neighbours(vocabulary, w.word) {
			if stem := stem(other); !seen[stem] && typos > 0 {
				seen[stem], typos = true, typos-1
				most := mostPostings - scored
				if own.texts > established {
					most = min(most, established)
				}
				if t := s.lookUp(stem, most); t.texts <= most {
					t.weight = typoWeight * min(t.weight, own.weight) // a typo is as rare as the word that was meant
					w.terms, scored = append(w.terms, t), scored+t.texts
				}
			}
		}
	}
	return plan
}
