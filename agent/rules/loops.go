package rules

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"

	"example.com/peep/agent"
	"example.com/peep/internal/phrase"
)

// maxChain bounds a round of so many rules that it would take long to see it twice.
const maxChain = 32

// chain is the ids of the rules that led to something, the latest first. It travels as the
// Origin of a rule's turns, which the house gives back with each change that they cause.
type chain []string

func (c chain) origin() string { return name + "/" + strings.Join(c, "<") }

func chainOf(cause *agent.Call) chain {
	if cause == nil {
		return nil
	}
	if ids, ours := strings.CutPrefix(cause.From.Origin, name+"/"); ours {
		return strings.Split(ids, "<")
	}
	return nil
}

// loop gives the rules of the circle that firing one more would close. Once round is
// allowed: two lamps that follow each other go round once, and then have nothing to change.
func (c chain) loop(id string) chain {
	if i := slices.Index(c, id); i >= 0 && slices.Contains(c[i+1:], id) {
		return c[:i+1]
	}
	if len(c) >= maxChain {
		return append(chain{id}, c...)
	}
	return nil
}

var errHandled = errors.New("it is paused or gone already")

// stopLoop pauses the rules of a circle, and tells the author of the one that closed it.
func (p *plugin) stopLoop(ctx context.Context, last *entry, loop chain) {
	var names []string
	for _, e := range p.entries() {
		if slices.Contains(loop, e.id) {
			names = append(names, strconv.Quote(e.name()))
		}
	}
	words := phrase.Phrase{EN: "I paused the rules %s, which kept setting each other off. Change one, then resume them.", ZH: "规则%s不断互相触发，我已把它们暂停。请修改后再恢复。"}
	if len(names) == 1 {
		words = phrase.Phrase{EN: "I paused the rule %s, which kept setting itself off. Change it to start it again.", ZH: "规则%s不断触发自己，我已把它暂停。修改后它会重新开始。"}
	}
	why, news := words.In(p.host.Device.Language, strings.Join(names, ", ")), false
	for _, id := range loop {
		err := p.edit(func(list []*entry) (string, *stored, error) {
			i := slices.IndexFunc(list, func(e *entry) bool { return e.id == id && e.active() })
			if i < 0 {
				return "", nil, errHandled
			}
			s := list[i].stored
			s.PausedBy, s.Stopped = agent.Household, why
			return id, &s, nil
		})
		news = news || err == nil && id == last.id
		if err != nil && !errors.Is(err, errHandled) {
			p.host.Log.Error("a loop of rules was cut, but they could not be paused", "err", err)
		}
	}
	if news {
		p.tell(ctx, last.Author, chain{last.id}.origin(), "[Rules were stopped.]", why)
	}
}
