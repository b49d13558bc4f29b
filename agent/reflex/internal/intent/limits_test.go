package intent

import (
	"errors"
	"strings"
	"testing"
	"testing/fstest"

	"example.com/peep/internal/home"
	"example.com/peep/internal/rig"
)

func TestLimits(t *testing.T) {
	l, w := Load("en", nil), world()
	rig.Equal(t, l.Understand(rig.Padded("what time is it", maxText), w) != nil, true)
	rig.Equal(t, l.Understand(rig.Padded("what time is it", maxText+1), w) != nil, false)
	rig.Edge(t, maxFile, func(n int) error {
		if faults := Load("de", fstest.MapFS{"de.txt": {Data: []byte(rig.Padded("intent time: wie spät", n))}}).Faults; faults != nil {
			return errors.New(faults[0])
		}
		return nil
	}, "de.txt is larger than 256 KiB")
}

func TestLimitsOfWords(t *testing.T) {
	sentence := func(words int) bool {
		text := strings.Repeat("x ", words)
		return Load("de", fstest.MapFS{"de.txt": {Data: []byte("intent time: " + text)}}).Understand(text, world()) != nil
	}
	rig.Equal(t, []bool{sentence(maxWords), sentence(maxWords + 1)}, []bool{true, false})

	l := Load("en", nil)
	name := func(words int) bool {
		w, text := world(), strings.Repeat("zig ", words)
		w.House.Put(home.Device{ID: "long", Name: text, Kind: home.Switch, Capabilities: []home.Capability{home.Toggle(home.On)}})
		return l.Understand("turn on "+text, w) != nil
	}
	rig.Equal(t, []bool{name(maxSpan), name(maxSpan + 1)}, []bool{true, false})
}
