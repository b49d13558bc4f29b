package bench

import (
	"encoding/json"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"

	"golang.org/x/sys/unix"

	"example.com/peep/internal/rig"
	"example.com/peep/internal/rig/modeltest"
)

// raiseLoopback skips unless this is a new network namespace, from which nothing can leave.
func raiseLoopback(b *testing.B) {
	links, err := net.Interfaces()
	rig.Check(b, err)
	if slices.ContainsFunc(links, func(l net.Interface) bool { return l.Flags&net.FlagUp != 0 }) {
		b.Skip("this needs a network namespace of its own: run `make compare`")
	}
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM, 0)
	rig.Check(b, err)
	defer unix.Close(socket)
	lo, err := unix.NewIfreq("lo")
	rig.Check(b, err)
	lo.SetUint16(unix.IFF_UP)
	rig.Check(b, unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, lo))
}

const answer = "Noted, with thanks."

type request struct {
	size     int
	Stream   bool
	Tools    []json.RawMessage
	Messages []json.RawMessage
}

// server gives every request the same answer at once. Unlike modeltest's, it
// takes any history, and also answers those who ask for no stream.
type server struct {
	URL     string
	deadEnd string // a proxy that refuses all, for whatever an agent would fetch from outside
	handler http.Handler

	mu       sync.Mutex
	requests []request
}

func newServer(b *testing.B) *server {
	s, mux := new(server), http.NewServeMux()
	mux.HandleFunc("POST /v1/chat/completions", s.complete)
	model, deadEnd := httptest.NewServer(mux), httptest.NewServer(modeltest.Fail(http.StatusForbidden, "there is no outside"))
	b.Cleanup(model.Close)
	b.Cleanup(deadEnd.Close)
	s.URL, s.deadEnd, s.handler = model.URL+"/v1", deadEnd.URL, mux
	return s
}

func (s *server) complete(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	req := request{size: len(body)}
	if err != nil || json.Unmarshal(body, &req) != nil {
		http.Error(w, "not JSON", http.StatusBadRequest)
		return
	}
	s.mu.Lock()
	s.requests = append(s.requests, req)
	s.mu.Unlock()

	const (
		head = `{"id":"1","created":1,"model":"instant","usage":{"prompt_tokens":1,"completion_tokens":1,"total_tokens":2},`
		said = `{"role":"assistant","content":"` + answer + `"},"index":0,"finish_reason":"stop"}]}`
	)
	kind, reply := "application/json", modeltest.Raw(head+`"object":"chat.completion","choices":[{"message":`+said)
	if req.Stream {
		kind, reply = "text/event-stream", modeltest.Data(head+`"object":"chat.completion.chunk","choices":[{"delta":`+said, "[DONE]")
	}
	w.Header().Set("Content-Type", kind)
	reply(w, r)
}

// take returns the requests since it was last called.
func (s *server) take() (requests []request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	requests, s.requests = s.requests, nil
	return requests
}
