package packet

import (
	"bytes"
	"encoding/binary"
	"io"
	"testing"

	"example.com/peep/internal/rig"
)

func TestTheLimitOfAPacketThatIsNoMessage(t *testing.T) {
	rig.Edge(t, maxControl, func(n int) error {
		subscribe := append(binary.AppendUvarint([]byte{0x82}, uint64(n)), make([]byte, n)...)
		_, err := io.ReadAll(NewTrimmer(bytes.NewReader(subscribe), ""))
		return err
	}, "too large")
}
