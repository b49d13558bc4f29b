package loop

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"slices"
	"strings"

	"example.com/peep/agent"
	"example.com/peep/internal/lazy"
	"example.com/peep/internal/tool"
)

var (
	// callStart recognises a call whose JSON is broken.
	callStart = lazy.Regexp(`^\[?\s*\{\s*["']?(?:name|tool)["']?\s*:\s*["']([\w.-]+)["']\s*,\s*["']?(?:arguments|parameters|args)`)
	// namedCall recognises one whose name stands ahead of its arguments.
	namedCall = lazy.Regexp(`(?s)^(?:<function=)?([\w.-]+)(?:>|\[ARGS\])(.*?)(?:</function>.*)?$`)
)

// candidate is text that may be a call.
type candidate struct {
	body   string          // what follows its opening mark
	value  json.RawMessage // the whole JSON that starts the body, if there is any
	tagged bool            // the mark is one that only calls have
	open   bool            // more text could change what it is
}

func glimpse(text string) (c candidate) {
	c.body, c.open = skip(text, openers)
	c.tagged = len(c.body) < len(text) && text[0] != '`'
	if !strings.HasPrefix(c.body, "{") && !strings.HasPrefix(c.body, "[") {
		c.open = c.open || c.tagged // a name may stand first
		return c
	}
	err := json.NewDecoder(strings.NewReader(c.body)).Decode(&c.value)
	sloppy := err != nil && len(c.body) < glance && strings.HasPrefix(strings.TrimLeft(c.body, "[ \n"), "{")
	c.open = c.open || sloppy || errors.Is(err, io.ErrUnexpectedEOF)
	return c
}

// calls also gives how much of the body they take: with no end of their own, all of it.
func (c candidate) calls() (_ []agent.Call, length int) {
	if c.value != nil {
		return parseCalls(c.value, !c.tagged && !callStart().MatchString(c.body)), len(c.value)
	}
	if m := namedCall().FindStringSubmatch(c.body); c.tagged && m != nil {
		return []agent.Call{{ID: tool.NewID(), Name: m[1], Args: cmp.Or(strings.TrimSpace(m[2]), "{}")}}, len(c.body)
	}
	if m := callStart().FindStringSubmatch(c.body); m != nil {
		return []agent.Call{{ID: tool.NewID(), Name: m[1], Args: c.body}}, len(c.body)
	}
	return nil, 0
}

// written is a call in any of the shapes that models give it.
type written struct {
	ID, Type, Index             any
	Name, Tool                  string
	Arguments, Parameters, Args json.RawMessage
	Function                    *written
	ToolCall                    *written  `json:"tool_call"`
	ToolCalls                   []written `json:"tool_calls"`
}

// parseCalls, if strict, takes no JSON that has other keys too, as a package.json has.
func parseCalls(value json.RawMessage, strict bool) (calls []agent.Call) {
	decodes := func(v any) bool {
		in := json.NewDecoder(bytes.NewReader(value))
		if strict {
			in.DisallowUnknownFields()
		}
		return in.Decode(v) == nil
	}
	var list []written
	if one := (written{}); decodes(&one) {
		list = slices.Concat(one.ToolCalls, []written{one})
	} else if !decodes(&list) {
		return nil
	}
	for _, w := range list {
		w = *cmp.Or(w.Function, w.ToolCall, &w)
		args := cmp.Or(string(w.Arguments), string(w.Parameters), string(w.Args), "{}")
		_ = json.Unmarshal([]byte(args), &args) // they may be JSON in a string
		if name := cmp.Or(w.Name, w.Tool); name != "" {
			calls = append(calls, agent.Call{ID: tool.NewID(), Name: name, Args: args})
		}
	}
	return calls
}
