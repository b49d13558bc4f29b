package contain

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"
)

// strikes is how many calls of one hook may hang in a row. Later ones fail at
// once, until one of those returns, so neither waits nor goroutines pile up.
const strikes = 2

// Site is one hook of one plugin.
type Site struct{ Plugin, Hook string }

// Ward keeps the plugins' faults, each until its hook next does well. Its zero value is ready.
type Ward struct {
	// Report, if set, gets all of a plugin's faults whenever they change: "" for none.
	Report func(plugin, faults string)

	mu     sync.Mutex
	faults map[Site]fault
}

type fault struct {
	text    string
	hanging int  // calls since the last good one that were left behind, and have not returned
	known   bool // it has failed before, however well it did since
}

// relapse is a fault in a hook that was already known for one.
type relapse struct {
	error
	at Site
}

func (r relapse) Unwrap() error { return r.error }

// Broken reports whether err is such a fault in the hook at, and not in one that it led to.
func Broken(at Site, err error) bool {
	r, ok := errors.AsType[relapse](err)
	return ok && r.at == at
}

// Within is the package's [Within] for a tool, which at.Hook names. A panic is listed; an
// overrun is not, since a tool may only be waiting for a slow server.
func (w *Ward) Within(ctx context.Context, at Site, limit time.Duration, do func(context.Context) (string, error)) (string, error) {
	return Within(ctx, at.Hook, limit, func(ctx context.Context) (text string, _ error) {
		faulty, err := try(at.Hook, at, func() (err error) {
			text, err = do(ctx)
			return err
		})
		return text, w.ended(at, faulty, err)
	})
}

// try tells a fault from an error that is a hook's answer, as when a guard denies.
func try(who string, at Site, do func() error) (faulty bool, err error) {
	faulty = true
	err = Call(who, func() error {
		err := do()
		m, ok := errors.AsType[*misfit](err)
		faulty = ok && m.plugin == at.Plugin
		return err
	})
	return faulty, err
}

// ended notes how a call ended, and returns its error.
func (w *Ward) ended(at Site, faulty bool, err error) error {
	w.change(at, func(f *fault) {
		if *f = (fault{known: f.known}); !faulty {
			return
		}
		if f.text = fmt.Sprintf("%v (in %s)", err, at.Hook); f.known {
			err = relapse{err, at}
		}
		f.known = true
	})
	return err
}

func (w *Ward) leftBehind(at Site, err error) {
	w.change(at, func(f *fault) { *f = fault{err.Error(), f.hanging + 1, true} })
}

// cameBack lets the hook be called again. It stays listed until it is in time.
func (w *Ward) cameBack(at Site) {
	w.change(at, func(f *fault) { f.hanging = max(f.hanging-1, 0) })
}

func (w *Ward) change(at Site, edit func(*fault)) {
	w.mu.Lock()
	defer w.mu.Unlock()
	was := w.faults[at]
	now := was
	if edit(&now); now == was {
		return
	}
	if w.faults == nil {
		w.faults = map[Site]fault{}
	}
	w.faults[at] = now
	var texts []string
	for site, f := range w.faults {
		if site.Plugin == at.Plugin && f.text != "" {
			texts = append(texts, f.text)
		}
	}
	if slices.Sort(texts); w.Report != nil {
		w.Report(at.Plugin, strings.Join(texts, "; "))
	}
}

// refusal is the error of a hook that is out.
func (w *Ward) refusal(at Site) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.faults[at].hanging < strikes {
		return nil
	}
	return relapse{fmt.Errorf("%s still hangs in %s, so it was not called: restart peep, and mend that plugin or leave it out", at.Plugin, at.Hook), at}
}

// Stuck reports whether any hook is out for hanging.
func (w *Ward) Stuck() bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, f := range w.faults {
		if f.hanging >= strikes {
			return true
		}
	}
	return false
}
