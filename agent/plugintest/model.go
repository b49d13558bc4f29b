package plugintest

import (
	"context"
	"slices"
	"sync"

	"example.com/peep/agent"
	"example.com/peep/internal/tool"
	"example.com/peep/tape"
)

// Script queues the model's next answers. With none left, it repeats the last
// thing that it was told: a tool's result as it is, and a message after "You said: ".
func (p *Peep) Script(answers ...agent.Response) {
	p.model.mu.Lock()
	defer p.model.mu.Unlock()
	p.model.script = append(p.model.script, answers...)
}

// Requests are those that the model has had so far.
func (p *Peep) Requests() []agent.Request {
	p.model.mu.Lock()
	defer p.model.mu.Unlock()
	return slices.Clone(p.model.requests)
}

// Say is an answer in words.
func Say(text string) agent.Response { return agent.Response{Text: text} }

// Call is an answer that calls a tool, with its arguments in JSON.
func Call(name, args string) agent.Response {
	return agent.Response{Calls: []agent.Call{{ID: tool.NewID(), Name: name, Args: args}}}
}

type model struct {
	mu       sync.Mutex
	script   []agent.Response
	requests []agent.Request
}

func (*model) Name() string { return "model" }

func (m *model) Complete(_ context.Context, req agent.Request, say func(string)) (agent.Response, error) {
	answer := m.next(req)
	if answer.Text != "" {
		say(answer.Text)
	}
	return answer, nil
}

func (m *model) next(req agent.Request) (answer agent.Response) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.requests = append(m.requests, req)
	if len(m.script) > 0 {
		answer, m.script = m.script[0], m.script[1:]
		return answer
	}
	for _, e := range slices.Backward(req.Entries) {
		switch e.Kind {
		case tape.ToolResult:
			return Say(e.Text)
		case tape.Message:
			return Say("You said: " + e.Text)
		}
	}
	return answer
}
