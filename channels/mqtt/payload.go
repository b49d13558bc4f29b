package mqtt

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"example.com/peep/agent"
)

const (
	maxID   = 128 // bytes
	maxPeer = 64
)

// id names a request. It has to pass through [agent.Message] as a
// string and still come back as the JSON type that its sender chose. So a
// number is its digits, and a string keeps its quotes if it would read as JSON.
type id string

func randomText() string { return strings.ToLower(rand.Text()[:12]) }

func stringID(s string) id {
	if json.Valid([]byte(s)) {
		return id(encode(s))
	}
	return id(s)
}

func (i id) MarshalJSON() ([]byte, error) {
	switch {
	case i == "":
		return []byte("null"), nil
	case json.Valid([]byte(i)):
		return []byte(i), nil
	}
	return json.Marshal(string(i))
}

func parseID(raw json.RawMessage) (id, error) {
	var s string
	var n json.Number
	switch {
	case raw == nil:
		return "", nil
	case json.Unmarshal(raw, &s) == nil && len(s) <= maxID: // null, too
		return stringID(s), nil
	case json.Unmarshal(raw, &n) == nil && len(n) <= maxID:
		return id(n), nil
	}
	return "", fmt.Errorf(`"id" cannot be used: give a string or a number of at most %d bytes`, maxID)
}

type requestKey struct {
	peer string
	id   id
}

// request is what came on in/<peer>.
type request struct {
	requestKey
	text     string
	speak    bool
	wait     bool
	answered bool
}

// parseRequest reads plain text or JSON. Even with an error it gives the id,
// if there is one to cite.
func parseRequest(payload []byte) (req request, err error) {
	body := bytes.TrimSpace(bytes.TrimPrefix(payload, []byte("\uFEFF")))
	if bytes.HasPrefix(body, []byte("{")) {
		req, err = parseJSON(body)
	} else {
		req.text = string(body)
	}
	switch {
	case len(payload) > agent.MaxMessage:
		err = fmt.Errorf("the message is over the limit of %d bytes: send it in parts", agent.MaxMessage)
	case !utf8.Valid(body) || strings.ContainsFunc(req.text, isBinary):
		err = errors.New("the message is not text: send it as UTF-8, without control characters")
	case err == nil && req.text == "":
		err = errors.New(`the message has no text: send some words, or JSON such as {"text":"hello"}`)
	}
	return req, err
}

func parseJSON(body []byte) (request, error) {
	var fields struct {
		ID          json.RawMessage
		Text        string
		Speak, Wait bool
	}
	err := json.Unmarshal(body, &fields)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		err = fmt.Errorf(`%q has the wrong type: give "text" a string, and "speak" and "wait" true or false`, strings.ToLower(wrong.Field))
	} else if err != nil {
		return request{}, fmt.Errorf(`the message starts with { but is not JSON (%w): send plain text, or JSON such as {"text":"hello"}`, err)
	}
	req := request{text: strings.TrimSpace(fields.Text), speak: fields.Speak, wait: fields.Wait}
	var badID error
	if req.id, badID = parseID(fields.ID); badID != nil {
		return req, badID
	}
	return req, err
}

func isBinary(r rune) bool { return r < ' ' && !unicode.IsSpace(r) }

func checkPeer(peer string) error {
	odd := func(r rune) bool {
		return !unicode.In(r, unicode.L, unicode.M, unicode.N) && !strings.ContainsRune("-_.@", r)
	}
	if peer == "" || len(peer) > maxPeer || strings.ContainsFunc(peer, odd) {
		return fmt.Errorf("%.70q cannot name a peer: use 1 to %d bytes of letters, digits and - _ . @", peer, maxPeer)
	}
	return nil
}

// reply goes on out/<peer>.
type reply struct {
	ID      string `json:"id"`
	ReplyTo id     `json:"reply_to"`
	Text    string `json:"text"`
	Error   bool   `json:"error,omitempty"`
}

func (r *reply) fail(err error) {
	r.Text, r.Error = strings.Join(strings.Fields(err.Error()), " "), true
}

func (r reply) to(peer string) message {
	return message{topic: "out/" + peer, payload: encode(r), qos: 1}
}

// progress goes on stream/<peer>.
type progress struct {
	Accepted id     `json:"accepted,omitempty"`
	ReplyTo  id     `json:"reply_to,omitempty"`
	Delta    string `json:"delta,omitempty"`
	Tool     string `json:"tool,omitempty"`
	Done     bool   `json:"done,omitempty"`
	Error    bool   `json:"error,omitempty"`
}

func (p progress) to(peer string) message {
	return message{topic: "stream/" + peer, payload: encode(p)}
}

func encode(v any) []byte {
	data, _ := json.Marshal(v) // no type here can fail
	return data
}
