package loop

import (
	"context"
	"errors"
	"slices"
	"strings"

	"example.com/peep/agent"
	"example.com/peep/internal/layer"
	"example.com/peep/internal/remote"
	"example.com/peep/internal/tags"
	"example.com/peep/tape"
)

// rejected is the event of a turn that no server would take.
const rejected = "rejected"

// ask puts the turn so far to the model, and returns its calls. A request that
// is too long is made once more, since a guard that saw that may now shorten it.
func ask(ctx context.Context, t *agent.Turn) ([]agent.Call, error) {
	calls, err := askOnce(ctx, t)
	if errors.Is(err, agent.ErrOverflow) {
		return askOnce(ctx, t)
	}
	return calls, err
}

func askOnce(ctx context.Context, t *agent.Turn) ([]agent.Call, error) {
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	req, err := request(t)
	if err != nil {
		return nil, err
	}
	tools := slices.Clone(req.Tools) // guards edit the request's own
	written := sieve{say: t.Say, spoken: t.Message.Spoken, read: req.Entries, offered: func(name string) bool {
		return slices.ContainsFunc(tools, func(tool agent.Tool) bool { return tool.Name == name })
	}}
	// Thinking is taken out first: a call that the model only thought of is none.
	text := tags.Filter{Text: written.write, Mood: func(name string) { t.Say("[mood:" + name + "]") }}
	resp, err := t.Complete(ctx, req, text.Write)
	if _, ok := errors.AsType[remote.Rejected](err); ok {
		t.Record(tape.Entry{Kind: tape.Event, Name: rejected})
	}
	if err != nil {
		return nil, err
	}
	text.Flush()
	written.flush()
	if len(resp.Calls) == 0 {
		return written.calls, nil
	}
	return resp.Calls, nil
}

func request(t *agent.Turn) (agent.Request, error) {
	tools, err := t.Tools()
	own := slices.DeleteFunc(t.Entries(), func(e tape.Entry) bool { return e.Kind == tape.Anchor }) // it heads the history
	return agent.Request{
		System:  join(t.Prompt.System, "\n\n"),
		Entries: closeFailed(blankRejected(slices.Concat(t.Prompt.History, own))),
		Facts:   layer.AddFact("", join(t.Prompt.Facts, "\n")),
		Images:  t.Message.Images,
		Tools:   tools,
		Quick:   t.Message.Spoken,
	}, err
}

// blankRejected leaves out what a rejected turn took in. A content filter would
// else refuse every later request for it.
func blankRejected(entries []tape.Entry) []tape.Entry {
	turns := map[string]bool{}
	for i, e := range slices.Backward(entries) {
		if e.Kind == tape.Event && e.Name == rejected {
			turns[e.Turn] = true
		} else if turns[e.Turn] && (e.Kind == tape.ToolResult || e.Role == tape.User) {
			entries[i].Text = "(left out: the model's server refused it)"
		}
	}
	return entries
}

// closeFailed ends each turn that failed, though not with its error. Left open,
// yesterday's order would read as part of today's message.
func closeFailed(entries []tape.Entry) []tape.Entry {
	for i, e := range entries {
		if e.Kind == tape.Event && e.Name == "error" {
			entries[i] = tape.Entry{Session: e.Session, Time: e.Time, Turn: e.Turn, Kind: tape.Message, Role: tape.Assistant, Text: "(not answered)"}
		}
	}
	return entries
}

func join(layers []agent.Layer, between string) string {
	var texts []string
	for _, l := range layers {
		texts = append(texts, l.Text)
	}
	return strings.Join(texts, between)
}
