package bus

import (
	"bufio"
	"bytes"
	"maps"
	"slices"
)

// Receive takes packets as from a broker, until they end.
func (b *Bus) Receive(stream []byte) {
	s := session{Bus: b, in: bufio.NewReader(bytes.NewReader(stream))}
	for {
		if s.receive() != nil {
			return
		}
	}
}

// Filters are all that is subscribed to.
func (b *Bus) Filters() []string { return slices.Sorted(maps.Keys(b.route)) }
