package rules

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"

	"example.com/peep/agent/rules/internal/rule"
	"example.com/peep/internal/pause"
)

const (
	maxQueued = 8                // firings that wait for a rule's steps
	settling  = 3 * time.Minute  // for which a rule that is due at a start waits for its devices: a broker boots too
	shortWait = 10 * time.Second // is not worth a write

	// A sensor may set a rule off 20 times at once, and then once a minute. A press costs a tenth of that.
	sensorCost = 10
	allowance  = 20 * sensorCost
	refill     = time.Minute / sensorCost
)

var errTooOften = errors.New("it fires too often, so it runs only once a minute: give its trigger a for")

// firing is one reason to run a rule.
type firing struct {
	trigger rule.Trigger
	chain   chain
	byHand  bool      // a person pressed something
	timed   time.Time // if a time came

	why  string // the request of its turns
	paid bool
}

// waiting is the record of a wait, so that "then turn it off" outlasts a restart.
type waiting struct {
	Step  int       `json:"step"`
	Until time.Time `json:"until"`
	Why   string    `json:"why"`
}

// runner takes one rule's steps, for one firing at a time.
type runner struct {
	*entry
	plugin  *plugin
	firings chan firing
	stop    func()
	work    *sync.WaitGroup

	// The engine's.
	watches []*watch
	timed   time.Time

	// Its own goroutine's.
	budget   *rate.Limiter
	lastSet  map[int]time.Time // by step
	recorded *waiting
	next     *firing // it cut a wait short
	asking   atomic.Bool
}

func (g *engine) start(e *entry) *runner {
	r := &runner{
		entry: e, plugin: g.plugin, work: &g.work, firings: make(chan firing, maxQueued),
		budget: rate.NewLimiter(rate.Every(refill), allowance), lastSet: map[int]time.Time{},
	}
	for _, t := range e.rule.When {
		if t.At == nil {
			r.watches = append(r.watches, &watch{runner: r, Trigger: t})
		}
	}
	if err := errors.Join(g.host.Load(timedKey+e.id, &r.timed), g.host.Load(waitKey+e.id, &r.recorded)); err != nil {
		g.host.Log.Warn("a rule starts afresh", "rule", e.id, "err", err)
	}
	ctx, stop := context.WithCancel(g.ctx)
	r.stop = stop
	g.work.Go(func() { r.run(ctx) })
	return r
}

func (r *runner) run(ctx context.Context) {
	ready := time.Now().Add(settling)
	if w := r.recorded; w != nil && w.Step >= 0 && w.Step < len(r.rule.Do) {
		f, left := &firing{why: w.Why, paid: true}, min(w.Until.Sub(r.plugin.host.Now()), r.rule.Do[w.Step].Wait)
		if r.wait(ctx, f, w.Step, left) && r.settle(ctx, ready) {
			r.perform(ctx, f, w.Step+1)
		}
	}
	for ctx.Err() == nil {
		f := r.next
		r.next = nil
		if f == nil {
			r.keepWait(nil)
			select {
			case got := <-r.firings:
				f = &got
			case <-ctx.Done():
				return
			}
		}
		if !f.timed.IsZero() {
			if !r.settle(ctx, ready) {
				return
			}
			if r.save(timedKey, f.timed); !r.allowed() {
				continue
			}
		}
		f.why = fmt.Sprintf("[The rule %q runs %s.]", r.name(), r.rule.Cause(r.plugin.world(), f.trigger))
		r.perform(ctx, f, 0)
	}
}

// allowed reports whether the rule's conditions hold now.
func (r *runner) allowed() bool { return r.rule.Allows(r.plugin.world(), r.plugin.host.Now()) }

// settle gives the bridges time to reach the rule's devices, just after a start.
func (r *runner) settle(ctx context.Context, until time.Time) bool {
	r.plugin.awaitHouse(ctx)
	for time.Now().Before(until) && !r.rule.InReach(r.plugin.world(), r.Author.Level) {
		if !pause.For(ctx, 250*time.Millisecond) {
			return false
		}
	}
	return true
}

// perform goes on after a step that fails, but not after one that got no yes.
func (r *runner) perform(ctx context.Context, f *firing, from int) {
	var fault error
	for i := from; i < len(r.rule.Do) && r.current() && ctx.Err() == nil; i++ {
		step := r.rule.Do[i]
		if step.Verb == rule.Wait {
			if !r.wait(ctx, f, i, step.Wait) {
				break
			}
			continue
		}
		if r.repeats(i) {
			continue
		}
		err := errTooOften
		if r.pay(f) {
			err = r.take(ctx, f, i)
		}
		fault = cmp.Or(fault, err)
		if ctx.Err() == nil {
			r.plugin.setFault(r.entry, fault)
		}
		if errors.Is(err, errTooOften) || errors.Is(err, errNoYes) {
			break
		}
	}
}

// current reports whether the tape still has this version of the rule.
func (r *runner) current() bool {
	records, err := r.plugin.host.Tape().Records(name, ruleKey+r.id)
	if err != nil || len(records) > 0 && bytes.Equal(records[0].Value, r.record) {
		return true
	}
	_, _ = r.plugin.reload() // it has just been read
	return false
}

// pay is due before a firing's first write.
func (r *runner) pay(f *firing) bool {
	cost := sensorCost
	if f.byHand {
		cost = 1
	}
	f.paid = f.paid || r.budget.AllowN(time.Now(), cost)
	return f.paid
}

// wait reports whether it ran to its end. A new firing cuts it short, so motion keeps a light on.
// That writes nothing: the record is brought up to date only when peep stops.
func (r *runner) wait(ctx context.Context, f *firing, step int, d time.Duration) bool {
	end := time.Now().Add(d)
	note := func() { r.keepWait(&waiting{step, r.plugin.host.Now().Add(time.Until(end)), f.why}) }
	if d >= shortWait && (r.recorded == nil || r.recorded.Step != step) && r.pay(f) {
		note()
	}
	done := await(ctx, r, time.After(d))
	if ctx.Err() != nil {
		note()
	}
	return done != nil
}

// await gives what comes on c, or nil if the rule fires again or is stopped first.
func await[T any](ctx context.Context, r *runner, c <-chan T) *T {
	for {
		select {
		case v := <-c:
			return &v
		case f := <-r.firings:
			if !f.timed.IsZero() && !r.allowed() {
				continue
			}
			r.next = &f
		case <-ctx.Done():
		}
		return nil
	}
}

func (r *runner) keepWait(w *waiting) {
	if w != nil {
		r.save(waitKey, w)
	} else if r.recorded != nil {
		r.save(waitKey, nil)
	}
	r.recorded = w
}

// save leaves alone the records of a rule that has been changed or deleted.
func (r *runner) save(key string, v any) {
	p := r.plugin
	p.editing.Lock()
	defer p.editing.Unlock()
	if !slices.Contains(p.entries(), r.entry) {
		return
	}
	if err := p.host.Save(key+r.id, v); err != nil {
		p.host.Log.Warn("a restart would lose a rule's place", "rule", r.id, "err", err)
	}
}

func (p *plugin) setFault(e *entry, err error) {
	var fault string
	if err != nil {
		fault = err.Error()
	}
	p.mu.Lock()
	news := fault != e.fault
	e.fault = fault
	p.mu.Unlock()
	if news && err != nil {
		p.host.Log.Warn("a rule did not do all that it should", "rule", e.id, "err", err)
	}
	if news || !errors.Is(err, errTooOften) {
		p.tellPages()
	}
}
