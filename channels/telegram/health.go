package telegram

import (
	"fmt"
	"slices"
	"sync"

	"example.com/peep/agent"
	"example.com/peep/internal/layer"
)

// The two ways in which the bot can fail.
const (
	receiving = iota
	sending
)

const maxStrangers = 32 // who are not logged a second time

// health is the bot's line in the health list.
type health struct {
	host *agent.Host

	mu        sync.Mutex
	faults    [2]string
	who, hint string
	strangers []int64
}

func (h *health) set(way int, fault error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.faults[way] = ""
	if fault != nil {
		h.faults[way] = fault.Error()
	}
	h.report()
}

func (h *health) meet(bot user, nobodyAllowed bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.who = "@" + bot.Username
	if nobodyAllowed && h.hint == "" {
		h.hint = "it answers nobody yet: write to it, and your id for telegram.allow shows here"
	}
	h.report()
}

// turnedAway is how a user learns their id, with no reply that would tell a stranger that peep is there.
func (h *health) turnedAway(m *message) {
	h.mu.Lock()
	defer h.mu.Unlock()
	kind, called := "user", m.author()
	if m.address().group() {
		kind, called = "group", m.Chat.Title
	} else if m.From.Username != "" {
		called = "@" + m.From.Username // which, unlike a name, nobody else can have
	}
	h.hint = fmt.Sprintf("%s %d (%.33q) wrote and got no answer: if you know them, add that id to telegram.allow", kind, m.Chat.ID, called)
	if !slices.Contains(h.strangers, m.Chat.ID) {
		h.strangers = append(h.strangers[max(0, len(h.strangers)+1-maxStrangers):], m.Chat.ID)
		h.host.Log.Info(h.hint)
	}
	h.report()
}

func (h *health) report() {
	said := func(lines ...string) []string {
		return slices.Compact(slices.DeleteFunc(lines, func(line string) bool { return line == "" }))
	}
	layer.Report(h.host, name, said(h.faults[receiving], h.faults[sending]), said(h.who, h.hint))
}
