package reflex

import (
	"context"
	"strconv"
	"strings"

	"example.com/peep/internal/when"
)

func (a *act) timer(ctx context.Context) (text string, _ error) {
	reply, length := a.Intent.Name, a.length(a.Length)
	verb := strings.TrimPrefix(reply, "timer_")
	switch label := a.Slots["label"]; {
	case verb == "start" && label == "":
		return a.say(reply, "length", length), a.call(ctx, "timer", args{"action": verb, "duration": when.Length(a.Length)})
	case verb == "start":
		return a.say("timer_start_named", "name", label, "length", length), a.call(ctx, "timer", args{"action": verb, "duration": when.Length(a.Length), "name": label})
	case len(a.jobs) == 0 && a.Started > 0:
		return a.say("no_such_timer"), nil
	case len(a.jobs) == 0:
		return a.say("no_timer"), nil
	}
	var calls []args
	for _, j := range a.jobs {
		call, left, about := args{"action": verb, "name": j.ID}, seconds(j.Left), reply
		switch {
		case verb == "add":
			call["duration"], left = when.Length(a.Length), left+a.Length
		case verb == "subtract" && left > a.Length:
			call["duration"], left = when.Length(a.Length), left-a.Length
		case verb == "subtract":
			call, about = nil, "timer_short"
		case verb == "status" && j.Paused:
			about = "timer_paused"
		}
		text = a.then(text, a.say(about, "name", j.Text, "length", length, "left", a.length(left)))
		if call != nil && verb != "status" {
			calls = append(calls, call)
		}
	}
	if many := a.say(reply+"_many", "count", strconv.Itoa(len(a.jobs))); len(a.jobs) > 1 && many != "" {
		text = many
	}
	return text, a.call(ctx, "timer", calls...)
}

// later stores an order as a task, which comes back to the reflexes when it is due.
func (a *act) later(ctx context.Context) (string, error) {
	return a.say("later", "length", a.length(a.Length)),
		a.call(ctx, "schedule", args{"action": "set", "when": "in " + when.Length(a.Length), "text": a.Slots["command"], "task": true})
}
