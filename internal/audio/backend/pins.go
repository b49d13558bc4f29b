package backend

import (
	"slices"
	"sync"

	"example.com/peep/internal/audio/alsa"
)

// pins remembers which card a name led to. A replugged card may come back under
// another index, and while it is away the first card is some other, such as a
// Pi's headphone jack, which would then be kept for good.
type pins struct{ byName sync.Map }

type pin struct {
	id     string
	others []alsa.Card // that were there too
}

func (p *pins) note(name string, opened any) {
	if card, ok := opened.(interface{ CardID() string }); ok {
		others, _ := alsa.Cards() // it has just worked
		p.byName.Store(name, pin{card.CardID(), others})
	}
}

// card is the one to open. A new card may take the place of a default that has gone.
func (p *pins) card(name string, devices func(alsa.Card) []int) string {
	found, _ := p.byName.Load(name)
	was, pinned := found.(pin)
	if !pinned {
		return name
	}
	cards, _ := alsa.Cards() // opening will say what is wrong
	if name == "" && !has(cards, was.id) {
		for _, c := range cards {
			if len(devices(c)) > 0 && !has(was.others, c.ID) {
				return c.ID
			}
		}
	}
	return was.id
}

func has(cards []alsa.Card, id string) bool {
	return slices.ContainsFunc(cards, func(c alsa.Card) bool { return c.ID == id })
}
