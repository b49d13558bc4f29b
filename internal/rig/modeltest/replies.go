package modeltest

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
)

// Reply answers one request.
type Reply = http.HandlerFunc

type object = map[string]any

// Steps does each of its parts in turn, within one answer.
func Steps(parts ...Reply) Reply {
	return func(w http.ResponseWriter, r *http.Request) {
		for _, part := range parts {
			part(w, r)
		}
	}
}

// Raw sends these very bytes.
func Raw(body string) Reply {
	return func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, body) // a client may hang up
		w.(http.Flusher).Flush()
	}
}

func chunk(choice object) Reply {
	data, _ := json.Marshal(object{"choices": []object{choice}})
	return Raw(fmt.Sprintf("data: %s\n\n", data))
}

// Text streams deltas and leaves the answer open.
func Text(deltas ...string) Reply {
	var parts []Reply
	for _, text := range deltas {
		parts = append(parts, chunk(object{"delta": object{"content": text}}))
	}
	return Steps(parts...)
}

// Say streams deltas and ends the answer.
func Say(deltas ...string) Reply { return Steps(Text(deltas...), finish("stop")) }

// Call asks for tools, given as pairs of name and arguments, and ends the answer.
func Call(pairs ...string) Reply {
	var parts []Reply
	piece := func(call object) { parts = append(parts, chunk(object{"delta": object{"tool_calls": []object{call}}})) }
	for i := range len(pairs) / 2 {
		name, args := pairs[2*i], []rune(pairs[2*i+1])
		piece(object{"index": i, "id": "call_" + rand.Text(), "function": object{"name": name, "arguments": string(args[:len(args)/2])}})
		piece(object{"index": i, "function": object{"arguments": string(args[len(args)/2:])}})
	}
	return Steps(append(parts, finish("tool_calls"))...)
}

func finish(reason string) Reply {
	return Steps(chunk(object{"delta": object{}, "finish_reason": reason}), Raw("data: [DONE]\n\n"))
}

// Fail answers with an HTTP error in OpenAI's form.
func Fail(status int, message string) Reply {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(status)
		_ = json.NewEncoder(w).Encode(object{"error": object{"message": message}}) // a client may hang up
	}
}

// Until is silent until done is closed or the client hangs up; with nil, only the latter.
func Until(done <-chan struct{}) Reply {
	return func(_ http.ResponseWriter, r *http.Request) {
		select {
		case <-done:
		case <-r.Context().Done():
		}
	}
}

// Signal closes reached when the answer gets this far.
func Signal(reached chan<- struct{}) Reply {
	return func(http.ResponseWriter, *http.Request) { close(reached) }
}
