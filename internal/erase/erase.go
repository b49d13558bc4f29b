// Package erase takes a text, or a session, out of the whole home folder.
package erase

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"example.com/peep/internal/erase/mention"
	"example.com/peep/tape"
)

// Report says what went. It never holds the text, since it may be put on the tape.
type Report struct {
	tape.Erased
	Files  int      `json:"files"`          // that lost sentences
	Left   []string `json:"left,omitempty"` // files that still have the text, and are not peep's to edit
	DryRun bool     `json:"dry_run,omitempty"`
}

// Found lists what went, or would.
func (r Report) Found() string {
	var found []string
	count := func(n int, one, many string) {
		if n == 1 {
			found = append(found, one)
		} else if n > 1 {
			found = append(found, fmt.Sprintf(many, n))
		}
	}
	count(r.Entries, "1 entry", "%d entries")
	count(r.Summaries, "part of 1 summary", "parts of %d summaries")
	count(r.Records, "part of 1 record", "parts of %d records")
	count(r.Files, "part of 1 file", "parts of %d files")
	return strings.Join(found, ", ")
}

func (r Report) String() string {
	s := "erased " + r.Found()
	if r.Found() == "" {
		s = "found nothing to erase"
	} else if r.DryRun {
		s = "would erase " + r.Found()
	}
	if r.Named > 0 {
		s += "; it is still in the name of a session, which `peep tape forget --session` would erase whole"
	}
	if len(r.Left) > 0 {
		s += "; it is still in " + strings.Join(r.Left, ", ") + ", which you must edit or delete yourself"
	}
	return s
}

// Text erases every mention of text. It may be called from a tool: the turn
// that is under way is erased too, with what it has yet to commit.
func Text(store tape.Store, home, text string) (Report, error) {
	return Do(context.Background(), store, home, tape.Erasure{Text: text})
}

// Do carries out an erasure. If it fails or is cut short, it can be done again.
func Do(ctx context.Context, store tape.Store, home string, what tape.Erasure) (r Report, err error) {
	eraser, ok := store.(interface {
		Erase(context.Context, tape.Erasure) (tape.Erased, error)
	})
	if !ok {
		return r, errors.New("this build's tape store cannot erase")
	}
	r.DryRun = what.DryRun
	if r.Erased, err = eraser.Erase(ctx, what); err != nil || what.Session != "" {
		return r, err
	}
	text, err := mention.Of(what.Text)
	if err == nil {
		err = r.sweep(home, text, largest)
	}
	return r, err
}
