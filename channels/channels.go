// Package channels holds what peep's ways in and out offer one another. The
// channels themselves are in the folders below it.
package channels

import "context"

// Voice is the service, found by agent.Lookup, of a peep that can speak and listen.
type Voice interface {
	// Announce speaks text in the room, and returns when it has been heard.
	Announce(ctx context.Context, text string) error
	// Listen acts as the wake word does.
	Listen() error
}
