package tape

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"syscall"
	"time"

	bolt "go.etcd.io/bbolt"
	bolterr "go.etcd.io/bbolt/errors"

	"example.com/peep/tape/internal/index"
)

// Open opens or creates the tape at path. It writes nothing to an existing one.
func Open(path string) (*File, error) {
	f := newFile(path)
	if err := f.open(false); err != nil {
		return nil, err
	}
	return f, nil
}

func newFile(path string) *File {
	return &File{
		path: path, archives: filepath.Join(filepath.Dir(path), "archive"),
		committed: make(chan struct{}, 1), changed: make(chan struct{}, 1),
	}
}

func (f *File) open(readOnly bool) error {
	var file *os.File
	err := f.guard(func() (err error) {
		f.db, err = bolt.Open(f.path, 0o600, &bolt.Options{
			ReadOnly: readOnly,
			Timeout:  time.Nanosecond, // zero would wait for ever
			OpenFile: func(name string, flag int, perm os.FileMode) (_ *os.File, err error) {
				file, err = os.OpenFile(name, flag, perm)
				return file, err
			},
		})
		if err != nil {
			return f.unopened(err)
		}
		if err := f.claim(file); err != nil {
			return err
		}
		return f.prepare()
	})
	if err != nil {
		_ = f.close() // nothing was written
		unlock(file)
	}
	return err
}

func (f *File) unopened(err error) error {
	errno, system := errors.AsType[syscall.Errno](err)
	switch {
	case errors.Is(err, bolterr.ErrTimeout):
		return ErrBusy
	case !system: // the system's errors say nothing of the content
		return f.damaged(err)
	}
	err = fmt.Errorf("cannot open the tape: %w: check the folder's permissions and free space", err)
	if slices.Contains([]syscall.Errno{syscall.ENOSPC, syscall.EDQUOT, syscall.EROFS, syscall.EIO}, errno) {
		return diskFault{err}
	}
	return err
}

// prepare gives a blank file its buckets, and checks any other's format.
func (f *File) prepare() error {
	var blank bool
	err := f.db.View(func(tx *bolt.Tx) error {
		if name, _ := tx.Cursor().First(); name == nil {
			blank = true
			return nil
		}
		return f.checkFormat(tx)
	})
	if blank {
		return f.update(create)
	}
	return err
}

// claim makes sure that the locked file is still the tape, and clears what a
// rewrite that was killed has left.
func (f *File) claim(file *os.File) error {
	locked, err := file.Stat()
	if err != nil {
		return err
	}
	named, err := os.Lstat(f.path)
	if err == nil && named.Mode()&os.ModeSymlink != 0 { // a rewrite must replace the file, not the link
		if f.path, err = filepath.EvalSymlinks(f.path); err == nil {
			named, err = os.Stat(f.path)
		}
	}
	if err != nil {
		return err
	}
	if !os.SameFile(locked, named) { // its holder replaced it, and only then let go
		return ErrBusy
	}
	_ = os.Remove(f.draft()) // as a rule there is none
	_ = os.Remove(f.archiveDraft())
	return nil
}

func create(tx *bolt.Tx) error {
	for _, name := range [][]byte{metaBucket, entriesBucket, sessionsBucket, anchorsBucket, recordsBucket} {
		if _, err := tx.CreateBucket(name); err != nil {
			return err
		}
	}
	return errors.Join(index.Create(tx), tx.Bucket(metaBucket).Put(formatKey, []byte(strconv.Itoa(format))))
}

func (f *File) checkFormat(tx *bolt.Tx) error {
	var version int
	if meta := tx.Bucket(metaBucket); meta != nil {
		version, _ = strconv.Atoi(string(meta.Get(formatKey)))
	}
	switch {
	case version < 1:
		return fmt.Errorf("%s is some other program's database: move it away, or choose another --home", f.path)
	case version > format:
		return fmt.Errorf("%s has format %d, and this peep reads up to %d: update peep (the file is unchanged)", f.path, version, format)
	}
	return nil
}
