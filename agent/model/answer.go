package model

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"example.com/peep/agent"
)

const (
	maxAnswer = 128 << 10 // bytes of text and arguments
	maxCalls  = 64
)

// chunk is one piece of a stream. go-openai's own type is stricter than servers are.
type chunk struct {
	Error   any
	Choices []struct {
		Delta        delta
		Message      delta  // in place of Delta, from a server that does not stream
		FinishReason string `json:"finish_reason"`
	}
}

type delta struct {
	Content   content
	ToolCalls []callDelta `json:"tool_calls"`
}

type callDelta struct {
	Index    int
	ID       string
	Function struct {
		Name      string
		Arguments arguments
	}
}

// follows reports whether the piece starts the next call, though it has the
// index of this one: some servers give none, or the same to all.
func (piece callDelta) follows(call agent.Call) bool {
	if piece.ID != "" {
		return piece.ID != call.ID
	}
	return piece.Function.Name != "" && json.Valid([]byte(call.Args))
}

// content is a string, or a list of parts of which only the text counts.
type content string

func (c *content) UnmarshalJSON(data []byte) error {
	var parts []struct{ Text string }
	if json.Unmarshal(data, &parts) != nil {
		return json.Unmarshal(data, (*string)(c))
	}
	for _, part := range parts {
		*c += content(part.Text)
	}
	return nil
}

// arguments are JSON in a string, or else the JSON itself.
type arguments string

func (a *arguments) UnmarshalJSON(data []byte) error {
	if json.Unmarshal(data, (*string)(a)) != nil {
		*a = arguments(data)
	}
	return nil
}

// answer puts the chunks of a stream together.
type answer struct {
	model    string
	say      func(string)
	text     strings.Builder
	calls    []agent.Call
	byIndex  map[int]int // the server's index → place in calls
	size     int
	finished bool
}

func (a *answer) add(data []byte) error {
	var c chunk
	if err := json.Unmarshal(data, &c); err != nil {
		return fmt.Errorf("its answer is cut or garbled: %w", err)
	}
	if c.Error != nil {
		if fields, ok := c.Error.(map[string]any); ok && fields["message"] != nil {
			c.Error = fields["message"]
		}
		return fmt.Errorf("%v", c.Error)
	}
	if len(c.Choices) == 0 {
		return nil
	}
	choice := c.Choices[0]
	if choice.FinishReason == "error" {
		return errors.New("it gave up in mid-answer")
	}
	a.finished = a.finished || choice.FinishReason != ""
	for _, call := range slices.Concat(choice.Delta.ToolCalls, choice.Message.ToolCalls) {
		a.addCall(call)
	}
	text := string(cmp.Or(choice.Delta.Content, choice.Message.Content))
	if a.size += len(text); a.size > maxAnswer || len(a.calls) > maxCalls {
		return fmt.Errorf("its answer passed the limit of %d KiB or %d tool calls", maxAnswer>>10, maxCalls)
	}
	if text != "" {
		a.text.WriteString(text)
		a.say(text)
	}
	return nil
}

func (a *answer) addCall(piece callDelta) {
	at, known := a.byIndex[piece.Index]
	if !known || piece.follows(a.calls[at]) {
		at, a.calls = len(a.calls), append(a.calls, agent.Call{ID: piece.ID})
		a.byIndex[piece.Index] = at
	}
	call := &a.calls[at]
	call.Name = cmp.Or(call.Name, piece.Function.Name)
	call.Args += string(piece.Function.Arguments)
	a.size += len(piece.ID) + len(piece.Function.Name) + len(piece.Function.Arguments)
}

func (a *answer) response() agent.Response {
	seen := map[string]bool{"": true}
	for i := range a.calls {
		call := &a.calls[i]
		if seen[call.ID] {
			call.ID = rand.Text()[:9] // the one form that every provider takes
		}
		seen[call.ID] = true
		call.Args = cmp.Or(strings.TrimSpace(call.Args), "{}")
	}
	return agent.Response{Model: a.model, Text: a.text.String(), Calls: a.calls}
}
