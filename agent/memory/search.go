package memory

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"example.com/peep/agent"
	"example.com/peep/internal/brief"
	"example.com/peep/internal/layer"
	"example.com/peep/internal/lazy"
	"example.com/peep/internal/order"
	"example.com/peep/internal/tokens"
	"example.com/peep/tape"
)

// search finds the exchanges that bear on a query.
type search struct {
	host    *agent.Host
	query   string
	request string                // the turn's, which is on the tape by now, perhaps many times
	known   func(tape.Entry) bool // the model has it already
	shown   map[tape.ID]bool
}

// run quotes the best of them, in room tokens.
func (s search) run(room int) (string, error) {
	if s.query = layer.Clip(s.query, maxQuery); len(words(s.query)) == 0 {
		return "", nil
	}
	hits, err := s.hits()
	if err != nil {
		return "", err
	}
	room -= tokens.Text(heading)
	var quoted []tape.Entry // each hit, with its exchange for a text
	for _, hit := range hits[:min(len(hits), 2*maxHits)] {
		if s.shown[hit.ID] || len(quoted) == maxHits {
			continue
		}
		exchange, err := s.exchange(hit)
		if err != nil {
			return "", err
		}
		if hit.Text = s.quote(exchange, hit.ID); tokens.Text(hit.Text) <= room {
			quoted, room = append(quoted, hit), room-tokens.Text(hit.Text)
			for _, e := range exchange {
				s.shown[e.ID] = true
			}
		}
	}
	if len(quoted) == 0 {
		return "", nil
	}
	order.By(quoted, func(a, b tape.Entry) int { return cmp.Or(a.Time.Compare(b.Time), cmp.Compare(a.ID, b.ID)) })
	var text strings.Builder
	for _, e := range quoted {
		text.WriteString(e.Text)
	}
	return heading + strings.TrimSpace(text.String()), nil
}

// hits come in the order of their worth. Nothing matches a question as well as
// the same question asked before, and then the replies to that. So what people
// told, what peep said and what people asked take turns, the first twice as often.
func (s search) hits() (hits []tape.Entry, _ error) {
	found, err := s.host.Tape().Search(s.query, candidates)
	told, replies, asked := s.sort(found)
	if err == nil && len(found) == candidates && len(told) < 2 {
		found, err = s.host.Tape().Search(s.query, tape.MaxRead)
		told, replies, asked = s.sort(found)
	}
	for len(told)+len(replies)+len(asked) > 0 {
		for _, kind := range []*[]tape.Entry{&told, &replies, &told, &asked} {
			if len(*kind) > 0 {
				hits, *kind = append(hits, (*kind)[0]), (*kind)[1:]
			}
		}
	}
	return hits, err
}

// sort drops repeats, and summaries too: what they stand for is found by itself.
func (s search) sort(found []tape.Entry) (told, replies, asked []tape.Entry) {
	gist := func(text string) string { return strings.Join(allWords(layer.Clip(text, maxQuery)), " ") }
	seen := map[string]bool{gist(s.request): true}
	for _, e := range found {
		if !sayable(e) || s.known(e) {
			continue
		}
		key := gist(e.Text)
		switch {
		case seen[key]:
		case !fromPerson(e) && e.Session != notesSession:
			replies = append(replies, e)
		case question().MatchString(e.Text):
			asked = append(asked, e)
		default:
			told = append(told, e)
		}
		seen[key] = true
	}
	return told, replies, asked
}

// exchange is a hit with the messages that it answers, or that answer it.
func (s search) exchange(hit tape.Entry) ([]tape.Entry, error) {
	const near = 10 // entries, since tool calls come between
	before, err := s.host.Tape().Read(tape.Query{Session: hit.Session, Before: hit.ID, Newest: true, Limit: near})
	if err != nil {
		return nil, err
	}
	after, err := s.host.Tape().Read(tape.Query{Session: hit.Session, After: hit.ID, Limit: near})
	unspoken := func(e tape.Entry) bool { return e.Kind != tape.Message || e.Aside }
	before, after = slices.DeleteFunc(before, unspoken), slices.DeleteFunc(after, unspoken)

	exchange := []tape.Entry{hit}
	if n := len(before); n > 0 && answers(hit, before[n-1]) {
		exchange = []tape.Entry{before[n-1], hit}
	}
	if len(after) > 0 && answers(after[0], hit) {
		exchange = append(exchange, after[0])
	}
	return slices.DeleteFunc(exchange, func(e tape.Entry) bool { return !sayable(e) || s.shown[e.ID] }), err
}

func answers(e, previous tape.Entry) bool {
	return e.Role != previous.Role && e.Time.Sub(previous.Time) < time.Hour && (e.Role == tape.Assistant || question().MatchString(previous.Text))
}

func (s search) quote(exchange []tape.Entry, hit tape.ID) string {
	var text strings.Builder
	fmt.Fprintf(&text, "%s, in %s\n", exchange[0].Time.In(s.host.Device.Zone).Format("Mon 2006-01-02 15:04"), exchange[0].Session)
	for _, e := range exchange {
		speaker, room := string(e.Role), maxNeighbour
		if e.Name != "" {
			speaker = e.Name // a plugin wrote it
		}
		if e.ID == hit || fromPerson(e) {
			room = maxHit
		}
		fmt.Fprintf(&text, "  %s: %s\n", speaker, excerpt(e.Text, s.query, room))
	}
	return text.String()
}

// A sentence, or a stretch of a text that has no stops. It is large, and seldom needed.
var sentence = lazy.Regexp(`.{1,200}?([.!?] |[。！？]|$)|.{1,200}`)

// excerpt is a text on one line, and if that is too long, from the sentence that is most like the query.
func excerpt(text, query string, room int) string {
	if text = brief.Line(text); tokens.Text(text) <= room {
		return text
	}
	wanted := words(query)
	start, least := 0, len(wanted)
	for _, at := range sentence().FindAllStringIndex(text, -1) {
		if n := len(lacking(wanted, words(text[at[0]:at[1]]))); n < least {
			start, least = at[0], n
		}
	}
	part := layer.Clip(text[start:], room)
	if start+len(part) < len(text) {
		part += "…"
	}
	if start > 0 {
		part = "…" + part
	}
	return part
}
