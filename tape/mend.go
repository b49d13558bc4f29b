package tape

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"sort"

	bolt "go.etcd.io/bbolt"

	"example.com/peep/tape/internal/pages"
)

// setAside is where the last damaged file is kept.
func (f *File) setAside() string { return f.path + ".damaged" }

// mend replaces a damaged file with what can be read of it and of its snapshot,
// and says what that was. The caller holds f.rewriting and f.writing.
func (f *File) mend() (outcome string, err error) {
	var found remains
	var need int64
	for _, path := range []string{f.path, f.snapshot()} {
		file, err := os.Open(path)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err != nil {
			return "", err
		}
		defer file.Close()
		info, err := file.Stat()
		if err != nil {
			return "", err
		}
		need = max(need, info.Size())
		found = append(found, remnant{file, pages.Open(file, info.Size())})
	}
	var entries, older int
	err = f.replace(need, func(db *bolt.DB) error {
		put := func(b Batch) error {
			f.care.Pulse.Beat()
			return db.Update(func(tx *bolt.Tx) error { return restore(tx, b) })
		}
		if entries, err = found.entries(put, f.care.Pulse.Beat); err != nil {
			return err
		}
		if older, err = found.records(put); err != nil {
			return err
		}
		_ = os.Remove(f.setAside()) // if that fails, so does the next line
		return os.Link(f.path, f.setAside())
	})
	outcome = fmt.Sprintf("it was damaged, and is set aside as %s; %d entries are restored", f.setAside(), entries)
	if older > 0 {
		outcome += "; some records are lost or from an older copy, so check the paired phones, timers and rules"
	}
	return outcome, err
}

// remains are the damaged file and then its snapshot.
type remains []remnant

type remnant struct {
	file  *os.File
	pages *pages.File
}

// spot is where an entry lies.
type spot struct {
	id         ID
	at         int64
	size, file int32
}

// entries needs no tree: an entry proves itself by its checksum, and never changes.
func (r remains) entries(put func(Batch) error, beat func()) (n int, err error) {
	const lastID = 1 << 40 // one above this has a flipped bit
	var spots []spot
	for i, source := range r {
		source.pages.Scan(func(item pages.Item) {
			beat()
			if len(item.Key) == 8 && idOf(item.Key) < lastID && intact(item.Value) {
				spots = append(spots, spot{idOf(item.Key), item.At, int32(len(item.Value)), int32(i)})
			}
		})
	}
	sort.SliceStable(spots, func(i, j int) bool { return spots[i].id < spots[j].id })
	var page []Entry
	var size int
	for _, s := range slices.CompactFunc(spots, func(a, b spot) bool { return a.id == b.id }) {
		value := make([]byte, s.size)
		_, _ = r[s.file].file.ReadAt(value, s.at) // a fault fails the checksum
		if e, err := decode(s.id.key(), value); err == nil && e.Validate() == nil {
			page, size, n = append(page, e), size+len(value), n+1
		}
		if size >= pageBytes {
			if err := put(Batch{Entries: page}); err != nil {
				return n, err
			}
			page, size = nil, 0
		}
	}
	return n, put(Batch{Entries: page})
}

// records go by the tree, since a free page may have one that was deleted. Each
// space comes from the newest commit that has it whole; older counts the rest.
func (r remains) records(put func(Batch) error) (older int, err error) {
	done, partial := map[string]bool{}, map[string][]Record{}
	var listed bool // a commit has named all its spaces, so one that it lacks is gone
	var tried int
	for i, source := range r {
		if i == 0 && len(source.pages.Roots) == 0 {
			tried++
		}
		for _, root := range source.pages.Roots {
			top, _ := root.Buckets()
			spaces, unlisted := top[string(recordsBucket)].Buckets()
			for name, space := range spaces {
				if _, wanted := partial[name]; done[name] || listed && !wanted {
					continue
				}
				var found []Record
				err := space.Each(func(item pages.Item) {
					if r := (Record{name, string(item.Key), item.Value}); item.Bucket == nil && r.validate() == nil {
						found = append(found, r)
					}
				})
				if err != nil {
					if len(found) >= len(partial[name]) {
						partial[name] = found
					}
					continue
				}
				delete(partial, name)
				done[name], older = true, older+tried
				if err := put(Batch{Records: found}); err != nil {
					return older, err
				}
			}
			listed, tried = listed || unlisted == nil, tried+1
		}
	}
	for _, found := range partial {
		if err := put(Batch{Records: found}); err != nil {
			return older, err
		}
	}
	if !listed {
		older++
	}
	return older + len(partial), nil
}
