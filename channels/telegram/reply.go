package telegram

import (
	"context"
	"errors"
	"strconv"
	"strings"
	"unicode/utf16"

	"example.com/peep/agent"
	"example.com/peep/internal/phrase"
)

const maxUnits = 4096 // of UTF-16 in one message

var sorry = phrase.Phrase{EN: "Sorry, I could not answer that.", ZH: "抱歉，我没能回答。"}

// Render puts a reply in the outbox in the commit that has the reply itself.
func (p *plugin) Render(_ context.Context, t *agent.Turn) error {
	if t.Message.Channel != name || p.api == nil {
		return nil
	}
	reply, err := p.reply(t)
	if err != nil {
		return nil // it is no reason to fail the turn, and Dispatch logs it
	}
	p.staged.Set(t, reply)
	return p.outbox.stage(t, reply)
}

// Dispatch lets the sender have a reply. Failures and what [agent.Host.Deliver] brings have had no Render.
func (p *plugin) Dispatch(_ context.Context, t *agent.Turn) error {
	if t.Message.Channel != name || p.api == nil {
		return nil
	}
	if staged := p.staged.Get(t); staged != nil {
		p.outbox.release(staged) // even if the commit failed, since what the turn did is done
		return nil
	}
	reply, err := p.reply(t)
	p.outbox.add(reply)
	return err
}

func (p *plugin) reply(t *agent.Turn) ([]*letter, error) {
	to, err := parseAddress(t.Message.Peer)
	if err != nil {
		return nil, err
	}
	var cites int64
	if to.group() { // where others have written since
		cites, _ = strconv.ParseInt(t.Message.ID, 10, 64)
	}
	switch {
	case t.Err == nil:
		return letters(to, cites, t.Reply), nil
	case t.Message.Aside: // a command, whose errors are written for whoever may use it
		return letters(to, cites, t.Err.Error()), nil
	}
	return letters(to, cites, p.excuse(to, t.Err)), nil
}

// excuse keeps a fault's details, such as the names of servers, from a group.
func (p *plugin) excuse(to address, why error) string {
	if _, open := errors.AsType[plain](why); open || !to.group() {
		return why.Error()
	}
	p.host.Log.Warn("a group got no answer", "chat", to, "err", why)
	return sorry.In(p.host.Device.Language)
}

// letters cuts text into messages, of which the first cites another unless cites is 0.
func letters(to address, cites int64, text string) (all []*letter) {
	for text != "" {
		end := fit(text)
		if part := strings.Trim(text[:end], "\n"); strings.TrimSpace(part) != "" {
			all = append(all, &letter{To: to, Cites: cites, Text: part, Session: name + ":" + to.String()})
			cites = 0
		}
		text = text[end:]
	}
	return all
}

// fit is how many bytes of text make the next message. It ends at a paragraph,
// line, sentence or word, if that leaves it at least half full.
func fit(text string) int {
	var units int
	for end, r := range text {
		if units += utf16.RuneLen(r); units <= maxUnits {
			continue
		}
		for _, gap := range []string{"\n\n", "\n", ". ", "。", " "} {
			if at := strings.LastIndex(text[:end], gap); at > end/2 {
				return at + len(gap)
			}
		}
		return end
	}
	return len(text)
}
