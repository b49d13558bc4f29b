package agent_test

import (
	"context"
	"slices"
	"sync"

	"example.com/peep/agent"
	"example.com/peep/tape"
)

type ctx = context.Context

// trace is a log of calls that is safe across goroutines.
type trace struct {
	mu    sync.Mutex
	calls []string
}

func (l *trace) add(call string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.calls = append(l.calls, call)
}

func (l *trace) list() []string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Clone(l.calls)
}

// probe implements every hook of a turn, and asks act how each should end.
type probe struct {
	name string
	act  func(hook string) error
}

func (p probe) Name() string                                             { return p.name }
func (p probe) Setup(*agent.Host) error                                  { return p.act("Setup") }
func (p probe) Admit(ctx, *agent.Message) error                          { return p.act("Admit") }
func (p probe) Steer(ctx, *agent.Turn) error                             { return p.act("Steer") }
func (p probe) LoadState(ctx, *agent.Turn) error                         { return p.act("LoadState") }
func (p probe) BuildPrompt(ctx, *agent.Turn) error                       { return p.act("BuildPrompt") }
func (p probe) RunModel(ctx, *agent.Turn) error                          { return p.act("RunModel") }
func (p probe) SaveState(ctx, *agent.Turn) error                         { return p.act("SaveState") }
func (p probe) Render(ctx, *agent.Turn) error                            { return p.act("Render") }
func (p probe) OnError(ctx, *agent.Turn) error                           { return p.act("OnError") }
func (p probe) Dispatch(ctx, *agent.Turn) error                          { return p.act("Dispatch") }
func (p probe) BeforeModel(ctx, *agent.Turn, *agent.Request) error       { return p.act("BeforeModel") }
func (p probe) AfterModel(ctx, *agent.Turn, agent.Response, error) error { return p.act("AfterModel") }
func (p probe) BeforeTool(ctx, *agent.Turn, *agent.Call) error           { return p.act("BeforeTool") }
func (p probe) AfterTool(ctx, *agent.Turn, agent.Call, *agent.Result) error {
	return p.act("AfterTool")
}

func (p probe) ResolveSession(ctx, agent.Message) (tape.Session, error) {
	return tape.Session(p.name), p.act("ResolveSession")
}

func (p probe) Complete(ctx, agent.Request, func(string)) (agent.Response, error) {
	return agent.Response{}, p.act("Complete")
}

func (p probe) OpenStore(string) (tape.Store, error) { return nil, p.act("OpenStore") }
func (p probe) Channels() ([]agent.Channel, error) {
	return []agent.Channel{{Name: p.name}}, p.act("Channels")
}

// runner is a plugin that is only a RunModel hook.
type runner func(ctx, *agent.Turn) error

func (runner) Name() string                          { return "runner" }
func (r runner) RunModel(c ctx, t *agent.Turn) error { return r(c, t) }

// toolbox is a plugin that only has tools.
type toolbox []agent.Tool

func (toolbox) Name() string          { return "toolbox" }
func (b toolbox) Tools() []agent.Tool { return b }

func says(text string) runner {
	return func(_ ctx, t *agent.Turn) error {
		t.Say(text)
		return nil
	}
}

func from(peer, text string) agent.Message {
	return agent.Message{Channel: "test", Peer: peer, Level: agent.Owner, Text: text}
}
