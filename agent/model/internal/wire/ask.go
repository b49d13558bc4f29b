package wire

import (
	"cmp"
	"context"
	"errors"
	"io"
	"maps"
	"strings"

	"example.com/peep/agent"
	"example.com/peep/internal/remote"
	"example.com/peep/internal/tokens"
)

// Result is how a request ended. After a failure its response holds what was
// said, and never a call.
type Result struct {
	agent.Response
	Provider string // if the answer gave it away
	Unopened bool   // its text had thinking with only a closing tag
	Refusal  Refusal
}

// Listener hears an answer as it comes.
type Listener struct {
	Say   func(text string)
	Alive func(grew bool) // after each piece, be it text or not
}

type stream interface {
	RecvRaw() ([]byte, error)
	Close() error
}

// Ask makes one request. Its error is raw: see [remote.Server.Explain].
func (d Dialect) Ask(ctx context.Context, server remote.Server, req agent.Request, l Listener) (Result, error) {
	if d = d.forModel(); d.NoTools {
		req.Tools = nil
	}
	x := &exchange{body: Fields{}, over: d.overrides(req.Quick)}
	a := &answer{say: l.Say, byIndex: map[int]int{}, musing: d.Unopened}
	err := d.read(ctx, server, req, x, a, l.Alive)

	r := Result{
		Response: agent.Response{Model: d.label(), Text: a.text.String(), Usage: a.usage},
		Provider: a.provider,
		Unopened: a.unopened(),
		Refusal: Refusal{
			Status: remote.Meant(x.status, x.words), Wait: cmp.Or(retryAfter(x.header), retryDelay(x.words)),
			words: cmp.Or(a.words, x.words), images: len(req.Images) > 0,
		},
	}
	if strings.HasPrefix(x.header.Get("Server"), llamaCPP) {
		r.Provider = llamaCPP
	}
	if r.Usage.In == 0 && (err == nil || a.written() > 0) {
		r.Usage = agent.Usage{In: tokens.Request(req), Out: a.written()}
	}
	if err == nil {
		r.Calls, r.Opaque = a.acts(d)
	} else {
		req.Images = nil
		r.Refusal.short = tokens.Request(req) < leastRefused
	}
	return r, err
}

func (d Dialect) read(ctx context.Context, server remote.Server, req agent.Request, x *exchange, a *answer, alive func(grew bool)) (err error) {
	var pieces stream
	add := a.addChunk
	if client, h := server.OpenAI(x), newHistory(d, req); d.API == responsesAPI {
		pieces, err = openResponses(ctx, client, h, req.Tools)
		add = a.addEvent
	} else {
		pieces, err = openChat(ctx, client, x.body, h, req.Tools)
	}
	if err != nil {
		return err
	}
	defer pieces.Close()
	for {
		piece, err := pieces.RecvRaw()
		// go-openai gives io.EOF for a stream that was cut, too. Once the
		// server has said why it stopped, only the count of tokens can be lost.
		if err != nil && (a.finish != "" || x.done && errors.Is(err, io.EOF) && d.API != responsesAPI) {
			return a.whole()
		} else if err != nil {
			return err
		}
		before := a.size + a.thought.Len()
		if err := add(piece); err != nil {
			return err
		}
		alive(a.size+a.thought.Len() > before || d.API == responsesAPI) // whose thinking has no text
	}
}

// overrides are the user's fields, and over them the switch for thinking.
func (d Dialect) overrides(quick bool) Fields {
	fields := Fields{}
	maps.Copy(fields, d.Extra)
	if !quick || len(d.Quick) == 0 {
		return fields
	}
	if effort, ok := d.Quick[0]["reasoning_effort"]; ok && d.API == responsesAPI {
		fields["reasoning"] = Fields{"effort": effort}
	} else {
		maps.Copy(fields, d.Quick[0])
	}
	return fields
}
