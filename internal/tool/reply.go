package tool

import (
	"context"

	"example.com/peep/agent"
)

// Question holds the code of the question that a turn ends with.
var Question agent.Key[string]

// Waits is true once one of the turn's calls waits for a yes.
var Waits agent.Key[bool]

// Afterwards holds what to say if the turn's call waits for a yes, gets it and
// succeeds. With that, the yes needs no model.
var Afterwards agent.Key[string]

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
