// Package model is the plugin that puts requests to an OpenAI-style server.
package model

import (
	"cmp"
	"context"
	"errors"
	"os"
	"strings"
	"time"

	"example.com/peep/agent"
	"example.com/peep/internal/remote"
)

const defaultTimeout = time.Minute // a local server may first have to load the model

var errUnset = errors.New("no model is set: run `peep init`, or export OPENAI_API_KEY (and OPENAI_BASE_URL for another provider)")

// New returns the plugin.
func New() agent.Plugin { return &plugin{config: settings{Context: 32000, Timeout: defaultTimeout}} }

type settings struct {
	address
	Context  int           `range:"512,10000000"` // tokens
	Timeout  time.Duration `range:"10ms,1h"`      // the longest that a server may be silent
	Fallback []address
}

type address struct{ URL, Key, Name string }

type plugin struct {
	config  settings
	host    *agent.Host
	servers []*server // in the order that they are tried
}

func (*plugin) Name() string  { return "model" }
func (p *plugin) Config() any { return &p.config }

func (p *plugin) Setup(host *agent.Host) error {
	p.host = host
	main := p.config.withEnvironment()
	if main.URL == "" {
		host.Report(p.Name(), agent.Failed, errUnset.Error())
		return nil
	}
	first, err := newServer(main, "model", p.config.Timeout)
	if err != nil {
		return err
	}
	p.servers = []*server{first}
	for _, a := range p.config.Fallback {
		if a.URL = cmp.Or(a.URL, main.URL); remote.SameOrigin(a.URL, main.URL) {
			a.Key = cmp.Or(a.Key, main.Key)
		}
		s, err := newServer(a, "model.fallback", p.config.Timeout)
		if err != nil {
			return err
		}
		p.servers = append(p.servers, s)
	}
	agent.Provide(host, first.Server) // speech goes there too, unless it is set
	host.Report(p.Name(), agent.OK, first.Host()+", not asked yet")
	return nil
}

// withEnvironment fills in what the config leaves out. The environment's key
// goes only to the environment's server.
func (a address) withEnvironment() address {
	base, key := strings.TrimSpace(os.Getenv("OPENAI_BASE_URL")), os.Getenv("OPENAI_API_KEY")
	usual := cmp.Or(base, remote.Providers()[0].URL)
	if a.URL == "" && base+key+a.Key != "" {
		a.URL = usual
	}
	if a.Key == "" && remote.SameOrigin(a.URL, usual) {
		a.Key = key
	}
	return a
}

// Complete tries each server in turn, until one answers or has begun to.
func (p *plugin) Complete(ctx context.Context, req agent.Request, say func(string)) (agent.Response, error) {
	if len(p.servers) == 0 {
		return agent.Response{}, errUnset
	}
	req = fit(req, p.config.Context)
	var failures error
	for _, s := range p.servers {
		resp, err := s.complete(ctx, req, say)
		switch {
		case err == nil && failures == nil:
			p.host.Report(p.Name(), agent.OK, resp.Model+" at "+s.Host())
			return resp, nil
		case err == nil:
			p.host.Report(p.Name(), agent.Failed, oneLine(failures)+" (a fallback answered)")
			return resp, nil
		case ctx.Err() != nil:
			return resp, err
		}
		if failures = errors.Join(failures, err); resp.Text != "" {
			break // what was said cannot be taken back
		}
	}
	p.host.Report(p.Name(), agent.Failed, oneLine(failures))
	return agent.Response{}, failures
}

func oneLine(err error) string { return strings.ReplaceAll(err.Error(), "\n", "; ") }
