package loop

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"regexp"
	"slices"
	"strings"

	"example.com/peep/agent"
	"example.com/peep/internal/tool"
	"example.com/peep/tape"
)

// Small models, and servers that miss a model's format, write a call into the
// text as JSON, often between marks such as these.
var (
	openers = []string{"<tool_call>", "<tool_calls>", "<|python_tag|>", "[TOOL_CALLS]", "<function=", "```json", "```tool_call", "```"}
	closers = []string{"</tool_call>", "</tool_calls>", "```"}

	// callStart recognises a call whose JSON is broken.
	callStart = regexp.MustCompile(`^\[?\s*\{\s*["']?(?:name|tool)["']?\s*:\s*["']([\w.-]+)["']\s*,\s*["']?(?:arguments|parameters|args)`)
	// namedCall recognises one whose name stands ahead of its arguments.
	namedCall = regexp.MustCompile(`(?s)^(?:<function=)?([\w.-]+)(?:>|\[ARGS\])(.*?)(?:</function>.*)?$`)
)

const glance = 200 // bytes in which a call shows what it is

// sieve passes a stream on, less the tool calls that are written in it.
type sieve struct {
	say     func(string)
	offered func(tool string) bool
	spoken  bool         // JSON that calls a tool peep lacks may be an example, but is never worth hearing
	read    []tape.Entry // a call that stands in these is a quotation
	calls   []agent.Call

	held   string // may be the start of a call
	inline bool   // a backtick has just gone by, so what follows is an example
	closer bool   // a call has just ended, and its closing mark may follow
	broken bool   // a call never ended, so the rest belongs to it
}

func (s *sieve) write(delta string) {
	long := len(s.held) >= glance
	if s.held += delta; !long || strings.ContainsAny(delta, "}]") { // nothing else can end a long value
		s.sift(false)
	}
}

func (s *sieve) flush() { s.sift(true) }

func (s *sieve) sift(last bool) {
	for s.held != "" && !s.broken {
		if s.closer {
			rest, short := skip(s.held, closers)
			if short && !last {
				return
			}
			s.held, s.closer = rest, false
		}
		if plain := strings.IndexAny(s.held+"{", "{[<`"); plain > 0 {
			s.release(plain)
		} else if s.held != "" && !s.take(last) {
			return
		}
	}
}

func (s *sieve) release(n int) {
	s.say(s.held[:n])
	s.inline, s.held = s.held[:n] == "`", s.held[n:]
}

// take settles what held starts with, unless it needs to see more.
func (s *sieve) take(last bool) (settled bool) {
	body, short := skip(s.held, openers)
	tagged := len(body) < len(s.held) && s.held[0] != '`'
	var value json.RawMessage
	in := json.NewDecoder(strings.NewReader(body))
	err := errors.ErrUnsupported
	if strings.HasPrefix(body, "{") || strings.HasPrefix(body, "[") {
		err = in.Decode(&value)
	}
	unfinished := errors.Is(err, io.ErrUnexpectedEOF)
	sloppy := err != nil && len(body) < glance && strings.HasPrefix(strings.TrimLeft(body, "[ \n"), "{")
	named := tagged && errors.Is(err, errors.ErrUnsupported)
	if (short || unfinished || sloppy || named) && !last {
		return false
	}
	isCall := func(c agent.Call) bool {
		return c.Name != "" && (tagged || s.offered(c.Name) || s.spoken && callStart.MatchString(body))
	}
	var calls []agent.Call
	end := len(s.held) // what has no end of its own takes the rest
	if m := namedCall.FindStringSubmatch(body); named && m != nil {
		calls = []agent.Call{{ID: tool.NewID(), Name: m[1], Args: cmp.Or(strings.TrimSpace(m[2]), "{}")}}
	} else if m := callStart.FindStringSubmatch(body); err != nil && m != nil {
		calls = []agent.Call{{ID: tool.NewID(), Name: m[1], Args: body}}
	} else {
		calls, end = parseCalls(value, !tagged && m == nil), len(s.held)-len(body)+len(value)
	}
	if len(calls) == 0 || !isCall(calls[0]) {
		s.release(max(1, len(s.held)-len(body)+len(value)))
		return true
	}
	switch quoted := s.inline || s.quotes(s.held[len(s.held)-len(body):end]); {
	case quoted && !s.spoken:
		s.release(end)
		return true
	case !quoted:
		s.calls = append(s.calls, calls...)
	}
	s.held, s.closer, s.broken = s.held[end:], true, err != nil
	return true
}

// quotes reports whether the model only repeats what a page or a person gave it.
func (s *sieve) quotes(call string) bool {
	tight := func(text string) string { return strings.Join(strings.Fields(text), "") }
	call = tight(call)
	return slices.ContainsFunc(s.read, func(e tape.Entry) bool {
		return (e.Kind == tape.ToolResult || e.Role == tape.User) && strings.Contains(tight(e.Text), call)
	})
}

// skip drops one of the marks, and the space round it. The text is short if
// more of it could change that.
func skip(text string, marks []string) (rest string, short bool) {
	const space = " \t\r\n"
	start := strings.TrimLeft(text, space)
	short = slices.ContainsFunc(marks, func(mark string) bool { return len(start) < len(mark) && strings.HasPrefix(mark, start) })
	for _, mark := range marks {
		if rest, ok := strings.CutPrefix(start, mark); ok {
			rest = strings.TrimLeft(rest, space)
			return rest, short || rest == ""
		}
	}
	return text, short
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
