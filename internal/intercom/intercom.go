// Package intercom is how a plugin speaks in the other rooms of the house.
package intercom

import "context"

const (
	// Everyone stands for all rooms.
	Everyone = "everyone"
	// Prefix marks a target of the message tool as a room.
	Prefix = "room:"
	// MaxText is the most bytes that are said at once.
	MaxText = 4000
)

// Service is offered by a plugin that comes late in the list, so look it up when it is needed.
type Service interface {
	// Rooms names this one and the others, offline ones too. A board with no neighbours has none.
	Rooms() []string
	// Has reports whether to is [Everyone] or one of those rooms, as a person might spell it.
	Has(to string) bool
	// Tell speaks text there. Everyone leaves this room out if the sender is in it.
	// The outcome is fit to be spoken, and is an error if no room took the text.
	Tell(ctx context.Context, to, text string, fromHere bool) (outcome string, _ error)
}
