package loop

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"example.com/peep/agent"
	"example.com/peep/internal/phrase"
)

// How often one call may be made in a turn.
const (
	warnAt = 3
	stopAt = 5
)

var wentInCircles = phrase.Phrase{
	EN: "I stopped, because I kept calling %s and getting nowhere. Try asking another way.",
	ZH: "我反复调用 %s 却没有进展，所以停下了。请换个说法再试。",
}

// repeats is what a turn has seen of its calls.
type repeats struct {
	seen  map[string]int
	stuck string // the tool that was called too often
}

func (p *plugin) BeforeTool(_ context.Context, t *agent.Turn, _ *agent.Call) error {
	if p.repeats.Get(t).stuck != "" {
		return errors.New("the turn was stopped for repeating itself")
	}
	return nil
}

func (p *plugin) AfterTool(_ context.Context, t *agent.Turn, call agent.Call, result *agent.Result) error {
	r := p.repeats.Get(t)
	if r.seen == nil {
		r.seen = map[string]int{}
	}
	key := call.Name + canonical(call.Args) // whatever the result, which may hold the time
	if r.seen[key]++; r.seen[key] >= warnAt {
		result.Text += fmt.Sprintf("\n[warning: you have made this same call %d times. Do not repeat it: answer with what you have.]", r.seen[key])
	}
	if r.seen[key] == stopAt {
		r.stuck = call.Name
	}
	p.repeats.Set(t, r)
	return nil
}

// canonical is the same for JSON that differs only in spaces and the order of keys.
func canonical(args string) string {
	var value any
	if json.Unmarshal([]byte(args), &value) != nil {
		return args
	}
	return fmt.Sprint(value)
}
