// Package usage counts a model's tokens: for each turn on the tape, and for the
// day in the status. It holds background work to a daily budget.
package usage

import (
	"context"
	"encoding/json"
	"fmt"
	"sync"
	"time"

	"example.com/peep/agent"
	"example.com/peep/tape"
)

// New returns the plugin. List it after any plugin that asks the model while saving its state.
func New() agent.Plugin { return &plugin{config: config{Background: 1_000_000}} }

type config struct {
	Background int `range:"0,1000000000"` // tokens a day; 0 for no limit
}

// total is a day's record. Each day has its own, so a clock that is wrong for a while loses none.
type total struct {
	agent.Usage
	Background int `json:"background"`
}

// spending is a turn's, so far.
type spending struct {
	agent.Usage
	model string // that answered last
}

var spent agent.Key[spending]

type plugin struct {
	config config
	host   *agent.Host

	mu       sync.Mutex
	day      string
	today    total
	midnight *time.Timer
}

func (*plugin) Name() string  { return "usage" }
func (p *plugin) Config() any { return &p.config }

func (p *plugin) Setup(host *agent.Host) error {
	p.host = host
	p.refresh()
	return nil
}

func (p *plugin) BeforeModel(_ context.Context, t *agent.Turn, _ *agent.Request) error {
	if !t.Message.Background || p.config.Background == 0 {
		return nil
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.turnDay()
	if own := spent.Get(t); p.today.Background+own.In+own.Out >= p.config.Background {
		return fmt.Errorf("background work has used its %d tokens for today: wait until midnight, or raise usage.background", p.config.Background)
	}
	return nil
}

// AfterModel counts a failed request too: what was streamed is paid for.
func (*plugin) AfterModel(_ context.Context, t *agent.Turn, resp agent.Response, _ error) error {
	if resp.Usage != (agent.Usage{}) {
		spent.Set(t, spending{sum(spent.Get(t).Usage, resp.Usage), resp.Model})
	}
	return nil
}

func (p *plugin) SaveState(_ context.Context, t *agent.Turn) error {
	own := spent.Get(t)
	if own == (spending{}) {
		return nil
	}
	data, err := json.Marshal(own.Usage)
	if err != nil {
		return err
	}
	t.Record(tape.Entry{Kind: tape.Event, Name: p.Name(), Model: own.model, Text: fmt.Sprintf("%d tokens in, %d out", own.In, own.Out), Data: data})

	p.mu.Lock()
	defer p.mu.Unlock()
	p.turnDay()
	p.today.Usage = sum(p.today.Usage, own.Usage)
	if t.Message.Background {
		p.today.Background += own.In + own.Out
	}
	p.publish()
	return p.host.Stage(t, p.day, p.today)
}

func (p *plugin) refresh() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.turnDay()
	p.publish()
}

// turnDay makes today the clock's day.
func (p *plugin) turnDay() {
	if day := p.host.Now().Format(time.DateOnly); day != p.day {
		p.day, p.today = day, total{}
		if err := p.host.Load(day, &p.today); err != nil {
			p.host.Log.Warn("counting today's tokens from zero", "err", err)
		}
	}
}

// publish shows the total, and sees that an idle peep does not show it tomorrow.
func (p *plugin) publish() {
	if p.host.Status().Tokens != p.today.Usage {
		p.host.Publish(p.today.Usage)
	}
	if p.midnight != nil {
		p.midnight.Stop()
	}
	if now := p.host.Now(); p.today != (total{}) {
		next := time.Date(now.Year(), now.Month(), now.Day()+1, 0, 0, 0, 0, now.Location())
		p.midnight = time.AfterFunc(max(next.Sub(now), time.Minute), p.refresh) // summer time may skip a midnight
	}
}

func sum(a, b agent.Usage) agent.Usage { return agent.Usage{In: a.In + b.In, Out: a.Out + b.Out} }
