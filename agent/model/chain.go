package model

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"example.com/peep/agent"
	"example.com/peep/agent/model/internal/wire"
	"example.com/peep/internal/remote"
	"example.com/peep/tape"
)

const (
	firstPause = 250 * time.Millisecond // it triples
	loadPause  = time.Second
	// While a fallback stands by, retries start within hurry of the request and
	// may be silent for as long again: so it is asked within 4 s of an error.
	hurry       = 2 * time.Second
	longestWait = 10 * time.Second // the last server's pauses, in all
	forever     = 24 * time.Hour

	firstRest = time.Minute // of a server that failed; it doubles
	doublings = 3
)

// order is the chain, with those that are down moved to its end.
func (p *plugin) order() []*server {
	var up, down []*server
	for _, s := range p.chain() {
		if s.state().down.holds(p.host.Now()) {
			down = append(down, s)
		} else {
			up = append(up, s)
		}
	}
	return slices.Concat(up, down)
}

// fallThrough asks each server in turn, until one answers or has begun to.
func (p *plugin) fallThrough(ctx context.Context, req agent.Request, say func(string)) (_ agent.Response, by *server, failures error) {
	queue, began := p.order(), time.Now() // an interval, so not the wall clock
	var slow *server                      // the first that was left only because another stood by
	for len(queue) > 0 {
		s := queue[0]
		queue = queue[1:]
		r, err := p.insist(ctx, s, req, say, len(queue) > 0, began)
		switch {
		case err == nil && len(queue) > 0 && mute(req, r.Response):
			failures = both(failures, fmt.Errorf("%s gave an empty reply", s))
			continue
		case err == nil:
			s.answered(ctx, req, r)
			return r.Response, s, nil
		case ctx.Err() != nil:
			return r.Response, s, err
		case r.Text == "" && r.Refusal.Overflow(), len(queue) == 0 && r.Refusal.OverRate():
			s.overflowed(r.Refusal.Size())
			return r.Response, s, both(failures, fmt.Errorf("%w, so send less or give it a larger context: %w", agent.ErrOverflow, err))
		}
		s.failed(err, r.Refusal)
		if r.Refusal.OfRequest() && len(queue) == 0 {
			err = remote.Rejected{Err: err}
		}
		failures = both(failures, err)
		if r.Text != "" {
			return r.Response, s, failures // what was said cannot be taken back
		}
		if slow == nil && len(queue) > 0 && (is[remote.Impatience](err) || r.Refusal.Loading()) {
			slow = s
			go s.warm(context.WithoutCancel(ctx))
		} else if slow != nil && slow != s && len(queue) == 0 && !is[remote.Silence](err) {
			queue = append(queue, slow) // with nobody else left, it gets all the time that it needs
		}
	}
	return agent.Response{}, nil, failures
}

// mute reports whether a message got no answer. After a tool's result, silence is one.
func mute(req agent.Request, resp agent.Response) bool {
	return resp.Text == "" && len(resp.Calls) == 0 && len(req.Entries) > 0 && req.Entries[len(req.Entries)-1].Role == tape.User
}

// insist asks one server, and again after a failure that may pass.
func (p *plugin) insist(ctx context.Context, s *server, req agent.Request, say func(string), standby bool, began time.Time) (wire.Result, error) {
	patience := forever
	if standby && req.Quick {
		patience = p.config.Patience
	} else if standby {
		patience = 3 * p.config.Patience // nobody stands listening, and the model may think
	}
	var waited time.Duration
	for retries, backOff := p.config.Retries, firstPause; ; {
		r, err := s.ask(ctx, req, say, patience)
		if !worthRetrying(r, err) {
			return r, err
		}
		pause, limit := max(backOff, r.Refusal.Wait), longestWait
		if r.Refusal.Loading() && !standby {
			pause, limit = loadPause, s.timeout
		} else {
			retries, backOff = retries-1, 3*backOff
		}
		if waited += pause; retries < 0 || waited > limit || standby && time.Since(began)+pause > hurry {
			return r, err
		}
		if standby {
			patience = min(patience, hurry)
		}
		if err := p.sleep(ctx, pause); err != nil {
			return r, err
		}
	}
}

// worthRetrying reports whether a server failed before its first word, in a way that may pass.
func worthRetrying(r wire.Result, err error) bool {
	return r.Text == "" && is[*remote.Error](err) && !is[remote.Silence](err) && r.Refusal.Passing() && !r.Refusal.Overflow()
}

// failed rests a server, unless it minded only this request.
func (s *server) failed(err error, r wire.Refusal) {
	s.learn(func(st *state) {
		st.failure = err
		if r.OfServer() {
			st.down = spell{s.now(), max(firstRest<<min(st.strikes, doublings), r.Wait)}
			st.strikes++
			st.sized = spell{} // it may come back with another size
		}
	})
}

func (s *server) answered(ctx context.Context, req agent.Request, r wire.Result) {
	s.learn(func(st *state) { st.failure, st.strikes, st.down = nil, 0, spell{} })
	s.noteThinking(req, r)
	s.measure(ctx)
	s.checkCut(req, r.Usage.In)
}

func (s *server) warm(ctx context.Context) {
	if d := s.dialect(); d.Provider == wire.Ollama {
		ctx, cancel := context.WithTimeout(ctx, longestRequest)
		defer cancel()
		d.Warm(ctx, s.Server)
	}
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// both is errors.Join on one line.
func both(a, b error) error {
	switch {
	case a == nil:
		return b
	case b == nil:
		return a
	}
	return fmt.Errorf("%w; %w", a, b)
}

func is[E error](err error) bool {
	_, ok := errors.AsType[E](err)
	return ok
}
