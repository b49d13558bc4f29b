package agent

import (
	"context"

	"example.com/peep/tape"
)

// Request is one question to a model.
type Request struct {
	System  string
	Entries []tape.Entry // the conversation, as the tape has it
	Tools   []Tool
}

// Response is a model's whole answer.
type Response struct {
	Model string
	Text  string
	Calls []Call
}

// Complete puts a request to the model, between the hooks that guard and
// observe it. The text goes to say as it comes; pass [Turn.Say] to make it the reply.
func (t *Turn) Complete(ctx context.Context, req Request, say func(string)) (resp Response, err error) {
	opts := t.kernel.opts
	if err := chain(opts.Plugins, func(h ModelGuard) error { return h.BeforeModel(ctx, t, &req) }); err != nil {
		return resp, err
	}
	err = first(opts.Plugins, func(h Model) (err error) {
		resp, err = h.Complete(ctx, req, say)
		return err
	})
	t.model = resp.Model
	all(opts.Plugins, opts.Log, func(h ModelObserver) error { return h.AfterModel(ctx, t, resp, err) })
	return resp, err
}
