// Package channels holds what peep's ways in and out offer one another. The
// channels themselves are in the folders below it.
package channels

import (
	"context"
	"iter"
	"time"

	"example.com/peep/tape"
)

// Voice is the service, found by agent.Lookup, of a peep that can speak and listen.
type Voice interface {
	// Announce speaks text in the room, and returns when it has been heard.
	Announce(ctx context.Context, text string) error
	// Listen acts as the wake word does.
	Listen() error
}

// Speech is the service that lends a peep's recogniser and synthesiser to a
// channel whose microphone and speaker are elsewhere.
type Speech interface {
	// Transcribe gives the words in a WAV file, or "" if there are none.
	Transcribe(ctx context.Context, wav []byte) (string, error)
	// Synthesise reads a text in pieces, and gives each sentence to clip as a WAV file.
	Synthesise(ctx context.Context, text iter.Seq[string], clip func(wav []byte, length time.Duration) error) error
}

// Push is the service that reaches a phone whose page is closed.
type Push interface {
	// Push sends text to whoever has that session, if it knows a way. It does not block.
	Push(session tape.Session, text string)
}

// ChildMode is the service by which a channel says that a peer is a child's,
// such as a toy. A channel that cannot find it should refuse to serve that peer.
type ChildMode interface {
	// Cover puts a peer under child mode until peep stops, even if the mode is
	// otherwise off. The peer "*" is all of the channel's. Call it only in Setup.
	Cover(channel, peer string) error
}

// Directory is the service that knows where a message can be sent.
type Directory interface {
	// List adds a peer that need not have talked first, or that is a child's. Call it only in Setup.
	List(channel, peer string)
}

// Signal is the event of something that automations may follow, such as a
// "button" or a "timer". It is published for all to read, so it holds no conversation.
type Signal struct {
	Type string `json:"event_type"`
	Name string `json:"name,omitempty"`
}
