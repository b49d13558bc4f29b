package tape

import (
	"errors"
	"fmt"
	"runtime/debug"
	"strconv"
	"time"

	bolt "go.etcd.io/bbolt"
	bolterr "go.etcd.io/bbolt/errors"
)

// format is the version of the layout below. A change that an older peep
// would misread raises it, and brings a migration.
const format = 1

var (
	metaBucket     = []byte("meta")     // "format" → its decimal number
	entriesBucket  = []byte("entries")  // ID → checksum and JSON
	sessionsBucket = []byte("sessions") // session → ID → nothing
	anchorsBucket  = []byte("anchors")  // session → ID of an anchor → nothing
	recordsBucket  = []byte("records")  // space → key → value
	formatKey      = []byte("format")
)

// ErrBusy means that another process has the file open.
var ErrBusy = errors.New("another peep has the tape open")

// File is a [Store] in one bbolt file, which one process at a time may open.
type File struct {
	db   *bolt.DB
	path string
}

// Open opens or creates the tape at path. It writes nothing to an existing one.
func Open(path string) (*File, error) {
	f := &File{path: path}
	if err := f.guard(f.open); err != nil {
		if f.db != nil {
			err = errors.Join(err, f.db.Close())
		}
		return nil, err
	}
	return f, nil
}

func (f *File) open() (err error) {
	f.db, err = bolt.Open(f.path, 0o600, &bolt.Options{Timeout: time.Nanosecond}) // zero would wait for ever
	switch {
	case errors.Is(err, bolterr.ErrTimeout):
		return ErrBusy
	case errors.As(err, new(interface{ Timeout() bool })): // the system's errors, which say nothing of the content
		return fmt.Errorf("cannot open the tape: %w: check the folder's permissions and free space", err)
	case err != nil:
		return f.damaged(err)
	}
	var blank bool
	err = f.db.View(func(tx *bolt.Tx) error {
		if name, _ := tx.Cursor().First(); name == nil {
			blank = true
			return nil
		}
		return f.checkFormat(tx)
	})
	if blank {
		return f.db.Update(create)
	}
	return err
}

func create(tx *bolt.Tx) error {
	for _, name := range [][]byte{metaBucket, entriesBucket, sessionsBucket, anchorsBucket, recordsBucket} {
		if _, err := tx.CreateBucket(name); err != nil {
			return err
		}
	}
	return tx.Bucket(metaBucket).Put(formatKey, []byte(strconv.Itoa(format)))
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

// Close waits for reads and commits under way, and releases the file.
func (f *File) Close() error { return f.db.Close() }

// guard turns the panics and memory faults with which bbolt meets a damaged
// file into an error.
func (f *File) guard(do func() error) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if r := recover(); r != nil {
			err = f.damaged(r)
		}
	}()
	return do()
}

func (f *File) view(do func(*bolt.Tx) error) error {
	return f.guard(func() error { return f.db.View(do) })
}

func (f *File) damaged(why any) error {
	return fmt.Errorf("the tape %s is damaged (%.200s): restore a backup, or move it away to start a new one", f.path, fmt.Sprint(why))
}
