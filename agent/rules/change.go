package rules

import (
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"

	"example.com/peep/agent"
	"example.com/peep/agent/rules/internal/rule"
	"example.com/peep/internal/home"
	"example.com/peep/internal/tool"
)

// pick finds a rule by its id, its name, or some words of that.
func pick(list []*entry, query string) (*entry, error) {
	words := strings.Fields(home.Fold(query))
	var near []*entry
	var names []string
	for _, e := range list {
		name := home.Fold(e.name())
		if e.id == query || name == home.Fold(query) {
			return e, nil
		}
		if len(words) > 0 && !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(name, word) }) {
			near = append(near, e)
		}
		names = append(names, fmt.Sprintf("%q", e.name()))
	}
	switch {
	case len(near) == 1:
		return near[0], nil
	case names == nil:
		return nil, errors.New("there are no rules")
	}
	return nil, fmt.Errorf("%.60q is no one rule's name: use one of %s", query, strings.Join(names[:min(len(names), 30)], ", "))
}

// draft is a rule that fits the house, and the one that it would replace.
type draft struct {
	text string
	rule *rule.Rule
	old  *entry
}

// draft replaces the rule with that id or, given none, the rule of the same name.
func (p *plugin) draft(list []*entry, id, text string, level agent.Level) (d draft, err error) {
	d.text = rule.Clean(text)
	if d.rule, err = rule.Parse(d.text); err != nil {
		return d, err
	}
	for _, e := range list {
		switch namesake := home.Fold(e.name()) == home.Fold(d.rule.Name); {
		case e.id == id, id == "" && namesake:
			d.old = e
		case namesake:
			return d, fmt.Errorf("another rule is called %q: give this one a name of its own", e.name())
		}
	}
	var had map[string]string
	switch {
	case d.old != nil:
		had, err = d.old.IDs, mayChange(d.old, level)
	case len(list) >= maxRules:
		err = fmt.Errorf("there are %d rules, which is the limit: delete one first", maxRules)
	}
	if err != nil {
		return d, err
	}
	return d, d.rule.Bind(p.world(), level, had)
}

func mayChange(e *entry, level agent.Level) error {
	if level < e.Author.Level {
		return fmt.Errorf("an owner made %q, so only an owner can change or delete it: pause it instead", e.name())
	}
	return nil
}

// keep stores a rule as its author's, if vet agrees.
func (p *plugin) keep(id, text string, author agent.Message, vet func(draft) error) (d draft, err error) {
	err = p.edit(func(list []*entry) (_ string, _ *stored, err error) {
		if d, err = p.draft(list, id, text, author.Level); err != nil {
			return "", nil, err
		}
		s := &stored{Text: d.text, IDs: d.rule.IDs, Author: tool.Author(author), Since: p.host.Now()}
		if d.old == nil {
			return strings.ToLower(rand.Text()[:6]), s, vet(d)
		}
		if d.old.Stopped == "" { // an edit is how a loop is mended
			s.PausedBy = d.old.PausedBy
		}
		return d.old.id, s, vet(d)
	})
	return d, err
}

// manage pauses, resumes or deletes a rule, and says so.
func (p *plugin) manage(action, query string, level agent.Level) (done string, _ error) {
	err := p.edit(func(list []*entry) (string, *stored, error) {
		e, err := pick(list, query)
		if err != nil {
			return "", nil, err
		}
		s := e.stored
		done = fmt.Sprintf("The rule %q is %sd.", e.name(), action)
		switch {
		case action == "delete":
			return e.id, nil, mayChange(e, level)
		case action == "pause":
			s.PausedBy = max(s.PausedBy, level)
		case level < s.PausedBy:
			return "", nil, fmt.Errorf("an owner paused %q, so only an owner can resume it", e.name())
		case s.PausedBy != 0:
			s.PausedBy, s.Stopped, s.Since = 0, "", p.host.Now()
		}
		return e.id, &s, nil
	})
	return done, err
}
