package model

import (
	"context"
	"errors"
	"fmt"
	"time"

	"example.com/peep/agent"
	"example.com/peep/agent/model/internal/wire"
	"example.com/peep/internal/tokens"
)

const (
	sizeKey      = "size/" // + server: so that a first request, and each `peep ask`, already fits
	sizeLasts    = 10 * time.Minute
	probeTimeout = time.Second
	smallest     = 512  // as for model.context; less is a server's mistake
	ollamaLeast  = 2048 // the smallest context that it has had by default
)

// limit is the size of the context of the server that would be asked next.
func (p *plugin) limit() int {
	if order := p.order(); len(order) > 0 {
		if size := order[0].state().size; size > 0 {
			return min(size, p.config.Context)
		}
	}
	return p.config.Context
}

// measure asks a server in the house for its size. That follows an answer,
// since only then is the model sure to be loaded.
func (s *server) measure(ctx context.Context) {
	st := s.state()
	if st.sized.holds(s.now()) {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	size := st.dialect.Size(ctx, s.Server)
	s.learn(func(st *state) {
		st.sized = (spell{s.now(), sizeLasts})
		if size >= smallest && size != st.size {
			st.size, st.unsaved = size, true
		}
	})
}

// overflowed takes the size that an error gave. It is not stored, because a
// server that cannot be asked would never say that it has grown.
func (s *server) overflowed(size int) {
	if size >= smallest {
		s.learn(func(st *state) { st.size = size })
	}
}

// checkCut notices that Ollama read far less than it was sent. The estimate
// errs high, but not by half.
func (s *server) checkCut(req agent.Request, read int) {
	s.learn(func(st *state) {
		st.cut = nil
		if st.dialect.Provider != wire.Ollama {
			return
		}
		req.Images = nil
		if st.dialect.NoTools {
			req.Tools = nil
		}
		if sent := tokens.Request(req); sent > max(ollamaLeast, st.size, 2*read) {
			st.cut = fmt.Errorf("%s server %s read only %d tokens of about %d, as its context is too small: raise its %s, or lower model.context",
				s.Section, s.Host(), read, sent, st.dialect.Grow)
			if st.size == 0 {
				st.size = max(read, ollamaLeast)
			}
		}
	})
}

// notes says what a server cannot do that the config expects of it.
func (p *plugin) notes(s *server) (notes string) {
	st := s.state()
	if st.dialect.NoTools && !s.given.NoTools {
		notes += "; it refuses tools, so it is asked without: use a model that has them (llama.cpp needs --jinja)"
	}
	if st.size > 0 && st.size < p.config.Context {
		if notes += fmt.Sprintf("; its context is %d tokens", st.size); st.dialect.Grow != "" {
			notes += ", set by its " + st.dialect.Grow
		}
	}
	return notes
}

func (p *plugin) loadSizes() (err error) {
	for _, s := range p.chain() {
		s.learn(func(st *state) { err = errors.Join(err, p.host.Load(sizeKey+s.id(), &st.size)) })
	}
	return err
}

func (p *plugin) saveSizes(t *agent.Turn) (err error) {
	for _, s := range p.chain() {
		s.learn(func(st *state) {
			if st.unsaved {
				st.unsaved = false
				err = errors.Join(err, p.host.Stage(t, sizeKey+s.id(), st.size))
			}
		})
	}
	return err
}
