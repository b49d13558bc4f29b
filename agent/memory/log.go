package memory

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"example.com/peep/tape"
)

const (
	editKey  = "edit/" // + its number
	maxEdits = 100
)

// edit is the changes that were made at one time.
type edit struct {
	Number  int       `json:"number"`
	Time    time.Time `json:"time"`
	By      string    `json:"by"`
	Undoes  int       `json:"undoes,omitempty"`
	Changes []change  `json:"changes"`
}

func (e edit) key() string { return fmt.Sprintf("%s%010d", editKey, e.Number) }

func (e edit) String() string {
	var text strings.Builder
	fmt.Fprintf(&text, "%d  %s  %s", e.Number, e.Time.Format("2006-01-02 15:04"), e.By)
	if e.Undoes > 0 {
		fmt.Fprintf(&text, " of %d", e.Undoes)
	}
	for _, c := range e.Changes {
		if c.Old != "" {
			fmt.Fprintf(&text, "\n  - %s: %s", c.File, factOf(c.Old))
		}
		if c.New != "" {
			fmt.Fprintf(&text, "\n  + %s: %s", c.File, factOf(c.New))
		}
	}
	return text.String()
}

// edits are in the order in which they were made.
type edits []edit

func (log edits) String() string {
	if len(log) == 0 {
		return "peep has made no edits to MEMORY.md or USER.md."
	}
	var lines []string
	for _, e := range log {
		lines = append(lines, e.String())
	}
	return strings.Join(lines, "\n")
}

func (log edits) added(line string, since time.Time) bool {
	return line != "" && slices.ContainsFunc(log, func(e edit) bool {
		return !e.Time.Before(since) && slices.ContainsFunc(e.Changes, func(c change) bool { return sameFact(c.New, line) })
	})
}

// find gives the edit of that number, or for 0 the last that still stands.
func (log edits) find(number int) (edit, error) {
	undone := map[int]bool{}
	for _, e := range slices.Backward(log) {
		if e.Number == number || number == 0 && e.Undoes == 0 && !undone[e.Number] {
			return e, nil
		}
		undone[e.Undoes] = undone[e.Undoes] || !undone[e.Number]
	}
	if number == 0 {
		return edit{}, errors.New("there is no edit to undo")
	}
	return edit{}, fmt.Errorf("there is no edit %d: the log has the last %d", number, maxEdits)
}

func (n *notes) log() (edits, error) {
	records, err := n.host.Tape().Records(name, editKey)
	log := edits{}
	for _, r := range records {
		if e := (edit{}); json.Unmarshal(r.Value, &e) == nil { // erasing may have left too little of one
			log = append(log, e)
		}
	}
	return log, err
}

// commit gives an edit its number, and stores it in place of the oldest.
func (n *notes) commit(e *edit, entries []tape.Entry) error {
	log, err := n.log()
	if err != nil {
		return err
	}
	e.Number = 1
	if len(log) > 0 {
		e.Number += log[len(log)-1].Number
	}
	value, err := json.Marshal(e)
	if err != nil {
		return err
	}
	records := []tape.Record{{Space: name, Key: e.key(), Value: value}}
	for _, old := range log[:max(0, len(log)+1-maxEdits)] {
		records = append(records, tape.Record{Space: name, Key: old.key()})
	}
	return n.host.Tape().Commit(tape.Batch{Entries: entries, Records: records})
}

// undo is an edit like any other, so it can be undone too.
func (n *notes) undo(number int) (edit, error) {
	log, err := n.log()
	if err != nil {
		return edit{}, err
	}
	past, err := log.find(number)
	if err != nil {
		return edit{}, err
	}
	undo := edit{By: "undo", Undoes: past.Number}
	for _, c := range slices.Backward(past.Changes) {
		c.Old, c.New = c.New, c.Old
		undo.Changes = append(undo.Changes, c)
	}
	if undo, err = n.apply(undo); err == nil && len(undo.Changes) == 0 {
		err = fmt.Errorf("the lines of edit %d have changed since: undo another by its number, or edit the file", past.Number)
	}
	return undo, err
}
