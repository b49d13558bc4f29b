package tape

import (
	"errors"
	"fmt"
	"runtime/debug"
	"sync"
	"sync/atomic"

	bolt "go.etcd.io/bbolt"
	bolterr "go.etcd.io/bbolt/errors"

	"example.com/peep/internal/fanout"
)

// format is the version of the layout below, and of the index's. A change that an older peep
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
	path      string
	archives  string        // a folder
	committed chan struct{} // holds a token after any commit, for Limit
	changed   chan struct{} // and for Tend, after a fault too
	care      *Care         // nil unless it is kept
	held      atomic.Pointer[held]
	revivals  atomic.Int32 // times that it has come back from a fault

	rewriting sync.Mutex  // one erasure or move at a time; taken before writing
	writing   sync.Mutex  // one commit at a time, and none while the file is replaced
	erasing   []aftermath // under writing

	queueing sync.Mutex
	queue    []*waiter

	swapping sync.RWMutex
	db       *bolt.DB // changed under both writing and swapping; a kept file may have none
}

// Close waits for all that is under way, and releases the file.
func (f *File) Close() (err error) {
	if f.holding() != nil && f.revive() != nil {
		if h := f.holding(); len(h.Entries)+len(h.Records) > 0 {
			err = fmt.Errorf("the last %d entries are lost: %w", len(h.Entries), h.fault)
		}
	}
	f.rewriting.Lock()
	defer f.rewriting.Unlock()
	if f.db == nil {
		return err
	}
	return errors.Join(err, f.db.Close())
}

func (f *File) close() (err error) {
	if f.db != nil {
		err, f.db = f.db.Close(), nil
	}
	return err
}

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
	f.swapping.RLock()
	if f.db == nil {
		f.swapping.RUnlock()
		return diskFault{errors.New("the tape is not open: see `peep status`")}
	}
	tx, err := f.db.Begin(false) // a file that is replaced stays open until this ends
	f.swapping.RUnlock()
	if err != nil {
		return err
	}
	return errors.Join(f.guard(func() error { return do(tx) }), tx.Rollback())
}

// update tells the disk's faults from those of what do writes.
func (f *File) update(do func(*bolt.Tx) error) error {
	return f.guard(func() error {
		var refused error
		err := f.db.Update(func(tx *bolt.Tx) error { refused = do(tx); return refused })
		if err == nil {
			fanout.Nudge(f.committed)
			fanout.Nudge(f.changed)
			return nil
		}
		if err = fmt.Errorf("cannot write to the tape: %w", err); refused != nil || errors.Is(err, bolterr.ErrDatabaseNotOpen) {
			return err
		}
		return diskFault{err}
	})
}

// read is view for a caller that goes on with what waits in memory, which it returns.
func (f *File) read(do func(*bolt.Tx) error) (h *held, err error) {
	err = f.endure(func() error { h = f.holding(); return f.view(do) })
	if f.care != nil && isFault(err) {
		err = nil
	}
	return h, err
}

func (f *File) damaged(why any) error {
	return damage{fmt.Errorf("the tape %s is damaged (%.200s): `peep run` sets it aside and saves what can be read; or restore a backup", f.path, fmt.Sprint(why))}
}
