package model

import (
	"errors"

	"example.com/peep/agent"
	"example.com/peep/agent/model/internal/wire"
)

const unopenedKey = "unopened/" // + server: or each start would have it think aloud once

// unopened says in which answers a model's thinking has no opening tag. A quick
// request may switch thinking off, so those are learnt apart.
type unopened struct {
	Quick bool `json:"quick"`
	Slow  bool `json:"slow"`
}

func (u unopened) holds(req agent.Request) bool { return req.Quick && u.Quick || !req.Quick && u.Slow }

func (s *server) noteThinking(req agent.Request, r wire.Result) {
	s.learn(func(st *state) {
		switch {
		case r.Unopened && st.unopened == unopened{}:
			st.unopened = unopened{true, true} // a late answer is better than thinking aloud again
		case !r.Unopened && len(r.Calls) > 0: // the server may have taken the tag out with the call
		case req.Quick:
			st.unopened.Quick = r.Unopened
		default:
			st.unopened.Slow = r.Unopened
		}
	})
}

func (p *plugin) loadUnopened() (err error) {
	for _, s := range p.chain() {
		s.learn(func(st *state) {
			err = errors.Join(err, p.host.Load(unopenedKey+s.id(), &st.unopened))
			st.savedUnopened = st.unopened
		})
	}
	return err
}

func (p *plugin) saveUnopened(t *agent.Turn) (err error) {
	for _, s := range p.chain() {
		s.learn(func(st *state) {
			if st.unopened != st.savedUnopened {
				st.savedUnopened = st.unopened
				err = errors.Join(err, p.host.Stage(t, unopenedKey+s.id(), st.unopened))
			}
		})
	}
	return err
}
