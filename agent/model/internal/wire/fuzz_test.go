package wire

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	"example.com/peep/agent"
	"example.com/peep/internal/remote"
	"example.com/peep/internal/rig"
)

// FuzzStream holds that the text is what was said, and that only a whole answer has calls, each with its own id.
func FuzzStream(f *testing.F) {
	f.Add(`data: {"choices":[{"delta":{"content":"Hi","reasoning":"hm","reasoning_details":[{"type":"t","text":"a"}],`+
		`"tool_calls":[{"index":0,"id":"a","function":{"name":"n","arguments":"{}"}}]},"finish_reason":"stop"}],"usage":{"prompt_tokens":1}}`+"\n\ndata: [DONE]", false)
	f.Add(`{"choices":[{"message":{"content":[{"type":"text","text":"Hi"}]}}],"error":{"message":"no"}}`, false)
	f.Add(`data: {"type":"response.output_text.delta","delta":"Hi"}`+"\n"+
		`data: {"type":"response.output_item.done","item":{"type":"function_call","call_id":"a","name":"n","arguments":"{}"}}`+"\n"+
		`data: {"type":"response.completed","response":{"status":"completed","usage":{"input_tokens":1}}}`, true)
	var body atomic.Value
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, body.Load()) }))
	f.Cleanup(server.Close)
	f.Fuzz(func(t *testing.T, stream string, responses bool) {
		rig.Frugal(t, len(stream))
		body.Store(stream)
		d, said := Dialect{Model: "m"}, ""
		if responses {
			d.API = responsesAPI
		}
		r, err := d.Ask(t.Context(), remote.Server{URL: server.URL}, agent.Request{}, Listener{func(s string) { said += s }, func(bool) {}})
		rig.Equal(t, r.Text, said)
		seen := map[string]bool{"": true}
		for _, call := range r.Calls {
			if err != nil || seen[call.ID] || call.Args == "" {
				t.Errorf("it gave %+v, and the error %v", r.Calls, err)
			}
			seen[call.ID] = true
		}
	})
}
