package tape

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	bolt "go.etcd.io/bbolt"
	bolterr "go.etcd.io/bbolt/errors"

	"example.com/peep/internal/fanout"
	"example.com/peep/internal/safefile"
)

// pageBytes is about how much of the tape a rewrite or an import holds in memory.
const pageBytes = 512 << 10

// draft is where a rewrite builds the file that takes the tape's place.
func (f *File) draft() string { return f.path + ".new" }

// rewrite replaces the file with a copy that has been through edit, since bbolt
// neither wipes nor gives back what is deleted. Commits wait only for the last
// entries and the records. Until ready has run and the copy is renamed, the tape
// is untouched. The caller holds f.rewriting.
func (f *File) rewrite(ctx context.Context, need int64, edit func(*Batch) error, ready func() error) error {
	release := func() {}
	defer func() { release() }()
	return f.replace(need, func(db *bolt.DB) error {
		put := func(b Batch) error {
			if err := edit(&b); err != nil {
				return err
			}
			return db.Update(func(tx *bolt.Tx) error { return write(tx, b) })
		}
		copied, err := f.eachPage(ctx, 0, put)
		if err = cmp.Or(err, db.Sync()); err != nil {
			return err
		}

		f.writing.Lock()
		release = f.writing.Unlock      // only once the copy is the tape
		if h := f.holding(); h != nil { // what waits in memory would escape the edit
			return h.fault
		}
		if _, err := f.eachPage(ctx, copied, put); err != nil {
			return err
		}
		if err := f.eachRecord(put); err != nil {
			return err
		}
		err = f.view(func(old *bolt.Tx) error {
			return db.Update(func(tx *bolt.Tx) error {
				return tx.Bucket(entriesBucket).SetSequence(old.Bucket(entriesBucket).Sequence())
			})
		})
		if err = cmp.Or(err, db.Sync()); err != nil {
			return err
		}
		if err := f.dropCopies(f.snapshot(), f.setAside()); err != nil {
			return err
		}
		return ready()
	})
}

// replace has fill write a new tape of about need bytes, and puts that in the
// file's place. By the time that fill returns, the caller holds f.writing.
func (f *File) replace(need int64, fill func(*bolt.DB) error) error {
	if err := mayReplace(f.path, need); err != nil {
		return err
	}
	removeUnlocked(f.draft()) // a power cut may have left one, on which bbolt would panic
	// The copy is locked from here on, so at no moment is the tape's name free to take.
	db, err := bolt.Open(f.draft(), 0o600, &bolt.Options{Timeout: time.Nanosecond, NoSync: true})
	if errors.Is(err, bolterr.ErrTimeout) {
		return ErrBusy
	} else if err != nil {
		return errors.Join(err, os.Remove(f.draft()))
	}
	spare := db
	defer func() {
		_ = os.Remove(f.draft()) // gone already, if all went well
		if spare != nil {
			_ = spare.Close() // it holds nothing that is wanted
		}
	}()
	if err := db.Update(create); err != nil {
		return err
	}
	if err := fill(db); err != nil {
		return err
	}
	db.NoSync = false
	if err := db.Sync(); err != nil {
		return err
	}
	if err := os.Rename(f.draft(), f.path); err != nil {
		return err
	}
	f.swapping.Lock()
	f.db, spare = db, f.db
	f.swapping.Unlock()
	fanout.Nudge(f.changed)
	return safefile.SyncFolder(filepath.Dir(f.path))
}

// eachPage visits the entries after an ID, with no transaction open meanwhile, and returns the last.
func (f *File) eachPage(ctx context.Context, after ID, visit func(Batch) error) (ID, error) {
	for more := true; more; {
		if ctx.Err() != nil {
			return after, context.Cause(ctx)
		}
		var page Batch
		err := f.view(func(tx *bolt.Tx) error {
			c, size := tx.Bucket(entriesBucket).Cursor(), 0
			key, value := c.Seek((after + 1).key())
			for ; key != nil && size < pageBytes; key, value = c.Next() {
				e := salvage(key, value)
				page.Entries, size, after = append(page.Entries, e), size+len(value), e.ID
			}
			more = key != nil
			return nil
		})
		if err == nil {
			err = visit(page)
		}
		if err != nil {
			return after, err
		}
	}
	return after, nil
}

// eachRecord visits all the records, a page at a time, as of one moment.
func (f *File) eachRecord(visit func(Batch) error) error {
	return f.view(func(tx *bolt.Tx) error {
		var page []Record
		spaces, size := tx.Bucket(recordsBucket), 0
		err := spaces.ForEachBucket(func(space []byte) error {
			return spaces.Bucket(space).ForEach(func(key, value []byte) (err error) {
				page = append(page, Record{string(space), string(key), bytes.Clone(value)})
				if size += len(value); size >= pageBytes {
					err, page, size = visit(Batch{Records: page}), nil, 0
				}
				return err
			})
		})
		if err != nil {
			return err
		}
		return visit(Batch{Records: page})
	})
}

func (f *File) size() (bytes int64, err error) {
	err = f.view(func(tx *bolt.Tx) error { bytes = tx.Size(); return nil })
	return bytes, err
}

// mayReplace says why a new file of need bytes should not take the place of path.
func mayReplace(path string, need int64) error {
	const margin = 16 << 20 // bbolt's step, and room for commits meanwhile
	free, mine, err := inspect(path)
	switch {
	case err != nil:
		return err
	case !mine: // peep could not open what root had made
		return fmt.Errorf("%s belongs to another user: run this as the user who runs peep", path)
	case free < need+margin:
		return fmt.Errorf("a new copy of %s needs %d MiB, and %d MiB are free: make room on that disk", path, (need+margin)>>20, free>>20)
	}
	return nil
}
