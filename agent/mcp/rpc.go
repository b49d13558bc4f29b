package mcp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
)

const maxMessage = 4 << 20 // bytes; enough for a photo

var (
	errTooLong = fmt.Errorf("it sent a message of more than %d MiB: ask it for less", maxMessage>>20)
	errExpired = errors.New("it has forgotten the session: look at its log")
	errHungUp  = errors.New("it hung up before its answer: look at its log, and check the network")
)

// transport carries messages. It passes on those that the server sends unasked.
type transport interface {
	// send writes a message, never twice, and if that is a request waits for its answer.
	send(context.Context, message) (answer message, err error)
	// listen holds open the way for unasked messages, in revisions with a handshake.
	listen(context.Context) error
	close()
}

// message is any of JSON-RPC's: a request, a notification or an answer.
type message struct {
	JSONRPC string          `json:"jsonrpc"`
	ID      json.RawMessage `json:"id,omitempty"`
	Method  string          `json:"method,omitempty"`
	Params  json.RawMessage `json:"params,omitempty"`
	Result  json.RawMessage `json:"result,omitempty"`
	Error   *refusal        `json:"error,omitempty"`

	header http.Header // what goes with it over HTTP
}

type object = map[string]any

func (m message) isRequest() bool { return m.Method != "" && m.ID != nil }

// parse tells a message from junk, such as a banner or a line of a log.
func parse(data []byte) (m message, ok bool) {
	ok = json.Unmarshal(data, &m) == nil && m.JSONRPC == "2.0"
	return m, ok
}

// refusal is a server's no. Unlike other errors, it leaves no doubt of the outcome.
type refusal struct {
	Code    int    `json:"code"`
	Message string `json:"message"`
}

func (r *refusal) Error() string { return r.Message }

func refused(err error) bool {
	_, ok := errors.AsType[*refusal](err)
	return ok
}

// encode is for values that always have a JSON form. It leaves <, > and & as most servers do.
func encode(v any) json.RawMessage {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(v)
	return json.RawMessage(strings.TrimSpace(out.String()))
}
