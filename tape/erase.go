package tape

import (
	"context"
	"errors"
	"maps"
	"slices"

	"example.com/peep/internal/erase/mention"
)

// Erasure says what [File.Erase] takes out: a text or a session.
type Erasure struct {
	Text    string  `json:"text,omitempty"`
	Session Session `json:"session,omitempty"`
	DryRun  bool    `json:"dry_run,omitempty"` // only count
}

// Erased counts what an [Erasure] took, archives included.
type Erased struct {
	Entries   int `json:"entries"`         // that went whole
	Summaries int `json:"summaries"`       // anchors that lost sentences
	Records   int `json:"records"`         // that lost sentences, or went
	Named     int `json:"named,omitempty"` // entries that stay, though their session's name has the text
}

// Erase takes a text or a session out of the file's bytes and out of its
// archives. A turn that has the text goes whole, along with what it has yet to
// commit; anchors and records lose the sentences that have it. Reads and commits
// go on meanwhile. An Erase that was cut short can be run again.
func (f *File) Erase(ctx context.Context, what Erasure) (_ Erased, err error) {
	x := newEraser(what.Session)
	if what.Session == "" {
		x.text, err = mention.Of(what.Text)
	} else if what.Text != "" {
		err = errors.New("give a text or a session to forget, not both")
	}
	if err != nil {
		return Erased{}, err
	}
	f.rewriting.Lock()
	defer f.rewriting.Unlock()
	archives, err := f.survey(ctx, x)
	if err != nil {
		return Erased{}, err
	}
	if what.DryRun {
		err = f.rehearse(ctx, x)
	} else {
		err = f.eraseFile(ctx, x)
	}
	for _, path := range archives {
		before := x.count
		if err == nil {
			err = readArchive(ctx, path, func(e Entry) error { x.entry(e); return nil })
		}
		if counted := x.count; err == nil && !what.DryRun && counted.Entries+counted.Summaries > before.Entries+before.Summaries {
			err = f.editArchive(ctx, path, x.entry)
			x.count = counted
		}
	}
	return x.count, err
}

// survey finds the turns that go, before any of their entries is copied.
func (f *File) survey(ctx context.Context, x *eraser) (archives []string, err error) {
	if archives, err = f.listArchives(); err != nil {
		return nil, err
	}
	for _, path := range archives {
		if err := readArchive(ctx, path, func(e Entry) error { x.survey(e); return nil }); err != nil {
			return nil, err
		}
	}
	_, err = f.eachPage(ctx, 0, func(b Batch) error {
		for _, e := range b.Entries {
			x.survey(e)
		}
		return nil
	})
	return archives, err
}

func (f *File) rehearse(ctx context.Context, x *eraser) error {
	count := func(b Batch) error { x.edit(&b); return nil }
	if _, err := f.eachPage(ctx, 0, count); err != nil {
		return err
	}
	return f.eachRecord(count)
}

// eraseFile rewrites even if nothing was found, since a free page may have the text.
func (f *File) eraseFile(ctx context.Context, x *eraser) error {
	for again := true; again; again = x.torn {
		size, err := f.size()
		if err != nil {
			return err
		}
		x.torn = false
		err = f.rewrite(ctx, size, func(b *Batch) error { x.edit(b); return nil }, func() error {
			// Only a session's last turn can be under way.
			rest := aftermath{newEraser(x.session), maps.Clone(x.latest)}
			rest.text = x.text
			for _, turn := range x.latest {
				rest.turns[turn] = x.turns[turn]
			}
			f.erasing = append(f.erasing, rest)
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// aftermath is an erasure that still holds for the turns that began before it ended.
type aftermath struct {
	*eraser
	open map[Session]turnKey
}

// censor keeps a turn that was under way from putting erased text back, or a
// result with no call. The caller holds f.writing.
func (f *File) censor(b Batch) Batch {
	for _, x := range f.erasing {
		if slices.ContainsFunc(b.Entries, func(e Entry) bool { return e.Turn != "" && x.open[e.Session] == turnOf(e) }) {
			b = Batch{slices.Clone(b.Entries), slices.Clone(b.Records)}
			x.edit(&b)
		}
	}
	return b
}
