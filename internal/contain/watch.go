package contain

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"
)

// How long a hook may go without returning, saying something, or calling a tool or the model.
const (
	Short = time.Minute
	Long  = 15 * time.Minute // for those that wait on a model, a reader or a speaker
	grace = 5 * time.Second  // once its work is cancelled
)

var (
	// ErrHung is in the error of the call that gave up on a hook.
	ErrHung = errors.New("left behind")

	errLost = errors.New("the turn has gone on without this hook, which took too long")
)

// Watch times the hooks of one piece of work, such as a turn.
//
// The outermost hook runs on a goroutine of its own, and those that it leads to
// run there too, each with its own clock while the others' stand still. If one
// runs out, that goroutine is left behind with all that it holds, and the watch
// is lost for good: it runs nothing more, so what wakes later can do no harm.
type Watch struct {
	// Keep, if set, is called between hooks, on their goroutine, to copy what
	// they work on. It is never called once the watch is lost.
	Keep func()
	// Resume, if set, gets a new watch for that copy, as the outermost Call gives up.
	Resume func(*Watch)

	ward      *Ward
	cancelled <-chan struct{}

	mu    sync.Mutex
	calls []*call // the innermost is last
	clock *time.Timer
	due   time.Time // when the innermost runs out
	lost  *call
}

type call struct {
	Site
	limit time.Duration // 0: a [Watch.Pause]
}

// Watch starts one for work that ctx can cancel.
func (w *Ward) Watch(ctx context.Context) *Watch { return &Watch{ward: w, cancelled: ctx.Done()} }

// Lost reports whether a hook was left behind.
func (w *Watch) Lost() bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.lost != nil
}

// Call runs a hook, which may go for limit without returning or leading to
// another call. After an [ErrHung], what do touches still belongs to it.
func (w *Watch) Call(at Site, limit time.Duration, do func() error) error {
	if err := w.ward.refusal(at); err != nil {
		return err
	}
	c := &call{at, limit}
	outermost, err := w.enter(c)
	if err != nil {
		return err
	} else if !outermost {
		return w.run(c, do)
	}
	done := make(chan error, 1)
	go func() {
		err := errors.New(at.Plugin + " ended its goroutine") // with runtime.Goexit
		defer func() { done <- err }()
		err = w.run(c, do)
	}()
	return w.await(done)
}

type watchKey struct{}

// Lend lets the hook that gets the context use [Nested].
func (w *Watch) Lend(ctx context.Context) context.Context {
	return context.WithValue(ctx, watchKey{}, w)
}

// Nested is for a hook that runs another plugin's code, whose faults are then not held against the hook.
func Nested(ctx context.Context, at Site, do func() error) error {
	if w, ok := ctx.Value(watchKey{}).(*Watch); ok {
		return w.Call(at, Long, do)
	}
	return Call(at.Plugin, do)
}

// Pause runs do off the clock, for a wait that is no hook's fault. The watch is not lost meanwhile.
func (w *Watch) Pause(do func()) error {
	c := &call{}
	if _, err := w.enter(c); err != nil {
		return err
	}
	defer w.leave(c)
	do()
	return nil
}

func (w *Watch) run(c *call, do func() error) (err error) {
	var faulty bool
	defer func() {
		switch lost := w.leave(c); lost {
		case nil:
			err = w.ward.ended(c.Site, faulty, err)
		case c:
			w.ward.cameBack(c.Site)
			fallthrough
		default:
			err = errLost
		}
	}()
	faulty, err = try(c.Plugin, c.Site, do)
	return err
}

func (w *Watch) enter(c *call) (outermost bool, _ error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.lost != nil {
		return false, errLost
	}
	w.calls = append(w.calls, c)
	w.progress()
	return len(w.calls) == 1, nil
}

func (w *Watch) leave(c *call) (lost *call) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.lost == nil {
		w.calls = slices.DeleteFunc(w.calls, func(other *call) bool { return other == c })
		w.progress()
	}
	return w.lost
}

// progress starts the clock of the call that is now the innermost.
func (w *Watch) progress() {
	if w.clock == nil {
		w.clock = time.NewTimer(grace)
	}
	if w.clock.Stop(); len(w.calls) == 0 {
		return
	}
	if limit := w.calls[len(w.calls)-1].limit; limit > 0 {
		w.due = time.Now().Add(limit)
		w.clock.Reset(limit)
	}
	if w.Keep != nil {
		w.Keep()
	}
}

func (w *Watch) await(done <-chan error) error {
	var overtime <-chan time.Time
	for cancelled := w.cancelled; ; {
		var err error
		select {
		case err := <-done:
			return err
		case <-cancelled:
			cancelled, overtime = nil, time.Tick(grace)
		case <-overtime:
			err = w.giveUp(true)
		case <-w.clock.C:
			err = w.giveUp(false)
		}
		if err != nil {
			if w.Resume != nil {
				w.Resume(&Watch{ward: w.ward, cancelled: w.cancelled})
			}
			return err
		}
	}
}

// giveUp loses the watch, unless it is paused or has just got further.
func (w *Watch) giveUp(cancelled bool) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if len(w.calls) == 0 {
		return nil
	}
	c := w.calls[len(w.calls)-1]
	if c.limit == 0 || !cancelled && time.Now().Before(w.due) {
		return nil
	}
	how := "for " + c.limit.String()
	if cancelled {
		how = "after it was cancelled"
	}
	err := fmt.Errorf("%s hung in %s %s, and was %w: mend that plugin or leave it out", c.Plugin, c.Hook, how, ErrHung)
	w.lost = c
	w.ward.leftBehind(c.Site, err)
	return err
}
