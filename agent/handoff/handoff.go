// Package handoff keeps every request within the model's context. When a
// conversation outgrows it, an anchor with a summary takes the place of all
// that came before the present turn. Nothing leaves the tape.
//
// Its plugin goes after every other guard that edits a request.
package handoff

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"
	"time"

	"example.com/peep/agent"
	"example.com/peep/agent/slash"
	"example.com/peep/internal/phrase"
	"example.com/peep/tape"
)

const (
	name = "handoff"

	// A context is read in one page, which it shares with entries that are aside.
	maxHistory = tape.MaxRead / 2
	// How long /new waits for a model to name the lasting facts.
	newPatience = 10 * time.Second
)

var afresh = phrase.Phrase{EN: "Starting afresh.", ZH: "已开始新的对话。"}

// Memory is the service that holds on to what a handoff lets go.
type Memory interface {
	// Keep saves those of a model's facts that the conversation bears out.
	Keep(facts []string, conversation []tape.Entry) error
	// Recall is called when a turn has just lost its history. It adds what the
	// turn needs of that to the prompt's facts, and returns the addition.
	Recall(*agent.Turn) string
}

// New returns the plugin.
func New() agent.Plugin {
	return &plugin{config: config{Idle: 15 * time.Minute}, spoke: make(chan struct{}, 1)}
}

type config struct {
	Idle time.Duration `range:"10ms,8760h"` // the silence that ends a spoken conversation
}

type plugin struct {
	config config
	host   *agent.Host
	state  agent.Key[*state]

	spoke   chan struct{}              // a voice turn has ended
	closing atomic.Pointer[agent.Turn] // the last turn that was sent to close an idle session
}

// state is what the plugin knows of one turn.
type state struct {
	ceiling    ceiling
	sent       size // the last request
	overflowed bool // the turn's own request was refused, and nothing was done about it yet

	facts []string // to be kept, once the turn is sure to stand
	from  []tape.Entry
}

func (*plugin) Name() string  { return name }
func (p *plugin) Config() any { return &p.config }

func (p *plugin) Setup(host *agent.Host) error {
	p.host = host
	slash.Add(host, slash.Command{Name: "new", Help: "start this conversation afresh", Level: agent.Guest, Run: p.startAfresh})
	return nil
}

func (p *plugin) LoadState(_ context.Context, t *agent.Turn) error {
	s := &state{}
	p.state.Set(t, s)
	return errors.Join(p.host.Load(ceilingKey, &s.ceiling), p.closeIfOverdue(t))
}

func (p *plugin) SaveState(_ context.Context, t *agent.Turn) error {
	err := p.markTalk(t)
	s := p.state.Get(t)
	if s == nil {
		return err
	}
	p.show(s.ceiling)
	if len(s.facts) > 0 {
		err = errors.Join(err, p.memory().Keep(s.facts, s.from))
	}
	return err
}

// memory is nil in a build that has none.
func (p *plugin) memory() Memory {
	memory, _ := agent.Lookup[Memory](p.host)
	return memory
}

// handOff replaces the turn's history with a summary of it. It fails only if
// ctx has ended, and then changes nothing.
func (p *plugin) handOff(ctx context.Context, t *agent.Turn, why string) error {
	summary := p.summarise(ctx, t)
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	anchor(t, why, summary)
	return nil
}

func (p *plugin) startAfresh(ctx context.Context, t *agent.Turn, _ string) (string, error) {
	if p.wantsFacts(t) {
		ctx, cancel := context.WithTimeout(ctx, newPatience)
		defer cancel()
		p.summarise(ctx, t)
	}
	anchor(t, "new", "")
	return afresh.In(p.host.Device.Language), nil
}

func anchor(t *agent.Turn, why, summary string) {
	t.Record(tape.Entry{Kind: tape.Anchor, Name: why, Text: summary})
	recorded := t.Entries()
	t.Prompt.History = recorded[len(recorded)-1:]
}

func lastSummary(history []tape.Entry) string {
	if len(history) > 0 && history[0].Kind == tape.Anchor {
		return history[0].Text
	}
	return ""
}

// hasTalk reports whether a history holds more than a summary and events.
func hasTalk(history []tape.Entry) bool {
	return slices.ContainsFunc(history, func(e tape.Entry) bool { return e.Kind != tape.Anchor && e.Kind != tape.Event })
}
