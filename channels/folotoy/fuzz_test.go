package folotoy

import (
	"encoding/binary"
	"slices"
	"testing"

	"example.com/peep/internal/rig"
)

// FuzzSieve holds that paho gets only whole packets within the limit, whatever length one claims.
func FuzzSieve(f *testing.F) {
	f.Add(slices.Concat(publish(0), publish(200)))
	f.Add([]byte("\x30\x80\x00\x30\xff\xff\xff\xff\xff\xff\xff\xff\xff\x01\xd0\x00"))
	f.Fuzz(func(t *testing.T, stream []byte) {
		rig.Frugal(t, len(stream))
		for rest := sifted(stream); len(rest) > 0; {
			size, n := binary.Uvarint(rest[1:])
			if n < 1 || n > 3 || size > maxPacket || len(rest) < 1+n+int(size) {
				t.Fatalf("it passed % x", rest)
			}
			rest = rest[1+n+int(size):]
		}
	})
}
