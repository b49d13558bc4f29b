package memory

import (
	"slices"

	"example.com/peep/agent"
	"example.com/peep/internal/layer"
	"example.com/peep/tape"
)

const (
	heading = "From earlier conversations, oldest first:\n"

	maxHits      = 5
	candidates   = 40  // hits that are asked for at first
	maxQuery     = 200 // tokens
	maxHit       = 120 // tokens of a hit
	maxNeighbour = 40  // tokens of the message before or after it
)

// Recall implements [handoff.Memory].
func (p *plugin) Recall(t *agent.Turn) string {
	if t.Message.Level <= agent.Guest || t.Message.Aside || p.config.Recall == 0 {
		return ""
	}
	if p.recalled.Get(t) == nil {
		p.recalled.Set(t, map[tape.ID]bool{})
	}
	inContext := func(e tape.Entry) bool {
		return e.Turn == t.ID || slices.ContainsFunc(t.Prompt.History, func(h tape.Entry) bool { return h.ID == e.ID })
	}
	s := search{host: p.host, query: t.Message.Text, request: t.Message.Text, known: inContext, shown: p.recalled.Get(t)}
	text, err := s.run(min(p.config.Recall, layer.Context(p.host)/10))
	if err != nil {
		p.host.Log.Error("cannot recall", "err", err) // the turn can do without
	}
	if text != "" {
		t.Prompt.Facts = append(t.Prompt.Facts, agent.Layer{Name: "recall", Text: text})
	}
	return text
}
