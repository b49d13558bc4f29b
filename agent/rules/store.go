package rules

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"slices"
	"sort"
	"strings"
	"time"

	"example.com/peep/agent"
	"example.com/peep/agent/rules/internal/rule"
	"example.com/peep/internal/home"
	"example.com/peep/internal/tool"
	"example.com/peep/tape"
)

const (
	maxRules = 200

	// The records of a rule, each followed by its id.
	ruleKey  = "rule/"
	timedKey = "timed/"   // when a time last fired it
	waitKey  = "waiting/" // the wait that it is in
)

// stored is a rule's record. It keeps the text as it was written, comments and all.
type stored struct {
	Text     string            `json:"text"`
	IDs      map[string]string `json:"ids,omitempty"`
	Author   agent.Message     `json:"author"`
	Since    time.Time         `json:"since"` // it was made or resumed; no earlier time fires it
	PausedBy agent.Level       `json:"paused_by,omitempty"`
	Stopped  string            `json:"stopped,omitempty"` // why peep paused it
}

// entry is one version of a rule. An edit makes another.
type entry struct {
	stored
	id     string
	record []byte
	rule   *rule.Rule // nil if it is broken
	broken error

	fault string // of its last run; under the plugin's lock
}

func (e *entry) name() string {
	if e.rule == nil {
		return e.id
	}
	return e.rule.Name
}

func (e *entry) active() bool    { return e.rule != nil && e.PausedBy == 0 }
func (e *entry) version() string { return fmt.Sprintf("%08x", crc32.ChecksumIEEE([]byte(e.Text))) }

func (p *plugin) entries() []*entry {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.rules
}

// reload follows the tape, which forgetting and importing change too. A rule that is the same keeps its entry.
func (p *plugin) reload() ([]*entry, error) {
	p.editing.Lock()
	defer p.editing.Unlock()
	return p.read()
}

func (p *plugin) read() (list []*entry, _ error) {
	records, err := p.host.Tape().Records(name, ruleKey)
	if err != nil {
		return nil, err
	}
	old := p.entries()
	for _, r := range records {
		e := &entry{id: r.Key[len(ruleKey):], record: r.Value}
		if i := slices.IndexFunc(old, func(o *entry) bool { return o.id == e.id && bytes.Equal(o.record, e.record) }); i >= 0 {
			e = old[i]
		} else if e.broken = json.Unmarshal(r.Value, &e.stored); e.broken == nil {
			if e.rule, e.broken = rule.Parse(e.Text); e.broken == nil {
				e.rule.IDs = e.IDs
			}
		}
		list = append(list, e)
	}
	sort.Slice(list, func(i, j int) bool { return strings.ToLower(list[i].name()) < strings.ToLower(list[j].name()) })
	if !slices.Equal(list, old) {
		p.mu.Lock()
		p.rules = list
		p.mu.Unlock()
		p.wake()
		p.tellPages()
	}
	return list, nil
}

// edit commits what change gives for a rule, nil to delete it, and ends the wait that it was in.
func (p *plugin) edit(change func([]*entry) (id string, _ *stored, _ error)) error {
	p.editing.Lock()
	defer p.editing.Unlock()
	list, err := p.read()
	if err != nil {
		return err
	}
	id, s, err := change(list)
	if err != nil {
		return err
	}
	records := []tape.Record{{Space: name, Key: ruleKey + id}, {Space: name, Key: waitKey + id}}
	if s == nil {
		records = append(records, tape.Record{Space: name, Key: timedKey + id})
	} else if records[0].Value, err = json.Marshal(s); err != nil {
		return err
	}
	if err := p.host.Tape().Commit(tape.Batch{Records: records}); err != nil {
		return err
	}
	_, err = p.read()
	return err
}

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
