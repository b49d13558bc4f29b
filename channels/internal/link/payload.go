package link

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"example.com/peep/agent"
	"example.com/peep/channels/internal/packet"
	"example.com/peep/internal/brief"
)

const (
	maxID   = 128 // bytes
	maxPeer = 64
)

var errBadID = fmt.Errorf(`"id" cannot be used: give a string or a number of at most %d bytes`, maxID)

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

func (i *id) UnmarshalJSON(raw []byte) error {
	var s string
	var n json.Number
	switch {
	case json.Unmarshal(raw, &s) == nil && len(s) <= maxID: // null, too
		*i = stringID(s)
	case json.Unmarshal(raw, &n) == nil && len(n) <= maxID:
		*i = id(n)
	default:
		return errBadID
	}
	return nil
}

type requestKey struct {
	peer string
	id   id
}

// request is what came on in/<peer> or media/<peer>/in.
type request struct {
	requestKey
	named               bool // its sender chose the id
	text                string
	media               []byte
	sound               bool // and not a photo
	speak, listen, wait bool

	life    context.Context
	cancel  context.CancelCauseFunc
	recital *recital

	// Under Link.mu.
	held      bool // up by sound, its own or an earlier request's
	answered  bool
	dismissed bool
}

func trim(payload []byte) []byte { return bytes.TrimSpace(bytes.TrimPrefix(payload, []byte("\uFEFF"))) }

// parseRequest reads plain text or JSON. Even with an error it gives the id,
// if there is one to cite.
func parseRequest(payload []byte) (*request, error) {
	req := new(request)
	err := req.read(payload)
	if err == nil && req.text == "" {
		err = errors.New(`the message has no text: send some words, or JSON such as {"text":"hello"}`)
	}
	return req, err
}

// parseMedia reads a file, which may follow a line of JSON.
func parseMedia(payload []byte) (req *request, err error) {
	req = &request{media: payload}
	var head []byte
	if bytes.HasPrefix(trim(payload), []byte("{")) {
		head, req.media, _ = bytes.Cut(payload, []byte("\n"))
	}
	kind := http.DetectContentType(req.media)
	req.sound = kind == "audio/wave"
	req.listen = req.sound
	switch err = req.read(head); {
	case len(payload) > packet.Limit("media"):
		err = fmt.Errorf("the file is over the limit of %d MiB: send a smaller one", packet.Limit("media")>>20)
	case err == nil && !req.sound && !strings.HasPrefix(kind, "image/"):
		err = errors.New("that is neither a photo nor sound: send a JPEG, PNG, WebP, GIF or WAV file")
	case !req.sound && req.text == "":
		req.text = "(a photo)"
	}
	return req, err
}

func (r *request) read(payload []byte) (err error) {
	body := trim(payload)
	if bytes.HasPrefix(body, []byte("{")) {
		err = r.readJSON(body)
	} else {
		r.text = string(body)
	}
	switch {
	case len(payload) > agent.MaxMessage:
		err = fmt.Errorf("the message is over the limit of %d bytes: send it in parts", agent.MaxMessage)
	case !utf8.Valid(body) || strings.ContainsFunc(r.text, isBinary):
		err = errors.New("the message is not text: send it as UTF-8, without control characters")
	}
	return err
}

func (r *request) readJSON(body []byte) error {
	err := json.Unmarshal(body, &struct {
		ID                  *id
		Text                *string
		Speak, Listen, Wait *bool
	}{&r.id, &r.text, &r.speak, &r.listen, &r.wait})
	r.text = strings.TrimSpace(r.text)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf(`%q has the wrong type: give "text" a string, and "speak", "listen" and "wait" true or false`, strings.ToLower(wrong.Field))
	} else if err != nil && !errors.Is(err, errBadID) {
		return fmt.Errorf(`the message starts with { but is not JSON (%w): send plain text, or JSON such as {"text":"hello"}`, err)
	}
	return err
}

func isBinary(r rune) bool { return r < ' ' && !unicode.IsSpace(r) }

// CheckPeer says why a name cannot be a peer's.
func CheckPeer(peer string) error {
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
	ID       string    `json:"id"`
	ReplyTo  id        `json:"reply_to"`
	Text     string    `json:"text"`
	Error    bool      `json:"error,omitempty"`
	Question string    `json:"question,omitempty"` // the code by which to answer it
	Time     time.Time `json:"time,omitzero"`
}

func (r *reply) fail(err error) {
	r.Text, r.Error = brief.Line(err.Error()), true
}

// progress goes on stream/<peer>.
type progress struct {
	Accepted id     `json:"accepted,omitempty"`
	ReplyTo  id     `json:"reply_to,omitempty"`
	Delta    string `json:"delta,omitempty"`
	Tool     string `json:"tool,omitempty"`
	Done     bool   `json:"done,omitempty"`
	Error    bool   `json:"error,omitempty"`
	Heard    string `json:"heard,omitempty"`
	Unspoken string `json:"unspoken,omitempty"`
}

// clip goes on media/<peer>/out.
func clip(replyTo id, wav []byte) []byte {
	return slices.Concat(encode(map[string]any{"reply_to": replyTo, "type": "audio/wav"}), []byte("\n"), wav)
}

func encode(v any) []byte {
	data, _ := json.Marshal(v) // no type here can fail, and a command's value must not
	return data
}
