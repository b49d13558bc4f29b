package firmware

import (
	"context"
	"maps"
	"slices"
	"strings"
	"sync"

	"example.com/peep/agent"
	"example.com/peep/internal/phrase"
	"example.com/peep/tape"
)

// notices are the firmware's own faults, which may come before there is a
// kernel. Nobody reads the health of a peep that still answers, so each is also
// said once in each conversation, ahead of a reply.
type notices struct {
	mu      sync.Mutex
	host    *agent.Host
	health  map[string]agent.Health
	pending map[string]*notice
}

type notice struct {
	words phrase.Phrase
	told  map[tape.Session]bool // nil: whoever comes first is enough
}

func newNotices() *notices {
	return &notices{health: map[string]agent.Health{}, pending: map[string]*notice{}}
}

func (*notices) Name() string { return "peep/notices" }

func (n *notices) Setup(host *agent.Host) error {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.host = host
	for _, h := range n.health {
		n.report(h.Part, h.Condition, h.Detail)
	}
	return nil
}

func (n *notices) report(part string, c agent.Condition, detail string) {
	n.health[part] = (agent.Health{Part: part, Condition: c, Detail: detail})
	if n.host != nil {
		n.host.Report(part, c, detail)
	}
}

func (n *notices) raise(part, detail string, words phrase.Phrase) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.report(part, agent.Failed, detail)
	if n.pending[part] == nil {
		n.pending[part] = &notice{words, map[tape.Session]bool{}}
	}
}

func (n *notices) clear(part, detail string) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.report(part, agent.OK, detail)
	delete(n.pending, part)
}

func (n *notices) raised(part string) bool {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.pending[part] != nil
}

// tell is for what is over, and needs saying only once.
func (n *notices) tell(key string, words phrase.Phrase) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.pending[key] = &notice{words: words}
}

func (n *notices) BuildPrompt(_ context.Context, t *agent.Turn) error {
	for _, words := range n.untold(t.Message) {
		t.Say(words.In(n.host.Device.Language) + "\n")
	}
	return nil
}

func (n *notices) untold(m agent.Message) (words []phrase.Phrase) {
	n.mu.Lock()
	defer n.mu.Unlock()
	for _, key := range slices.Sorted(maps.Keys(n.pending)) {
		if notice := n.pending[key]; !notice.told[m.Session] && !m.Background && m.Level > agent.Guest {
			words = append(words, notice.words)
		}
	}
	return words
}

// Dispatch counts a notice as told only now, since a turn may have been a guess that was dropped.
func (n *notices) Dispatch(_ context.Context, t *agent.Turn) error {
	n.mu.Lock()
	defer n.mu.Unlock()
	for key, notice := range n.pending {
		switch {
		case !strings.Contains(t.Reply, notice.words.In(n.host.Device.Language)):
		case notice.told == nil:
			delete(n.pending, key)
		default:
			notice.told[t.Message.Session] = true
		}
	}
	return nil
}
