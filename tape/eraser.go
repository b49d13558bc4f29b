package tape

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"

	"example.com/peep/internal/erase/mention"
)

// eraser decides what an [Erasure] leaves of each entry and record.
type eraser struct {
	text    mention.Text
	session Session // if set, in place of text

	turns  map[turnKey]bool    // that go
	latest map[Session]turnKey // the last turn edited
	torn   bool                // a turn came to have the text after part of it had been let through
	count  Erased
}

func newEraser(session Session) *eraser {
	return &eraser{session: session, turns: map[turnKey]bool{}, latest: map[Session]turnKey{}}
}

// turnKey names entries that go together. Outside any turn, a call still goes with its result.
type turnKey struct {
	session    Session
	turn, call string
}

func turnOf(e Entry) turnKey {
	if e.Turn != "" {
		return turnKey{session: e.Session, turn: e.Turn}
	}
	return turnKey{session: e.Session, call: e.Call}
}

// survey is the first look at an entry.
func (x *eraser) survey(e Entry) {
	x.mark(e)
	if _, known := x.latest[e.Session]; !known && x.session == "" {
		x.latest[e.Session] = turnKey{}
		channel, peer, _ := strings.Cut(string(e.Session), ":")
		for _, address := range []string{string(e.Session), channel, peer, e.Level} {
			x.text.Spare(address)
		}
	}
}

// mark reports whether e goes, and if so notes that its turn does.
func (x *eraser) mark(e Entry) (goes bool) {
	turn := turnOf(e)
	switch {
	case x.session != "":
		goes = e.Session == x.session
	case e.Kind != Anchor:
		goes = x.turns[turn] || x.text.Names(e.Name) || slices.ContainsFunc([]string{e.Text, e.Call}, x.text.In) ||
			!bytes.Equal(x.text.CutJSON(e.Data), e.Data) || !bytes.Equal(x.text.CutJSON(e.Opaque), e.Opaque)
	}
	if goes && e.Turn+e.Call != "" && !x.turns[turn] {
		x.turns[turn] = true
		x.torn = x.torn || x.latest[e.Session] == turn
	}
	return goes
}

func (x *eraser) entry(e Entry) (_ Entry, stays bool) {
	goes := x.mark(e)
	if e.Turn != "" {
		x.latest[e.Session] = turnOf(e)
	}
	if goes {
		x.count.Entries++
	}
	if goes || x.session != "" {
		return e, !goes
	}
	if x.text.In(string(e.Session)) {
		x.count.Named++
	}
	if was := e; e.Kind == Anchor {
		e.Text, e.Data, e.Opaque = x.text.Cut(e.Text), x.text.CutJSON(e.Data), x.text.CutJSON(e.Opaque)
		if x.text.Names(e.Name) {
			e.Name = ""
		}
		if e.Text != was.Text || e.Name != was.Name || !bytes.Equal(e.Data, was.Data) || !bytes.Equal(e.Opaque, was.Opaque) {
			x.count.Summaries++
		}
	}
	return e, true
}

// record gives what is left of a record's value: nil, if nothing.
func (x *eraser) record(r Record) []byte {
	if x.session != "" {
		var words struct{ Session, Text string } // as in a result that was set aside
		if json.Unmarshal(r.Value, &words) == nil && Session(words.Session) == x.session && words.Text != "" {
			return nil
		}
		return r.Value
	}
	if x.text.Names(r.Key) {
		return nil
	}
	var head struct{ Kind string } // a program's word, not the user's: forgetting "alarm" leaves alarms set
	_ = json.Unmarshal(r.Value, &head)
	x.text.Spare(head.Kind)
	return x.text.CutJSON(r.Value)
}

func (x *eraser) edit(b *Batch) {
	kept := b.Entries[:0]
	for _, e := range b.Entries {
		if e, stays := x.entry(e); stays {
			kept = append(kept, e)
		}
	}
	b.Entries = kept
	for i, r := range b.Records {
		if b.Records[i].Value = x.record(r); !bytes.Equal(b.Records[i].Value, r.Value) {
			x.count.Records++
		}
	}
}
