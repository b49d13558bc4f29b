package tape

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/bits"
	"path/filepath"
	"slices"
	"time"

	bolt "go.etcd.io/bbolt"
)

const (
	// limit32 lets a 32-bit process map the file and its copy, which bbolt rounds up to 512 MiB each.
	limit32 = 448 << 20
	// retryAfter spares the card: each try may copy half the tape.
	retryAfter = time.Hour
)

// Limit keeps the file within a size in bytes until ctx ends. When a commit
// takes it past, the oldest entries move to the folder "archive" beside it,
// until about half is left. How each try ended goes to report.
func (f *File) Limit(ctx context.Context, limit int64, report func(error)) {
	if bits.UintSize == 32 {
		limit = min(limit, limit32)
	}
	for ctx.Err() == nil {
		committed, retry := f.committed, (<-chan time.Time)(nil)
		if size, err := f.size(); err == nil && size > limit {
			err = f.shrink(ctx, limit)
			if ctx.Err() == nil {
				report(err)
			}
			if err != nil {
				committed, retry = nil, time.After(retryAfter)
			}
		}
		select {
		case <-committed:
		case <-retry:
		case <-ctx.Done():
		}
	}
}

func (f *File) shrink(ctx context.Context, limit int64) error {
	f.rewriting.Lock()
	defer f.rewriting.Unlock()
	plan, err := f.planMove(ctx, limit)
	if err != nil {
		return err
	}
	a, err := f.newArchive()
	if err != nil {
		return err
	}
	defer a.close()
	var first, last Entry
	take := func(b *Batch) (err error) {
		b.Entries = slices.DeleteFunc(b.Entries, func(e Entry) bool {
			if err != nil || !plan.takes(e) {
				return false
			}
			last, err = e, a.out.Encode(e)
			if first.ID == 0 {
				first = e
			}
			return true
		})
		return err
	}
	// The archive is kept first: a power cut in between leaves entries in both places, and never in neither.
	err = f.rewrite(ctx, limit, take, func() error {
		if first.ID == 0 {
			return nil
		}
		return a.keep(filepath.Join(f.archives, fmt.Sprintf("%s-%09d-%09d%s", first.Time.Format("20060102"), first.ID, last.ID, archiveExt)))
	})
	if size, _ := f.size(); err == nil && first.ID == 0 && size > limit {
		return errors.New("nothing is left to archive but the sessions' summaries: raise tape.limit")
	}
	return err
}

// move picks the entries to archive, as they pass in order.
type move struct {
	last    ID                 // what comes later stays
	context map[Session]window // what the model would see
	past    int64              // bytes still to take from outside the contexts
	live    int64              // and from inside, if those are not enough
	taking  map[Session]string // a turn that has begun to go goes whole
}

type window struct{ anchor, from ID }

func weigh(e Entry) int64 {
	const fields = 150
	return int64(fields + len(e.Text) + len(e.Data) + len(e.Opaque))
}

func (m *move) takes(e Entry) bool {
	w, quota := m.context[e.Session], &m.past
	if e.ID >= w.from {
		quota = &m.live
	}
	if e.ID > m.last || e.ID == w.anchor || *quota <= 0 && (e.Turn == "" || e.Turn != m.taking[e.Session]) {
		return false
	}
	*quota -= weigh(e)
	m.taking[e.Session] = e.Turn
	return true
}

func (f *File) planMove(ctx context.Context, limit int64) (*move, error) {
	var records, used int64
	err := f.view(func(tx *bolt.Tx) error {
		s := tx.Bucket(recordsBucket).Stats()
		records = int64(s.LeafAlloc + s.BranchAlloc)
		used = tx.Size() - records - int64(tx.DB().Stats().FreeAlloc)
		return nil
	})
	if err != nil {
		return nil, err
	}
	room := limit - records
	if room < limit/4 {
		return nil, fmt.Errorf("plugins' records take %d MiB, and are never archived: raise tape.limit", records>>20)
	}
	m := &move{context: map[Session]window{}, taking: map[Session]string{}}
	var total, past int64
	m.last, err = f.eachPage(ctx, 0, func(b Batch) (err error) {
		for _, e := range b.Entries {
			w, known := m.context[e.Session]
			if !known {
				if w, err = f.window(e.Session); err != nil {
					return err
				}
				m.context[e.Session] = w
			}
			total += weigh(e)
			if e.ID < w.from && e.ID != w.anchor {
				past += weigh(e)
			}
		}
		return nil
	})
	// Entries stand for their share of the index and of half-empty pages too.
	beyond := func(size int64) int64 { return int64(float64(total) * (1 - float64(size)/float64(used))) }
	m.past, m.live = beyond(room/2), beyond(room/4*3)-past
	return m, err
}

func (f *File) window(session Session) (window, error) {
	w := window{from: math.MaxUint64}
	entries, err := Context(f, session)
	for _, e := range entries {
		if e.Kind == Anchor {
			w.anchor = e.ID
		} else {
			w.from = min(w.from, e.ID)
		}
	}
	return w, err
}
