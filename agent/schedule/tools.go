package schedule

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"example.com/peep/agent"
	"example.com/peep/internal/tool"
	"example.com/peep/internal/when"
)

const (
	maxText    = 1000 // bytes
	minRingGap = time.Minute
	minTaskGap = 5 * time.Minute
)

var errUnasked = errors.New("a scheduled or background turn cannot schedule anything: do what was asked now, and reply")

type scheduleArgs struct {
	Action string `oneof:"set,list,cancel"`
	When   string `help:"As said: in 20 minutes, 7pm, tomorrow 8:00, friday 9am, weekdays 7:30, a date, or cron"`
	Text   string `help:"What to remind of"`
	Task   bool   `help:"true if text is work for you to do then"`
}

func (p *plugin) scheduleTool() agent.Tool {
	return tool.New("schedule", "Set a reminder, alarm or recurring task; list or cancel them.", agent.Household,
		func(_ context.Context, call agent.Call, args scheduleArgs) (string, error) {
			args.Text, args.When = strings.TrimSpace(args.Text), strings.TrimSpace(args.When)
			return p.edit(func(a agenda) (string, error) {
				switch {
				case args.Action == "list" && (args.When == "" || args.Text == ""), args == scheduleArgs{}: // with both, a small model means set
					return a.String(), nil
				case args.Action == "cancel":
					return p.cancel(a, args.Text, args.When)
				}
				return p.set(a, call, args)
			})
		})
}

func (p *plugin) set(a agenda, call agent.Call, args scheduleArgs) (_ string, err error) {
	j, gap := job{Kind: reminder, Text: args.Text, When: args.When, From: a.now}, minRingGap
	if args.Text == "" || strings.EqualFold(args.Text, string(alarm)) {
		j.Kind, j.Text = alarm, ""
	} else if args.Task {
		j.Kind, gap = task, minTaskGap
	}
	switch {
	case call.From.Origin != "":
		return "", errUnasked
	case j.When == "":
		return "", errors.New(`"when" is missing: give a time such as 7pm or in 20 minutes`)
	case len(j.Text) > maxText:
		return "", fmt.Errorf("the text has %d bytes and the limit is %d: shorten it", len(j.Text), maxText)
	}
	if j.rule, err = when.Parse(j.When); err != nil {
		return "", err
	}
	if j.rule.Every != "" && j.rule.Gap < gap {
		return "", fmt.Errorf("a %s may repeat at most every %s: leave more time between", j.Kind, when.Length(gap))
	}
	due, known := j.due(a.now)
	if known && !due.After(a.now.Wall) {
		return "", fmt.Errorf("%s is in the past, since it is now %s: give a later time, or one like tomorrow 8:00 or in 20 minutes",
			due.Format("2006-01-02 15:04"), a.now.Wall.Format("Monday 2006-01-02 15:04"))
	}
	for _, old := range a.jobs { // small models repeat a call
		if old.Author.Session == call.From.Session && j.repeats(old, a.now) {
			return "Already set: " + old.describe(a.now), nil
		}
	}
	return p.add(a, call, j)
}

func (p *plugin) cancel(a agenda, query, at string) (string, error) {
	if query == "broken" && len(a.broken) > 0 {
		for _, id := range a.broken {
			if err := p.replace(id, nil); err != nil {
				return "", err
			}
		}
		return "Removed the jobs that could not be read.", nil
	}
	return each(a, query, at, func(j job) (string, error) { return "Cancelled: " + j.title() + ".", p.replace(j.id, nil) })
}

// each acts on the jobs that a name and a time pick, and gives a line for each.
func each(a agenda, query, at string, act func(job) (string, error)) (string, error) {
	jobs, err := a.pick(query, at)
	lines := make([]string, len(jobs))
	for i, j := range jobs {
		var failed error
		lines[i], failed = act(j)
		err = cmp.Or(err, failed)
	}
	return strings.Join(lines, "\n"), err
}
