package tape

import (
	"context"
	"path/filepath"
	"time"
)

// Tend looks after a kept file until ctx ends: it writes what waits in memory
// once the disk takes it, and keeps a snapshot beside a tape that has changed.
func (f *File) Tend(ctx context.Context) {
	for retry := time.Second; ctx.Err() == nil; {
		wait, due := f.snapshotDue()
		wait = max(wait, f.care.Settle)
		if f.holding() != nil {
			wait, due, retry = retry, true, min(2*retry, time.Minute)
		} else {
			retry = time.Second
		}
		if !f.await(ctx, wait, due) {
			continue
		}
		if f.holding() == nil {
			if f.endure(f.takeSnapshot) == nil {
				f.reopen(ctx)
			} else if f.holding() == nil {
				f.await(ctx, retryAfter, true) // there is no room for one
			}
		} else if writable(filepath.Dir(f.path)) && f.revive() != nil {
			f.complain()
		}
	}
}

// reopen sheds bbolt's note of each page that it has reused, which grows with
// the tape, and unmaps what the snapshot has read. Other commands find the
// socket meanwhile, and so leave the lock alone.
func (f *File) reopen(ctx context.Context) {
	f.rewriting.Lock()
	defer f.rewriting.Unlock()
	f.writing.Lock()
	defer f.writing.Unlock()
	if f.holding() != nil || ctx.Err() != nil { // Close may have come first, and must be final
		return
	}
	last := f.lastID()
	if err := f.connect(); err != nil {
		f.held.Store(&held{fault: err, last: last})
		f.care.Report(err)
	}
}

// await reports whether a time that was due has passed. A first change or a new fault ends the wait early.
func (f *File) await(ctx context.Context, wait time.Duration, due bool) bool {
	var passed <-chan time.Time
	if due {
		passed = time.After(wait)
	}
	for well := f.holding() == nil; ; {
		select {
		case <-passed:
			return true
		case <-ctx.Done():
			return false
		case <-f.changed:
			if !due || well && f.holding() != nil {
				return false
			}
		}
	}
}
