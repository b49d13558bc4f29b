package rules

import (
	"bytes"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"slices"
	"sort"
	"strings"
	"time"

	"example.com/peep/agent"
	"example.com/peep/agent/rules/internal/rule"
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
