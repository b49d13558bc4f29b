package agent

import (
	"context"
	"encoding/json"
	"errors"

	"example.com/peep/tape"
)

// ErrOverflow is in the chain of a model's error if the request was too long for it.
var ErrOverflow = errors.New("the request is too long for the model")

// Prompt is what a model is told besides the turn's own entries.
type Prompt struct {
	System  []Layer      // instructions, the same bytes from turn to turn
	History []tape.Entry // at first, the session's [tape.Context]
	Facts   []Layer      // data that changes, such as the time
}

// Layer is a named part of a prompt.
type Layer struct{ Name, Text string }

// Request is one question to a model.
type Request struct {
	Purpose string // such as "summary"; none if the answer is the turn's reply
	System  string
	Entries []tape.Entry // the conversation, as the tape has it
	Facts   string       // follows the text of the last user message
	Images  [][]byte     // also go with that message
	Tools   []Tool
	Quick   bool // without thinking, where that can be switched off
}

// Response is a model's whole answer.
type Response struct {
	Model  string
	Text   string
	Calls  []Call
	Opaque json.RawMessage // kept on the first entry that is recorded of this answer
	Usage  Usage
}

// Complete puts a request to the model, between the hooks that guard and
// observe it. The text goes to say as it comes; pass [Turn.Say] to make it the reply.
func (t *Turn) Complete(ctx context.Context, req Request, say func(string)) (resp Response, err error) {
	if err := chain(t, func(h ModelGuard, t *Turn) error { return h.BeforeModel(ctx, t, &req) }); err != nil {
		return resp, err
	}
	err = first(t, func(h Model, _ *Turn) (err error) {
		resp, err = h.Complete(ctx, req, say)
		return err
	})
	t.answer = resp
	all(t, func(h ModelObserver, t *Turn) error { return h.AfterModel(ctx, t, resp, err) })
	return resp, err
}
