package tool

import "example.com/peep/internal/phrase"

// Lists is the service that reads the household's lists: the items of each, by its name.
type Lists func() (map[string][]string, error)

// Stop is the service that knows more ways to say "stop".
type Stop func(text string) bool

// Gesture is the service that tells those in the room how a button says yes.
type Gesture phrase.Phrase

// Player is the service that says whether an order such as "pause" is sure to be for peep's own player.
type Player func(action, what string) bool
