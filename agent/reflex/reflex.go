// Package reflex obeys everyday orders at once, with no model: lights, timers,
// alarms, lists, the volume and the time. Whatever it is not sure of, it leaves.
//
// A reflex acts through the tools that a model would use, so it meets the same
// guards, and its turn stands in the model's history like any other.
package reflex

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"example.com/peep/agent"
	"example.com/peep/agent/reflex/internal/intent"
	"example.com/peep/agent/slash"
	"example.com/peep/internal/home"
	"example.com/peep/internal/jobs"
	"example.com/peep/internal/tool"
	"example.com/peep/tape"
)

const (
	name     = "reflex"
	patience = 2 * time.Minute // for the answer to "which one?"
)

// New returns the plugin. It goes ahead of all that build a prompt: its turns
// need none, and must not wait for one.
func New() agent.Plugin { return &plugin{config: config{Enabled: true}} }

type config struct {
	Enabled bool `bare:""`
}

type plugin struct {
	config config
	host   *agent.Host
	house  *home.House
	shelf  shelf
}

func (*plugin) Name() string  { return name }
func (p *plugin) Config() any { return &p.config }

func (p *plugin) Setup(host *agent.Host) error {
	p.host, p.house, p.shelf.host = host, home.Of(host), host
	if !p.config.Enabled {
		return nil
	}
	agent.Provide[tool.Stop](host, func(text string) bool {
		const longest = 40 // bytes; this runs before a message is even queued
		if len(text) > longest {
			return false
		}
		in, _ := p.understand(text, intent.World{House: p.house})
		return in != nil && in.Name == "stop"
	})
	slash.Add(host, slash.Command{Name: name, Args: "TEXT", Help: "show what a reflex would make of a text, and do nothing", Level: agent.Household, Run: p.explain})
	return nil
}

// BuildPrompt ends the turn if a reflex takes it. Guests and children have none.
func (p *plugin) BuildPrompt(ctx context.Context, t *agent.Turn) error {
	msg, task := t.Message, jobs.Task.Get(t)
	if !p.config.Enabled || msg.Level < agent.Household || msg.Aside || len(msg.Images) > 0 {
		return nil
	}
	a := act{plugin: p, turn: t}
	switch {
	case task != "":
		if a.Intent, a.heard = p.understand(task, p.world(t)); a.Intent != nil && (a.Capability() == "" || a.Tie) {
			return nil
		}
	case msg.Origin == "":
		if a.Intent, a.heard = p.understand(msg.Text, p.world(t)); a.Intent == nil {
			var order string
			order, a.asked = p.lastExchange(t)
			a.Intent, a.heard = p.understand(order, p.world(t))
		}
	}
	if a.Intent == nil {
		return nil
	}
	a.voice = p.shelf.voice()
	reply, err := a.run(ctx)
	if errors.Is(err, agent.ErrPass) {
		return nil
	} else if err != nil {
		return err
	}
	t.Say(capital(reply))
	return agent.ErrDone
}

func (p *plugin) understand(text string, w intent.World) (*intent.Intent, *intent.Language) {
	if text == "" {
		return nil, nil
	}
	for _, code := range p.shelf.codes(text) {
		language := p.shelf.language(code)
		if in := language.Understand(text, w); in != nil {
			return in, language
		}
	}
	return nil, nil
}

func (p *plugin) world(t *agent.Turn) intent.World {
	music, _ := agent.Lookup[tool.Player](p.host)
	return intent.World{House: p.house, Room: p.host.Device.Room, Level: t.Message.Level, Music: music, Lists: func() []string {
		lists, _ := p.lists() // the reflex that needs them tells of the fault
		return slices.Sorted(maps.Keys(lists))
	}}
}

// lastExchange is the turn before this one, if no model or tool had a part in
// it. A tie is not stored: its order is on the tape, and is understood again.
func (p *plugin) lastExchange(t *agent.Turn) (order, reply string) {
	history := t.Prompt.History
	if len(history) < 2 {
		return "", ""
	}
	first, last := history[len(history)-2], history[len(history)-1]
	if first.Role != tape.User || first.Name != "" || last.Role != tape.Assistant || last.Model != "" || p.host.Now().Sub(last.Time).Abs() > patience {
		return "", ""
	}
	return first.Text, last.Text
}

func (p *plugin) explain(_ context.Context, t *agent.Turn, text string) (string, error) {
	lines := []string{"No reflex: the model would get that."}
	if in, _ := p.understand(text, p.world(t)); in != nil {
		lines[0] = in.String()
	}
	for _, code := range p.shelf.codes(text) {
		for _, fault := range p.shelf.language(code).Faults {
			lines = append(lines, fmt.Sprintf("%s/%s", folder, fault))
		}
	}
	return strings.Join(lines[:min(len(lines), 20)], "\n"), nil
}
