package wire

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"example.com/peep/agent"
	"example.com/peep/internal/tokens"
	"example.com/peep/internal/tool"
)

const (
	maxAnswer = 128 << 10 // bytes of text and arguments
	maxCalls  = 64
	maxOpaque = 256 << 10 // more is not kept, so that the entry fits on the tape
)

// answer puts the pieces of a stream together.
type answer struct {
	say      func(string)
	text     strings.Builder
	calls    []call
	byIndex  map[int]int // the server's index → place in calls
	size     int
	finish   string // why it ended, once the server has said
	usage    agent.Usage
	provider string // if the answer gives it away
	words    string // the server's own, on a failure

	musing     bool // its text so far is taken for thinking, and kept in mused
	mused      strings.Builder
	thought    strings.Builder
	thoughtKey string
	details    []Fields
	opaque     opaque
}

func decode(data []byte, piece any) error {
	if err := json.Unmarshal(data, piece); err != nil {
		return fmt.Errorf("its answer is cut or garbled: %w", err)
	}
	return nil
}

// fail takes an error that came inside the stream, in any shape.
func (a *answer) fail(piece []byte, why any) error {
	a.words = string(piece)
	if fields, ok := why.(Fields); ok && fields["message"] != nil {
		why = fields["message"]
	}
	return fmt.Errorf("%v", why)
}

func (a *answer) write(text string) error {
	if a.size += len(text); a.size > maxAnswer || len(a.calls) > maxCalls {
		return fmt.Errorf("its answer passed the limit of %d KiB or %d tool calls", maxAnswer>>10, maxCalls)
	}
	if a.musing {
		text = a.muse(text)
	}
	a.speak(text)
	return nil
}

func (a *answer) speak(text string) {
	if text != "" {
		a.text.WriteString(text)
		a.say(text)
	}
}

// whole says why an answer that has ended cannot be used. A text that ran into
// the server's limit stands, since it was said.
func (a *answer) whole() error {
	switch cut := matches(`length|content_filter|incomplete|insufficient`, a.finish); {
	case cut && len(a.calls) > 0:
		return fmt.Errorf("it stopped in the middle of a tool call, for the reason %q", a.finish)
	case a.finish == "length" && a.size+a.thought.Len()+a.usage.Out == 0:
		a.words = "context_length_exceeded"
		return errors.New("it had no room for an answer")
	case cut && (a.size == 0 || a.musing):
		return fmt.Errorf("it stopped before saying anything, for the reason %q", a.finish)
	case a.musing && len(a.calls) == 0:
		a.speak(a.unmuse())
	}
	return nil
}

// written estimates the tokens of the answer.
func (a *answer) written() int {
	n := tokens.Text(a.text.String()) + tokens.Text(a.mused.String()) + tokens.Text(a.thought.String())
	for _, c := range a.calls {
		n += tokens.Text(c.name + c.args)
	}
	return n
}

// acts gives the calls, each with an id of its own, and what must go back with them.
func (a *answer) acts(d Dialect) (calls []agent.Call, kept json.RawMessage) {
	o, seen := a.opaque, map[string]bool{"": true}
	o.Calls = Fields{}
	for _, c := range a.calls {
		if seen[c.id] {
			c.id = tool.NewID()
		}
		seen[c.id] = true
		if c.extra != nil {
			o.Calls[c.id] = c.extra
		}
		calls = append(calls, agent.Call{ID: c.id, Name: c.name, Args: cmp.Or(strings.TrimSpace(c.args), "{}")})
	}
	if len(a.details) > 0 {
		o.Message = Fields{"reasoning_details": a.details}
	} else if a.thoughtKey != "" && !d.noReasoning {
		o.Message = Fields{a.thoughtKey: a.thought.String()}
	}
	kept, err := json.Marshal(o)
	if err != nil || string(kept) == "{}" || len(kept) > maxOpaque {
		return calls, nil
	}
	return calls, kept
}
