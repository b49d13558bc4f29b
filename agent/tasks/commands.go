package tasks

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"example.com/peep/agent"
)

type arguments struct {
	Action string `oneof:"start,list,cancel" need:""`
	Text   string `help:"the job, with all it needs to know"`
	Number int    `help:"to cancel"`
}

func (p *plugin) use(_ context.Context, call agent.Call, args arguments) (string, error) {
	switch {
	case fromTask(call.From):
		return "", errors.New("a task cannot start or manage tasks: do the job yourself")
	case args.Action == "start":
		return p.start(call.From, strings.TrimSpace(args.Text))
	case args.Action == "cancel":
		return p.stop(call.From.Level, args.Number)
	}
	return p.list(call.From.Level), nil
}

func (p *plugin) command(_ context.Context, turn *agent.Turn, args string) (string, error) {
	if args == "" {
		return p.list(turn.Message.Level), nil
	}
	rest, ok := strings.CutPrefix(strings.ToLower(args), "cancel")
	number, err := strconv.Atoi(strings.TrimSpace(rest))
	if !ok || err != nil {
		return "", fmt.Errorf("cannot read %.40q: write /tasks, or /tasks cancel NUMBER", args)
	}
	return p.stop(turn.Message.Level, number)
}

// list leaves out the tasks of a higher level, as stop does.
func (p *plugin) list(level agent.Level) string {
	p.mu.Lock()
	defer p.mu.Unlock()
	var lines []string
	for _, t := range p.tasks {
		if t.From.Level <= level {
			lines = append(lines, t.String())
		}
	}
	return cmp.Or(strings.Join(lines, "\n"), "There are no tasks.")
}

func (p *plugin) stop(level agent.Level, number int) (string, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, t := range p.tasks {
		switch {
		case t.Number != number || t.From.Level > level:
			continue
		case t.Phase.over():
			return "", fmt.Errorf("task %d has already ended (%s)", number, t.Phase)
		case t.cancel == nil:
			p.finish(t, cancelled, "")
		default:
			t.cancel(errCancelled)
		}
		return fmt.Sprintf("Cancelling task %d.", number), nil
	}
	return "", fmt.Errorf("there is no task %d: list the tasks for their numbers", number)
}
