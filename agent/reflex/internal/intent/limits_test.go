package intent

import (
	"errors"
	"testing"
	"testing/fstest"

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
