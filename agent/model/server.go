package model

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"time"

	"example.com/peep/agent"
	"example.com/peep/agent/model/internal/wire"
	"example.com/peep/internal/remote"
	"example.com/peep/internal/tags"
)

const (
	longestRequest = 10 * time.Minute // ends an answer that never falls silent and never stops
	lessonsLast    = time.Hour        // a server may be mended, and nobody restarts peep
	listTimeout    = 5 * time.Second
)

// server is one model on one server.
type server struct {
	remote.Server
	given   wire.Dialect // by the config and the table
	guessed bool         // nobody named the model
	timeout time.Duration
	now     func() time.Time

	mu     sync.Mutex
	learnt state
}

// state is what peep has learnt of a server.
type state struct {
	dialect wire.Dialect
	lessons spell // while the dialect's changes hold

	failure error // of the last request
	strikes int   // failures in a row
	down    spell

	size    int   // of its context in tokens, if it has told
	sized   spell // while there is no need to ask again
	unsaved bool
	cut     error // if it cut the last prompt

	unopened, savedUnopened unopened
}

// spell is a stretch of time. A clock that is set back ends it, and does not prolong it.
type spell struct {
	from   time.Time
	length time.Duration
}

func (s spell) holds(now time.Time) bool { return !now.Before(s.from) && now.Sub(s.from) < s.length }

func newServer(a address, timeout time.Duration, now func() time.Time) (*server, error) {
	d, err := a.dialect()
	if err != nil {
		return nil, err
	}
	s := &server{Server: remote.Server{URL: a.URL, Key: strings.TrimSpace(a.Key), Section: a.section}, timeout: timeout, now: now}
	s.guessed, d.Model = d.Model == "", cmp.Or(d.Model, remote.Providers()[0].Model)
	s.given, s.learnt.dialect = d, d
	return s, s.Validate()
}

func (s *server) String() string {
	name := s.state().dialect.Model
	if s.guessed && name == s.given.Model {
		name = "the model" // the server took a name that is not its own
	}
	return name + " at " + s.Host()
}

// id names the server in records, as it was configured.
func (s *server) id() string { return s.given.Model + "@" + s.Host() }

func (s *server) state() state {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.learnt
}

func (s *server) learn(edit func(*state)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	edit(&s.learnt)
}

// dialect is the given one, less what the server has refused of late.
func (s *server) dialect() wire.Dialect {
	st := s.state()
	if st.lessons.holds(s.now()) {
		return st.dialect
	}
	d := s.given
	d.Model = st.dialect.Model
	if d.Provider == "" {
		d.Quirks, _ = wire.Named(st.dialect.Provider)
	}
	return d
}

// ask makes a request, and makes it again at once for as long as the server
// names something to change. Patience bounds its silence until it says something.
func (s *server) ask(ctx context.Context, req agent.Request, say func(string), patience time.Duration) (wire.Result, error) {
	d, listed := s.dialect(), false
	for {
		r, err := s.stream(ctx, d, req, say, patience)
		var again bool
		if d.Provider == "" && r.Provider != "" {
			d.Quirks, _ = wire.Named(r.Provider)
		}
		if err != nil && r.Text == "" {
			d, again = d.Without(r.Refusal, req)
		}
		// A server with one model takes any name. One that minds is asked what it has.
		if !again && s.guessed && !listed && r.Refusal.Status == http.StatusNotFound {
			name := cmp.Or(s.firstModel(ctx), d.Model)
			d.Model, again, listed = name, name != d.Model, true
		}
		s.learn(func(st *state) {
			st.dialect = d
			if again {
				st.lessons = spell{s.now(), lessonsLast}
			}
		})
		if !again {
			return r, err
		}
	}
}

func (s *server) stream(ctx context.Context, d wire.Dialect, req agent.Request, say func(string), patience time.Duration) (wire.Result, error) {
	limit := max(longestRequest, 2*s.timeout)
	ctx, cancel := context.WithTimeoutCause(ctx, limit, fmt.Errorf("%s server %s was still answering after %s: ask for less", s.Section, s.Host(), limit))
	defer cancel()
	ctx, alive, stop := remote.Watch(ctx, s.timeout)
	defer stop()
	ctx, impatient := context.WithCancelCause(ctx)
	defer impatient(nil)
	standby := time.AfterFunc(patience, func() { impatient(remote.Impatience(patience)) })
	defer standby.Stop()

	// Space and thinking are held back: until a word is out, another server can take over.
	var held strings.Builder
	said := false
	words := tags.Filter{Text: func(string) { said = true }, Mood: func(string) {}}
	pass := func(text string) {
		held.WriteString(text)
		if !said {
			words.Write(text)
		}
		if said && held.Len() > 0 {
			standby.Stop()
			say(held.String())
			held.Reset()
		}
	}
	d.Unnamed = s.guessed && d.Model == s.given.Model
	d.Unopened = s.state().unopened.holds(req)
	r, err := d.Ask(ctx, s.Server, req, wire.Listener{Say: pass, Alive: func(grew bool) {
		alive()
		if grew && !said {
			standby.Reset(patience)
		}
	}})
	if err == nil {
		words.Flush()
		said = said || len(r.Calls) > 0 // a mood may go with them
		pass("")
	}
	if !said {
		r.Text = ""
	}
	if err != nil {
		return r, s.Explain(ctx, err)
	}
	return r, nil
}

func (s *server) models(ctx context.Context) []string {
	ctx, cancel := context.WithTimeout(ctx, listTimeout)
	defer cancel()
	return wire.Models(ctx, s.Server)
}

// firstModel is the first chat model that the server lists, if it lists any.
func (s *server) firstModel(ctx context.Context) string { return cmp.Or(s.models(ctx)...) }
