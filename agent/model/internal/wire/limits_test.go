package wire

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"example.com/peep/agent"
	"example.com/peep/internal/remote"
	"example.com/peep/internal/rig"
)

func TestLimitsOfAnAnswer(t *testing.T) {
	add := func(delta string) error {
		a := answer{say: func(string) {}, byIndex: map[int]int{}}
		return a.addChunk([]byte(`{"choices":[{"delta":{` + delta + `}}]}`))
	}
	rig.Edge(t, maxAnswer, func(n int) error { return add(`"content":"` + strings.Repeat("x", n) + `"`) }, "limit of 128 KiB")
	rig.Edge(t, maxCalls, func(n int) error {
		var calls []string
		for i := range n {
			calls = append(calls, fmt.Sprintf(`{"index":%d,"id":"c%[1]d","function":{"name":"a"}}`, i))
		}
		return add(`"tool_calls":[` + strings.Join(calls, ",") + `]`)
	}, "64 tool calls")
}

// askOf puts a request to a server that answers with this status and these parts of a body.
func askOf(t *testing.T, status int, body ...string) (Result, error) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(status)
		for _, part := range body {
			_, _ = io.WriteString(w, part) // the client may have had enough
		}
	}))
	defer server.Close()
	return Dialect{Model: "m"}.Ask(t.Context(), remote.Server{URL: server.URL}, agent.Request{}, Listener{func(string) {}, func(bool) {}})
}

func TestLimitsOfAStream(t *testing.T) {
	const last = `data: {"choices":[{"delta":{"content":"Hi"},"finish_reason":"stop"}]}`
	ask := func(body ...string) error { _, err := askOf(t, http.StatusOK, body...); return err }
	rig.Edge(t, maxChunk, func(n int) error { return ask(rig.Padded(last, n-1) + "\n") }, "a piece of its answer passed the limit of 1 MiB")
	rig.Edge(t, maxChunk, func(n int) error {
		return ask(rig.Padded(`{"choices":[{"message":{"content":"Hi"}}]`, n-1) + "}")
	}, "a piece of its answer passed the limit of 1 MiB")

	const size = 64 << 10
	comments := slices.Repeat([]string{rig.Padded(":", size-1) + "\n"}, maxBody/size-1)
	rig.Check(t, ask(append(comments, rig.Padded(last, size))...))
	rig.WantError(t, ask(append(comments, rig.Padded(last, size+1))...), "its stream passed the limit of 64 MiB")
}

func TestTheLimitOfARefusal(t *testing.T) {
	words := strings.Repeat("x", maxRefusal)
	r, _ := askOf(t, http.StatusBadRequest, words, "y")
	rig.Equal(t, []any{r.Refusal.Status, r.Refusal.words}, []any{http.StatusBadRequest, words})
}

func TestTheLimitOfWhatGoesBackWithCalls(t *testing.T) {
	const form = `data: {"choices":[{"delta":{"reasoning":%q,"tool_calls":[{"id":"a","function":{"name":"n"}}]},"finish_reason":"tool_calls"}]}`
	kept := func(thought int) int {
		r, err := askOf(t, http.StatusOK, fmt.Sprintf(form, strings.Repeat("x", thought)))
		rig.Check(t, err)
		rig.Equal(t, len(r.Calls), 1)
		return len(r.Opaque)
	}
	room := maxOpaque - kept(1) + 1
	rig.Equal(t, []int{kept(room), kept(room + 1)}, []int{maxOpaque, 0})
}
