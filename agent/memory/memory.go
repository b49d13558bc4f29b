// Package memory brings the past into the prompt, in two ways. A few lasting
// facts stand in MEMORY.md and USER.md, which every request carries. All else
// stays on the tape, and is recalled when a message touches on it.
package memory

import (
	"context"
	"slices"
	"time"

	"example.com/peep/agent"
	"example.com/peep/agent/handoff"
	"example.com/peep/agent/slash"
	"example.com/peep/tape"
)

const name = "memory"

// New returns the plugin.
func New() agent.Plugin {
	return &plugin{config: config{Recall: 600, Dream: 30 * time.Minute}, stirred: make(chan struct{}, 1)}
}

type config struct {
	Recall int           `range:"0,20000"`  // tokens of the past that may join a prompt
	Dream  time.Duration `range:"0s,8760h"` // the quiet before a dream; 0 for no dreams
}

type plugin struct {
	config config
	host   *agent.Host
	notes  notes
	tools  []agent.Tool

	recalled agent.Key[map[tape.ID]bool] // what the turn's prompt has been given
	stirred  chan struct{}               // someone has talked
}

func (*plugin) Name() string  { return name }
func (p *plugin) Config() any { return &p.config }

func (p *plugin) Setup(host *agent.Host) error {
	p.host, p.notes.host, p.tools = host, host, p.makeTools()
	agent.Provide[handoff.Memory](host, p)
	slash.Add(host, slash.Command{
		Name: name, Args: "[log | undo [N] | dream]", Help: "see or undo edits to what peep remembers, or tidy it now",
		Level: agent.Household, Run: p.command,
	})
	return nil
}

func (p *plugin) BuildPrompt(_ context.Context, t *agent.Turn) error {
	p.Recall(t)
	return nil
}

// Keep implements [handoff.Memory].
func (p *plugin) Keep(facts []string, conversation []tape.Entry) error {
	said := peoplesWords(conversation)
	if len(said) == 0 {
		return nil
	}
	_, err := p.infer("handoff", said[0].Session, said, func(said []tape.Entry) (changes []change) {
		for _, fact := range facts {
			if len(changes) < maxChanges && borneOut(fact, said, "") {
				changes = append(changes, change{File: memoryFile, New: p.line(fact)})
			}
		}
		return changes
	})
	return err
}

// infer makes the changes that a model drew from what was said, in one session
// or in all. What was erased while the model worked bears nothing out. A fact
// that was noted since then is left alone: if it is gone, the user took it out.
func (p *plugin) infer(by string, session tape.Session, said []tape.Entry, vet func([]tape.Entry) []change) (edit, error) {
	p.notes.mu.Lock()
	defer p.notes.mu.Unlock()
	left, err := p.host.Tape().Read(tape.Query{Session: session, After: said[0].ID - 1, Before: said[len(said)-1].ID + 1})
	if said = peoplesWords(left); len(said) == 0 {
		return edit{}, err
	}
	log, err := p.notes.log()
	if err != nil {
		return edit{}, err
	}
	changes := slices.DeleteFunc(vet(said), func(c change) bool { return log.added(c.New, said[0].Time) })
	return p.notes.applyLocked(edit{By: by, Changes: changes})
}

// fromPerson reports whether e is what a member of the house said: the only source of facts.
func fromPerson(e tape.Entry) bool { return sayable(e) && e.Role == tape.User && e.Name == "" }

// sayable reports whether e may be brought up again.
func sayable(e tape.Entry) bool {
	return e.Kind == tape.Message && !e.Aside && !e.Failed && e.Level != agent.Guest.String()
}

func peoplesWords(entries []tape.Entry) (said []tape.Entry) {
	for _, e := range entries {
		if fromPerson(e) {
			said = append(said, e)
		}
	}
	return said
}
