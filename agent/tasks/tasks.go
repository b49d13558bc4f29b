// Package tasks does long jobs in the background, each as one turn in a session
// of its own, and reports to the conversation that asked.
//
// A task has a record from its start until its report is on the tape, so one
// that a restart cuts off is reported and not run again.
package tasks

import (
	"context"
	"strings"
	"sync"
	"time"

	"example.com/peep/agent"
	"example.com/peep/agent/slash"
	"example.com/peep/internal/tool"
)

const (
	name = "tasks"

	instructions = "This is a background task: nobody can answer a question. Do it with your tools, then reply with only the result, in brief."
)

// New returns the plugin. List it ahead of the loop.
func New() agent.Plugin { return &plugin{config: config{Timeout: 15 * time.Minute}} }

type config struct {
	Timeout time.Duration `range:"1s,24h"` // for one task, once it has left the queue
}

type plugin struct {
	config config
	host   *agent.Host
	tools  []agent.Tool
	busy   sync.WaitGroup

	mu    sync.Mutex
	life  context.Context // nil except under `peep run`
	tasks []*task         // oldest first
}

func (*plugin) Name() string          { return name }
func (p *plugin) Config() any         { return &p.config }
func (p *plugin) Tools() []agent.Tool { return p.tools }

func (p *plugin) Setup(host *agent.Host) error {
	p.host = host
	p.tools = []agent.Tool{tool.New("task", "Do a long job in the background; it reports here later.", agent.Household, p.use)}
	slash.Add(host, slash.Command{Name: name, Args: "[cancel NUMBER]", Help: "list the background tasks, or cancel one", Level: agent.Household, Run: p.command})
	return nil
}

func (p *plugin) Channels() ([]agent.Channel, error) {
	left, err := p.leftovers()
	if err != nil {
		p.host.Log.Error("the tasks from before the restart cannot be read", "err", err)
	}
	life, end := context.WithCancelCause(context.Background())
	p.mu.Lock()
	defer p.mu.Unlock()
	p.life, p.tasks = life, left
	return []agent.Channel{{Name: name, Run: func(ctx context.Context) error {
		p.busy.Go(func() {
			for _, t := range left {
				p.report(t)
			}
		})
		<-ctx.Done()
		p.mu.Lock() // so that no task is half started
		end(context.Cause(ctx))
		p.mu.Unlock()
		p.busy.Wait()
		return nil
	}}}, nil
}

func (p *plugin) BuildPrompt(_ context.Context, turn *agent.Turn) error {
	if p.find(turn.Message, working) != nil {
		turn.Prompt.System = append(turn.Prompt.System, agent.Layer{Name: "task", Text: instructions})
	}
	return nil
}

// AfterTool notes a call whose risk no guard has cleared. The turn then ends with a question.
func (p *plugin) AfterTool(_ context.Context, turn *agent.Turn, call agent.Call, _ *agent.Result) error {
	if t := p.find(turn.Message, working); t != nil && call.Risk != "" {
		p.mu.Lock()
		defer p.mu.Unlock()
		t.asks = true
	}
	return nil
}

// find returns the task that a message is a part of, if it is that part.
func (p *plugin) find(msg agent.Message, which part) *task {
	if !fromTask(msg) {
		return nil
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, t := range p.tasks {
		if t.origin(which) == msg.Origin {
			return t
		}
	}
	return nil
}

func fromTask(msg agent.Message) bool { return strings.HasPrefix(msg.Origin, name+"/") }
