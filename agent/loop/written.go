package loop

import (
	"slices"
	"strings"

	"example.com/peep/agent"
	"example.com/peep/tape"
)

// Small models, and servers that miss a model's format, write a call into the
// text as JSON, often between marks such as these.
var (
	openers = []string{"<tool_call>", "<tool_calls>", "<|python_tag|>", "[TOOL_CALLS]", "<function=", "```json", "```tool_call", "```"}
	closers = []string{"</tool_call>", "</tool_calls>", "```"}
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
	s.held += delta
	if !long || strings.ContainsAny(delta, "}]") { // nothing else can end a long value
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
	c := glimpse(s.held)
	if c.open && !last {
		return false
	}
	start := len(s.held) - len(c.body)
	calls, length := c.calls()
	isCall := len(calls) > 0 && (c.tagged || s.offered(calls[0].Name) || s.spoken && callStart().MatchString(c.body))
	if !isCall {
		s.release(max(1, start+len(c.value)))
		return true
	}
	quoted := s.inline || s.quotes(c.body[:length])
	if quoted && !s.spoken {
		s.release(start + length)
		return true
	}
	if !quoted {
		s.calls = append(s.calls, calls...)
	}
	s.held, s.closer, s.broken = c.body[length:], true, c.value == nil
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
