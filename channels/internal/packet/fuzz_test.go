package packet

import (
	"bytes"
	"io"
	"testing"
	"testing/iotest"

	"example.com/peep/internal/rig"
)

// FuzzTrimmer holds that no packet leaves it over the limit, so that trimming again changes nothing.
func FuzzTrimmer(f *testing.F) {
	f.Add([]byte("\x30\x05\x00\x01aHi\xc0\x00"), uint32(0))
	f.Add([]byte("\x30\x80\x80\x05\x00\x06p/in/a"), uint32(90_000))
	f.Fuzz(func(t *testing.T, start []byte, zeros uint32) {
		stream := append(bytes.Clone(start), make([]byte, zeros%(128<<10))...)
		rig.Frugal(t, len(start))
		once, _ := io.ReadAll(NewTrimmer(bytes.NewReader(stream), "p/"))
		twice, _ := io.ReadAll(NewTrimmer(iotest.HalfReader(bytes.NewReader(once)), "p/"))
		if len(once) > len(stream) || !bytes.Equal(once, twice) {
			t.Errorf("%d bytes became %d, and then %d", len(stream), len(once), len(twice))
		}
	})
}
