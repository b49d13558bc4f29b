package memory

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"example.com/peep/agent"
	"example.com/peep/internal/brief"
	"example.com/peep/internal/lazy"
	"example.com/peep/internal/safefile"
	"example.com/peep/tape"
)

const (
	memoryFile = "MEMORY.md"
	userFile   = "USER.md"

	maxFact  = 300      // bytes
	maxNotes = 1000     // tokens of peep's lines in one file, past which the oldest leave it
	maxFile  = 64 << 10 // bytes of a file that peep will edit

	notesSession tape.Session = "memory:notes" // where those lines go
)

var (
	files = []string{userFile, memoryFile}
	dated = lazy.Regexp(`\s*\(noted \d{4}-\d\d-\d\d\)\s*$`) // marks a line as peep's
)

// line is a fact as it stands in a file.
func (p *plugin) line(fact string) string {
	return fmt.Sprintf("- %s (noted %s)", strings.TrimRight(factOf(fact), ".。"), p.host.Now().Format(time.DateOnly))
}

var bullet = lazy.Regexp(`^[-*+] `)

func factOf(line string) string {
	return bullet().ReplaceAllString(dated().ReplaceAllString(brief.Line(line), ""), "")
}

func sameFact(a, b string) bool {
	meaning := without(allWords(factOf(a)), filler)
	return a == b || len(meaning) > 0 && slices.Equal(meaning, without(allWords(factOf(b)), filler))
}

// change adds, replaces or removes one line. It finds its place by the line's
// text, in the file as it is by then, so it cannot undo what someone else wrote.
type change struct {
	File string `json:"file"`
	Old  string `json:"old,omitempty"`
	New  string `json:"new,omitempty"`
	Line int    `json:"line,omitempty"` // where it took place, from 1
}

// notes are the two files, and the log of peep's edits to them.
type notes struct {
	host *agent.Host
	mu   sync.Mutex
}

// apply makes those of an edit's changes that still make sense, and logs them.
func (n *notes) apply(e edit) (edit, error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.applyLocked(e)
}

func (n *notes) applyLocked(e edit) (edit, error) {
	wanted := e.Changes
	e.Changes, e.Time = nil, n.host.Now()
	var moved []tape.Entry
	var faults error
	for _, file := range files {
		own := slices.DeleteFunc(slices.Clone(wanted), func(c change) bool { return c.File != file })
		if len(own) == 0 {
			continue
		}
		made, evicted, err := n.rewrite(file, own, e.Undoes == 0)
		faults, e.Changes = errors.Join(faults, err), slices.Concat(e.Changes, made, evicted)
		for _, c := range evicted {
			moved = append(moved, tape.Entry{
				Session: notesSession, Time: e.Time, Kind: tape.Message, Role: tape.User, Name: "note",
				Level: agent.Household.String(), Text: strings.TrimPrefix(c.Old, "- "),
			})
		}
	}
	if len(e.Changes) == 0 {
		return e, faults
	}
	err := n.commit(&e, moved)
	return e, errors.Join(faults, err)
}

func (n *notes) rewrite(file string, changes []change, bounded bool) (made, evicted []change, _ error) {
	pg, err := n.read(file)
	if err != nil {
		return nil, nil, err
	}
	for _, c := range changes {
		if pg.make(&c) {
			made = append(made, c)
		}
	}
	if len(made) == 0 {
		return nil, nil, nil
	}
	for bounded && pg.noted() > maxNotes {
		c := change{File: file, Old: pg.lines[slices.IndexFunc(pg.lines, dated().MatchString)]}
		pg.make(&c)
		evicted = append(evicted, c)
	}
	text := pg.text()
	if len(text) > maxFile { // no prompt would have its end, and no edit could be undone
		return nil, nil, fmt.Errorf("%s would be larger than %d KiB: shorten it", file, maxFile>>10)
	}
	if err := safefile.Write(pg.path, []byte(text), pg.mode); err != nil {
		return nil, nil, fmt.Errorf("cannot write %s: %w", file, err)
	}
	return made, evicted, nil
}
