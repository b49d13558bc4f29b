package modeltest

import (
	"encoding/json"
	"fmt"
	"net/http"
)

// Data streams each piece of JSON as one event, and leaves the answer open.
func Data(pieces ...string) Reply {
	var parts []Reply
	for _, piece := range pieces {
		parts = append(parts, Raw("data: "+piece+"\n\n"))
	}
	return Steps(parts...)
}

// Usage streams a count of tokens, and leaves the answer open.
func Usage(in, out int) Reply {
	return Data(fmt.Sprintf(`{"choices":[],"usage":{"prompt_tokens":%d,"completion_tokens":%d}}`, in, out))
}

// Header sets a header of the reply that follows it in [Steps].
func Header(name, value string) Reply {
	return func(w http.ResponseWriter, _ *http.Request) { w.Header().Set(name, value) }
}

// Field is one member of the request's body, as JSON; empty if it is absent.
func (r Request) Field(name string) string {
	var fields map[string]json.RawMessage
	_ = json.Unmarshal(r.Body, &fields) // the server has checked it
	return string(fields[name])
}
