package wyoming

import (
	"bytes"
	"strings"
	"testing"

	"example.com/peep/internal/rig"
)

// FuzzEvents holds that an event that was read can be written, and read back the same.
func FuzzEvents(f *testing.F) {
	f.Add(`{"type":"audio-chunk","data":{"rate":1},"data_length":11,"payload_length":2}` + "\n" + `{"width":2}ab{"type":"ping"}` + "\r\n")
	f.Fuzz(func(t *testing.T, stream string) {
		rig.Frugal(t, len(stream))
		for in := NewReader(strings.NewReader(stream)); ; {
			e, err := in.Read()
			if err != nil {
				return
			}
			var wire bytes.Buffer
			rig.Check(t, Write(&wire, e.Type, e.Data, e.Payload))
			again, err := NewReader(&wire).Read()
			rig.Check(t, err)
			rig.Equal(t, again, e)
		}
	})
}
