package tool

import (
	"context"

	"example.com/peep/agent"
	"example.com/peep/internal/phrase"
)

// Question holds the code of the question that a turn ends with.
var Question agent.Key[string]

// Waits is true once one of the turn's calls waits for a yes.
var Waits agent.Key[bool]

// Afterwards holds what to say if the turn's call waits for a yes, gets it and
// succeeds. With that, the yes needs no model.
var Afterwards agent.Key[string]

// Lists is the service that reads the household's lists: the items of each, by its name.
type Lists func() (map[string][]string, error)

// Stop is the service that knows more ways to say "stop".
type Stop func(text string) bool

// Gesture is the service that tells those in the room how a button says yes.
type Gesture phrase.Phrase

type turnKey struct{}

// Ending marks a delivery as the reply of an earlier turn.
func Ending(ctx context.Context, turn string) context.Context {
	return context.WithValue(ctx, turnKey{}, turn)
}

// ReplyID is the same however often a reply is dispatched.
func ReplyID(ctx context.Context, t *agent.Turn) string {
	if turn, ok := ctx.Value(turnKey{}).(string); ok {
		return turn
	}
	return t.ID
}

// Player is the service that says whether an order such as "pause" is sure to be for peep's own player.
type Player func(action, what string) bool
