// Package modeltest is a scripted OpenAI-style chat server on loopback. Like the
// strictest real ones, it refuses a malformed history, which also fails the test.
package modeltest

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/sashabaranov/go-openai"
)

// Request is what the server was asked.
type Request struct {
	openai.ChatCompletionRequest
	Header http.Header
	Body   []byte
}

// factsMark is how the loop begins the run-time facts that follow a message.
const factsMark = "\n\n(Background data"

func withoutFacts(content string) string {
	text, _, _ := strings.Cut(content, factsMark)
	return text
}

// Last is the text of the last message, without the facts that follow it.
func (r Request) Last() string { return withoutFacts(r.Messages[len(r.Messages)-1].Content) }

// Facts are the run-time facts of the request.
func (r Request) Facts() (facts string) {
	for _, m := range r.Messages {
		facts += m.Content[len(withoutFacts(m.Content)):]
	}
	return facts
}

// Transcript lists the messages after the system prompt, as "role: text".
func (r Request) Transcript() (lines []string) {
	for _, m := range r.Messages {
		m.Content = withoutFacts(m.Content)
		for _, call := range m.ToolCalls {
			m.Content += "<" + call.Function.Name + " " + call.Function.Arguments + ">"
		}
		if m.Role != openai.ChatMessageRoleSystem {
			lines = append(lines, m.Role+": "+m.Content)
		}
	}
	return lines
}

// Server gives its scripted replies in order, and then echoes: "You said: …".
type Server struct {
	URL string         // ends in /v1
	Mux *http.ServeMux // for more routes

	mu       sync.Mutex
	script   []Reply
	usual    Reply
	requests []Request
}

// New starts a server that lasts as long as the test.
func New(t testing.TB, script ...Reply) *Server {
	s := &Server{Mux: http.NewServeMux(), script: script}
	s.Mux.HandleFunc("POST /v1/chat/completions", Answering(t, s.next))
	server := httptest.NewServer(s.Mux)
	t.Cleanup(func() { server.CloseClientConnections(); server.Close() })
	s.URL = server.URL + "/v1"
	return s
}

// Config is the model section of a peep.yaml that uses the server.
func (s *Server) Config() string { return fmt.Sprintf("model: {url: %q, name: scripted}\n", s.URL) }

// Then adds to the script.
func (s *Server) Then(script ...Reply) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.script = append(s.script, script...)
}

// Otherwise sets the reply for when the script has run out.
func (s *Server) Otherwise(reply Reply) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.usual = reply
}

// Requests are those received so far.
func (s *Server) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

func (s *Server) next(req Request) (reply Reply) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.requests = append(s.requests, req)
	switch {
	case len(s.script) > 0:
		reply, s.script = s.script[0], s.script[1:]
		return reply
	case s.usual != nil:
		return s.usual
	}
	return Say("You said: ", req.Last())
}

// Answering is as strict as a [Server], but keeps no request, and so suits a long run.
func Answering(t testing.TB, answer func(Request) Reply) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		req := Request{Header: r.Header}
		var err error
		if req.Body, err = io.ReadAll(r.Body); err != nil {
			return // the client went away
		}
		if err := errors.Join(json.Unmarshal(req.Body, &req.ChatCompletionRequest), wellFormed(req.Messages)); err != nil {
			t.Errorf("the model was sent a bad request: %v\n%s", err, req.Body)
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		answer(req)(w, r)
	}
}

func wellFormed(messages []openai.ChatCompletionMessage) error {
	var owed []openai.ToolCall
	last := openai.ChatMessageRoleSystem
	for i, m := range messages {
		switch {
		case m.Content == "" && len(m.ToolCalls)+len(m.MultiContent) == 0:
			return fmt.Errorf("message %d is empty", i)
		case m.Role == openai.ChatMessageRoleSystem && i == 0:
		case m.Role == openai.ChatMessageRoleTool:
			if len(owed) == 0 || owed[0].ID != m.ToolCallID {
				return fmt.Errorf("message %d answers no open call, or is out of order", i)
			}
			owed = owed[1:]
		case len(owed) > 0:
			return fmt.Errorf("call %s has no result", owed[0].ID)
		case m.Role == last || last == openai.ChatMessageRoleSystem && m.Role != openai.ChatMessageRoleUser:
			return fmt.Errorf("message %d: %s follows %s", i, m.Role, last)
		default:
			owed = m.ToolCalls
		}
		last = m.Role
	}
	if len(owed) > 0 || last == openai.ChatMessageRoleSystem || last == openai.ChatMessageRoleAssistant {
		return errors.New("the history does not end with something to answer")
	}
	return nil
}
