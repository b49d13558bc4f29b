package model

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"example.com/peep/agent"
)

const (
	choiceKey   = "choice"
	longestName = 200
)

// choice is an owner's /model NAME. It lapses when the config names other models.
type choice struct {
	Name  string   `json:"name"`
	Among []string `json:"among"`
}

// chosen holds a switch until its turn is sure to count.
var chosen agent.Key[*server]

func (p *plugin) command(ctx context.Context, t *agent.Turn, name string) (string, error) {
	switch {
	case len(p.configured) == 0:
		return "", errUnset
	case name == "":
		return p.list(), nil
	case t.Message.Level < agent.Owner:
		return "", errors.New("only an owner may switch the model: use the terminal or a paired phone")
	case len(name) > longestName || strings.ContainsFunc(name, unicode.IsSpace):
		return "", fmt.Errorf("a model's name is one word of at most %d bytes: /model lists those that are set", longestName)
	}
	s := p.named(name)
	if !slices.Contains(p.configured, s) {
		// Lists dress names up, as in "models/NAME" and "NAME:latest"; and some servers have none.
		listed := s.models(ctx)
		if len(listed) > 0 && !slices.ContainsFunc(listed, func(id string) bool {
			return id == name || strings.HasSuffix(id, "/"+name) || id == name+":latest"
		}) {
			return "", fmt.Errorf("%s lists no model named %q: give one such as %s", s.Host(), name, strings.Join(listed[:min(len(listed), 8)], ", "))
		}
	}
	chosen.Set(t, s)
	return fmt.Sprintf("Now using %s.", s), nil
}

func (p *plugin) list() string {
	var lines []string
	next := p.order()[0]
	for _, s := range p.chain() {
		line := s.String()
		if s == next {
			line += ", in use"
		}
		if st := s.state(); st.down.holds(p.host.Now()) {
			line += fmt.Sprintf(", down until %s (%v)", st.down.from.Add(st.down.length).Format("15:04"), st.failure)
		}
		lines = append(lines, line+p.notes(s))
	}
	return strings.Join(lines, "\n")
}

// named is the one of the chain with that name or host, or else another model on the first server.
func (p *plugin) named(name string) *server {
	for _, s := range p.configured {
		if strings.EqualFold(name, s.state().dialect.Model) || strings.EqualFold(name, s.Host()) || name == s.id() {
			return s
		}
	}
	main := p.configured[0]
	d := main.given
	d.Model = name
	return &server{Server: main.Server, given: d, learnt: state{dialect: d}, timeout: main.timeout, now: main.now}
}

// prefer puts a server first, with the configured ones behind it.
func (p *plugin) prefer(first *server) {
	first.learn(func(st *state) { st.down = spell{} })
	p.mu.Lock()
	defer p.mu.Unlock()
	p.servers = slices.DeleteFunc(slices.Clone(p.configured), func(s *server) bool { return s == first })
	p.servers = slices.Insert(p.servers, 0, first)
}

func (p *plugin) ids() (ids []string) {
	for _, s := range p.configured {
		ids = append(ids, s.id())
	}
	return ids
}

func (p *plugin) loadChoice() error {
	var c choice
	err := p.host.Load(choiceKey, &c)
	if slices.Equal(c.Among, p.ids()) {
		p.prefer(p.named(c.Name))
	} else {
		p.prefer(p.configured[0])
	}
	return err
}

func (p *plugin) saveChoice(t *agent.Turn) error {
	s := chosen.Get(t)
	if s == nil {
		return nil
	}
	p.prefer(s)
	p.host.Report(p.Name(), agent.OK, s.String()+", not asked yet")
	c := choice{Name: s.given.Model, Among: p.ids()}
	if slices.Contains(p.configured, s) {
		c.Name = s.id()
	}
	return p.host.Stage(t, choiceKey, c)
}
