// Package tape is peep's memory: an append-only list of entries, each in a
// session, beside a small key-value space of records for plugins.
//
// [Store] is what the rest of peep sees, and [File] keeps one in bbolt.
// Everything a Store returns is the caller's own copy.
package tape

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"
)

// Limits on what a store takes and gives.
const (
	MaxEntry   = 1 << 20 // bytes in one entry or record, encoded
	MaxSession = 256     // bytes in a session's name
	MaxRead    = 1000    // entries from one Read
)

// ID orders entries across the whole tape. The first is 1.
type ID uint64

// Session names one conversation, such as "term:local".
type Session string

// Validate says why s cannot name a session.
func (s Session) Validate() error {
	if s == "" || len(s) > MaxSession || !utf8.ValidString(string(s)) || strings.ContainsFunc(string(s), unicode.IsControl) {
		return fmt.Errorf("%.40q cannot name a session: use 1 to %d bytes of printable text", s, MaxSession)
	}
	return nil
}

// Kind says what an entry holds.
type Kind string

// The kinds of entry, with the fields that each one uses.
const (
	Message    Kind = "message"     // Role, Text; Name if a plugin wrote it in a user's place
	ToolCall   Kind = "tool_call"   // Name, Call, and the arguments in Text
	ToolResult Kind = "tool_result" // Name, Call, Text
	Anchor     Kind = "anchor"      // Name, and in Text a summary that stands for all before it
	Event      Kind = "event"       // Name, Text, Data; never shown to a model
)

// Role says who wrote a message.
type Role string

// The two sides of a conversation.
const (
	User      Role = "user"
	Assistant Role = "assistant"
)

// Entry is one thing that happened. Its JSON is the form stored and exported.
type Entry struct {
	ID      ID              `json:"id,omitempty"` // given by the store
	Session Session         `json:"session"`
	Time    time.Time       `json:"time"`
	Kind    Kind            `json:"kind"`
	Turn    string          `json:"turn,omitempty"`
	Role    Role            `json:"role,omitempty"`
	Level   string          `json:"level,omitempty"` // how far the author of its turn is trusted
	Name    string          `json:"name,omitempty"`
	Call    string          `json:"call,omitempty"` // pairs a result with its call
	Text    string          `json:"text,omitempty"`
	Failed  bool            `json:"failed,omitempty"` // a tool's error, or a reply that broke off
	Aside   bool            `json:"aside,omitempty"`  // left out of context and search
	Data    json.RawMessage `json:"data,omitempty"`
	Model   string          `json:"model,omitempty"`
	Opaque  json.RawMessage `json:"opaque,omitempty"` // a provider's own fields, for Model alone
}

// Validate says why a store would refuse e.
func (e Entry) Validate() error {
	if err := e.Session.Validate(); err != nil {
		return err
	}
	switch e.Kind {
	case Message:
		if e.Role != User && e.Role != Assistant {
			return fmt.Errorf("a message has the role %.40q: use %s or %s", e.Role, User, Assistant)
		}
	case ToolCall, ToolResult:
		if e.Call == "" {
			return fmt.Errorf(`a %s has no "call": give it the call's id`, e.Kind)
		}
	case Anchor, Event:
	default:
		return fmt.Errorf("unknown kind %.40q: use %s, %s, %s, %s or %s", e.Kind, Message, ToolCall, ToolResult, Anchor, Event)
	}
	if e.Time.IsZero() {
		return errors.New(`an entry has no "time": give one such as 2026-01-31T08:00:00Z`)
	}
	return nil
}

// Record is a plugin's value under a key. Unlike an entry it can be replaced,
// and committing a nil Value deletes it.
type Record struct {
	Space string `json:"space"` // the plugin that owns it
	Key   string `json:"key"`
	Value []byte `json:"value"`
}

// Batch is what lands together or not at all.
type Batch struct {
	Entries []Entry  `json:"entries,omitempty"`
	Records []Record `json:"records,omitempty"`
}

// Query picks entries. Its zero value is the start of the whole tape.
type Query struct {
	Session Session `json:"session,omitempty"` // only this session
	Anchors bool    `json:"anchors,omitempty"` // only the anchors of Session
	After   ID      `json:"after,omitempty"`   // only later entries
	Before  ID      `json:"before,omitempty"`  // unless 0, only earlier entries
	Limit   int     `json:"limit,omitempty"`   // at most this many; 0 and anything larger mean MaxRead
	Newest  bool    `json:"newest,omitempty"`  // where Limit cuts, keep the end and not the start
}

// Store keeps a tape. It is safe for concurrent use.
type Store interface {
	// Commit appends the entries, in order and with new IDs, and applies the
	// records. When it returns nil they will survive a power cut.
	Commit(Batch) error
	// Read returns entries, oldest first.
	Read(Query) ([]Entry, error)
	// Search returns up to limit of the messages and summaries that best match
	// the words, best first. It finds nothing of a guest's turn.
	Search(words string, limit int) ([]Entry, error)
	// Records returns a space's records whose keys start with prefix, in key order.
	Records(space, prefix string) ([]Record, error)
	Close() error
}
