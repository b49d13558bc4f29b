// Package model is the plugin that puts requests to OpenAI-style servers: the
// first of a chain that is up, and the next when that one fails.
package model

import (
	"context"
	"errors"
	"sync"
	"time"

	"example.com/peep/agent"
	"example.com/peep/agent/slash"
	"example.com/peep/internal/tokens"
)

var errUnset = errors.New("no model is set: run `peep init`, or export OPENAI_API_KEY (and OPENAI_BASE_URL for another provider)")

// New returns the plugin. It provides [tokens.Limit], and leaves it to others to keep a request within that.
func New() agent.Plugin { return &plugin{config: defaults(), sleep: sleep} }

type plugin struct {
	config     settings
	host       *agent.Host
	sleep      func(context.Context, time.Duration) error
	configured []*server

	mu      sync.Mutex
	servers []*server // the chain, with the owner's choice first
}

func (*plugin) Name() string  { return "model" }
func (p *plugin) Config() any { return &p.config }

func (p *plugin) Setup(host *agent.Host) error {
	p.host = host
	agent.Provide[tokens.Limit](host, p.limit)
	slash.Add(host, slash.Command{Name: "model", Args: "[NAME]", Help: "list the models, or switch to one", Level: agent.Household, Run: p.command})
	for _, a := range p.config.addresses() {
		s, err := newServer(a, p.config.Timeout, host.Now)
		if err != nil {
			return err
		}
		p.configured = append(p.configured, s)
	}
	if len(p.configured) == 0 {
		host.Report(p.Name(), agent.Failed, errUnset.Error())
		return nil
	}
	agent.Provide(host, p.configured[0].Server) // speech goes there too, unless it is set
	if err := errors.Join(p.loadChoice(), p.loadSizes(), p.loadUnopened()); err != nil {
		host.Log.Warn("starting from the config alone", "err", err)
	}
	host.Report(p.Name(), agent.OK, p.chain()[0].Host()+", not asked yet")
	return nil
}

func (p *plugin) chain() []*server {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.servers
}

func (p *plugin) Complete(ctx context.Context, req agent.Request, say func(string)) (agent.Response, error) {
	if len(p.configured) == 0 {
		return agent.Response{}, errUnset
	}
	resp, by, err := p.fallThrough(ctx, req, say)
	switch {
	case err == nil:
		p.report(by)
	case ctx.Err() == nil && !errors.Is(err, agent.ErrOverflow): // neither is the server's fault
		p.host.Report(p.Name(), agent.Failed, err.Error())
	}
	return resp, err
}

// report says who answered, and what is amiss with that one or those ahead of it.
func (p *plugin) report(by *server) {
	var amiss error
	for _, s := range p.chain() {
		if s == by {
			break
		}
		amiss = both(amiss, s.state().failure)
	}
	switch cut := by.state().cut; {
	case amiss != nil:
		p.host.Report(p.Name(), agent.Failed, both(amiss, cut).Error()+" (a fallback answered"+p.notes(by)+")")
	case cut != nil:
		p.host.Report(p.Name(), agent.Failed, cut.Error())
	default:
		p.host.Report(p.Name(), agent.OK, by.String()+p.notes(by))
	}
}

// SaveState stores, with the reply, what the turn changed.
func (p *plugin) SaveState(_ context.Context, t *agent.Turn) error {
	return errors.Join(p.saveChoice(t), p.saveSizes(t), p.saveUnopened(t))
}
