package tasks

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"example.com/peep/agent"
	"example.com/peep/internal/tool"
	"example.com/peep/tape"
)

const (
	maxOpen    = 4    // tasks that are running or queued
	maxRunning = 2    // of the kernel's three background turns, so that a reminder finds one free
	maxListed  = 8    // with those that have ended
	maxGoal    = 8000 // bytes
	maxResult  = 4000 // characters
)

var errCancelled = errors.New("the task was cancelled")

func (p *plugin) start(from agent.Message, goal string) (string, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch {
	case from.Background: // such as a heartbeat, which has nobody to report to
		return "", errors.New("not started: this is background work already: do the job yourself")
	case goal == "":
		return "", errors.New(`"text" is missing: say what the task is to do`)
	case len(goal) > maxGoal:
		return "", fmt.Errorf("the text has %d bytes and the limit is %d: shorten it", len(goal), maxGoal)
	case p.life == nil || p.life.Err() != nil:
		return "", errors.New("not started: a task needs `peep run`, and would end with this command: do the job now instead")
	case p.count(func(t *task) bool { return !t.Phase.over() }) >= maxOpen:
		return "", fmt.Errorf("not started: the limit is %d tasks at once: wait for one to end, or cancel one", maxOpen)
	}
	t := &task{Goal: goal, Phase: queued, From: tool.Author(from)}
	if err := p.register(t); err != nil {
		return "", err
	}
	p.tasks = append(p.tasks, t)
	if i := slices.IndexFunc(p.tasks, func(t *task) bool { return t.reported }); i >= 0 && len(p.tasks) > maxListed {
		p.tasks = slices.Delete(p.tasks, i, i+1)
	}
	p.advance()
	return fmt.Sprintf("Task %d has begun. Its result will be reported here.", t.Number), nil
}

func (p *plugin) count(is func(*task) bool) (n int) {
	for _, t := range p.tasks {
		if is(t) {
			n++
		}
	}
	return n
}

// advance runs the oldest queued tasks that there is room for. The caller holds the lock.
func (p *plugin) advance() {
	running := func(t *task) bool { return t.cancel != nil && !t.Phase.over() }
	for _, t := range p.tasks {
		if t.Phase == queued && t.cancel == nil && p.count(running) < maxRunning && p.life.Err() == nil {
			ctx, cancel := context.WithCancelCause(p.life)
			t.cancel = cancel
			p.busy.Go(func() {
				defer cancel(nil)
				p.work(ctx, t)
			})
		}
	}
}

func (p *plugin) work(ctx context.Context, t *task) {
	ctx, cancel := context.WithTimeoutCause(ctx, p.config.Timeout, fmt.Errorf("it took more than %s: ask for less, or raise tasks.timeout", p.config.Timeout))
	defer cancel()
	// No channel has this name, so the author hears only the report: not this
	// turn's reply, its error, or an apology for it after a restart.
	reply, err := p.host.Ask(ctx, agent.Message{
		Channel: name, Peer: fmt.Sprint(t.Number), Session: tape.Session(fmt.Sprint("task:", t.Number)), Origin: t.origin(working),
		Level: t.From.Level, Spoken: t.From.Spoken, Background: true, Text: t.Goal,
		Watch: func(e agent.Event) { p.watch(t, e) },
	})
	p.mu.Lock()
	defer p.mu.Unlock()
	switch cause := context.Cause(ctx); {
	case err == nil && t.asks:
		p.finish(t, needsYes, reply)
	case err == nil:
		p.finish(t, done, reply)
	case errors.Is(cause, errCancelled):
		p.finish(t, cancelled, "")
	case p.life.Err() != nil: // the next run finds its record
	case cause != nil:
		p.finish(t, failed, cause.Error())
	default:
		p.finish(t, failed, err.Error())
	}
}

func (p *plugin) watch(t *task, e agent.Event) {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch e := e.(type) {
	case agent.Accepted:
		t.Phase = thinking
	case agent.ToolUse:
		t.Phase, t.tool = usingTool, e.Name
		if e.Done {
			t.Phase = thinking
		}
	}
}

// finish ends a task, gives its place to the next, and has it reported. The caller holds the lock.
func (p *plugin) finish(t *task, how phase, result string) {
	t.Phase, t.Result = how, result
	if how != needsYes { // a question is whole, or the yes would be blind
		t.Result = clip(result, maxResult)
	}
	if err := p.host.Save(t.key(), t); err != nil {
		p.host.Log.Error("a task's result cannot be stored", "task", t.Number, "err", err)
	}
	p.advance()
	if p.life.Err() == nil {
		p.busy.Go(func() { p.report(t) })
	}
}
