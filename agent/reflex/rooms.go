package reflex

import (
	"cmp"
	"context"

	"example.com/peep/agent"
	"example.com/peep/internal/intercom"
	"example.com/peep/internal/tool"
)

// tellRooms passes a statement on word for word. One for a person, or for a room
// that has no board, is for the model.
func (a *act) tellRooms(ctx context.Context) (string, error) {
	to, text := cmp.Or(a.Slots["label"], intercom.Everyone), a.Slots["item"]
	rooms, ok := agent.Lookup[intercom.Service](a.host)
	if !ok || !rooms.Has(to) || !a.isStatement(text) {
		return "", agent.ErrPass
	}
	results, err := tool.Run(ctx, a.turn, tool.NewCall("message", args{"to": intercom.Prefix + to, "text": capital(text)}))
	if err != nil {
		return "", err
	}
	return results[0].Text, nil
}

// isStatement wants a verb, and no time: "that dinner is ready at 6" may be for now or for then.
// One that starts with its verb is a clause: "tell everyone that is here to come".
func (a *act) isStatement(text string) bool {
	words := a.heard.Words(text)
	for i := range words {
		if _, number := a.heard.Number(words[i : i+1]); number {
			return false
		}
	}
	return a.heard.Has("verb", words) && !a.heard.Has("timed", words) && !a.heard.Has("clause", words[:1])
}
