package schedule

import (
	"context"
	"errors"
	"slices"

	"example.com/peep/agent"
	"example.com/peep/internal/command"
	"example.com/peep/internal/tool"
)

func (p *plugin) Commands() []agent.Command {
	return []agent.Command{
		command.New("timers", agent.Household, func(context.Context, struct{}) (any, error) {
			a, err := p.agenda()
			return a.rows(), err
		}),
		command.New("timers.start", agent.Household, func(ctx context.Context, args struct{ Duration, Name string }) (any, error) {
			return p.editAs(ctx, "timer", func(a agenda) (string, error) {
				return p.timer(a, agent.Call{From: command.Caller(ctx)}, timerArgs{"start", args.Duration, args.Name})
			})
		}),
		command.New("timers.cancel", agent.Household, func(ctx context.Context, args struct{ ID string }) (any, error) {
			return p.editAs(ctx, "schedule", func(a agenda) (string, error) {
				if !slices.ContainsFunc(a.jobs, func(j job) bool { return j.id == args.ID }) {
					return "", errors.New("that one has rung or been cancelled: list them again")
				}
				return "Cancelled.", p.replace(args.ID, nil)
			})
		}),
	}
}

// editAs holds a command to the rules of the tool that does the same.
func (p *plugin) editAs(ctx context.Context, name string, action func(agenda) (string, error)) (string, error) {
	if !tool.Permitted(p.host, command.Caller(ctx).Level, name) {
		return "", tool.Forbidden(name)
	}
	return p.edit(action)
}
