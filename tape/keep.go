package tape

import (
	"errors"
	"fmt"
	"os"
	"time"

	bolt "go.etcd.io/bbolt"

	"example.com/peep/internal/fanout"
)

// Care is how a [File] that was opened with [Keep] tells of its troubles.
type Care struct {
	// Report gets the fault for which commits wait in memory, and nil once they are written.
	Report func(error)
	// Mended gets what became of a damaged file, in words.
	Mended func(outcome string)
	// Pulse brackets each commit and each mending, and beats as one gets further.
	Pulse interface {
		Begin()
		Beat()
		End()
	}
	// Wary makes damage that is met on opening an error: it may be this version's own mistake.
	Wary bool
	// Settle is how long [File.Tend] leaves a change before it takes a snapshot that is due.
	Settle time.Duration
}

// The faults that a kept file outlives.
type (
	diskFault struct{ error }
	damage    struct{ error }
)

func (d diskFault) Unwrap() error { return d.error }

func isDamage(err error) bool { return errors.As(err, new(damage)) }
func isFault(err error) bool  { return isDamage(err) || errors.As(err, new(diskFault)) }

// Keep is [Open] for a device with nobody to look after it. While the disk is
// full or read-only, commits wait in memory, and so may be lost after all. A
// file that is damaged is set aside, and what can be read takes its place.
func Keep(path string, care Care) (*File, error) {
	f := newFile(path)
	f.care = &care
	err := f.connect()
	if err != nil && (!isFault(err) || care.Wary && isDamage(err)) {
		return nil, err
	}
	if err != nil {
		f.suffer(err, 0)
	}
	if h := f.holding(); h != nil && errors.Is(h.fault, ErrBusy) { // another process is mending it
		return nil, errors.Join(ErrBusy, f.close())
	}
	return f, nil
}

func (f *File) holding() *held { return f.held.Load() }

// connect opens the file for writing if it can, and else for reading. The
// caller holds f.writing, or has the File to itself.
func (f *File) connect() error {
	f.swapping.Lock()
	defer f.swapping.Unlock()
	_ = f.close() // it was open for reading at most
	tape, err := os.Stat(f.path)
	_, snapshotErr := os.Stat(f.snapshot())
	if hasSnapshot := snapshotErr == nil; hasSnapshot && errors.Is(err, os.ErrNotExist) {
		_ = f.dropCopies(f.snapshot()) // whoever took the tape away wants a new one
	} else if hasSnapshot && err == nil && tape.Size() == 0 {
		return f.damaged("it is empty")
	}
	if err = f.open(false); isFault(err) && !isDamage(err) {
		if other := f.open(true); errors.Is(other, ErrBusy) {
			return other
		}
	}
	return err
}

// endure runs do, and if that meets a fault, turns to memory and runs it again.
// The first to meet damage mends it, while the others wait.
func (f *File) endure(do func() error) error {
	before := f.revivals.Load()
	err := do()
	if f.care == nil || !isFault(err) {
		return err
	}
	f.suffer(err, before)
	return do()
}

// suffer takes note of a fault, unless the file has been revived since it was met.
func (f *File) suffer(fault error, revivals int32) {
	f.writing.Lock()
	was := f.holding()
	news := revivals == f.revivals.Load() && (was == nil || isDamage(fault) && !isDamage(was.fault))
	if news {
		f.hold(fault)
	}
	f.writing.Unlock()
	if news && isDamage(fault) {
		_ = f.revive() // what it fails at is held, and told below
	}
	f.complain()
}

func (f *File) complain() {
	f.writing.Lock()
	defer f.writing.Unlock()
	if h := f.holding(); h != nil {
		f.care.Report(h.fault)
	}
}

// hold has commits wait in memory. The caller holds f.writing.
func (f *File) hold(fault error) {
	var h held
	if was := f.holding(); was != nil {
		h = *was
	}
	h.fault, h.last = fault, max(h.last, f.lastID())
	f.held.Store(&h)
	fanout.Nudge(f.changed)
}

// lastID is the newest that the file has given out, or 0 if it cannot say.
func (f *File) lastID() (last ID) {
	_ = f.view(func(tx *bolt.Tx) error { last = ID(tx.Bucket(entriesBucket).Sequence()); return nil })
	return last
}

// revive tries to get back to the disk.
func (f *File) revive() (err error) {
	if !f.rewriting.TryLock() { // the caller may be the one who rewrites
		return errors.New("the tape is being copied")
	}
	defer f.rewriting.Unlock()
	f.writing.Lock()
	defer f.writing.Unlock()
	h := f.holding()
	if h == nil {
		return nil
	}
	f.care.Pulse.Begin()
	defer f.care.Pulse.End()
	if isDamage(h.fault) {
		outcome, err := f.mend()
		if errors.Is(err, ErrBusy) {
			f.hold(err)
			return err
		} else if err != nil {
			f.hold(damage{fmt.Errorf("the tape is damaged, and cannot be mended yet: %w", err)})
			return err
		}
		f.care.Mended(outcome)
	} else if f.db == nil || f.db.IsReadOnly() {
		err = f.connect()
	}
	if err == nil {
		err = f.update(func(tx *bolt.Tx) error { return restore(tx, h.Batch) })
	}
	if err != nil {
		f.hold(err)
		return err
	}
	f.held.Store(nil)
	f.revivals.Add(1)
	f.care.Report(nil)
	return nil
}
