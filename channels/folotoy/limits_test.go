package folotoy

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"log/slog"
	"slices"
	"testing"

	"example.com/peep/internal/rig"
)

func TestTheLimitOfToys(t *testing.T) {
	rig.Edge(t, maxToys, func(n int) error {
		c := config{URL: "127.0.0.1", API: "http://127.0.0.1"}
		for i := range n {
			c.Toys = append(c.Toys, settings{SN: fmt.Sprint(i), Key: key})
		}
		_, err := c.parse()
		return err
	}, "the limit is 16")
}

// sifted is what paho gets of a stream.
func sifted(stream []byte) []byte {
	passed, _ := io.ReadAll(&sieve{in: bufio.NewReader(bytes.NewReader(stream)), log: slog.New(slog.DiscardHandler)})
	return passed
}

func publish(size int) []byte {
	return append(binary.AppendUvarint([]byte{0x30}, uint64(size)), make([]byte, size)...)
}

func TestTheLimitOfAPacket(t *testing.T) {
	passed := sifted(slices.Concat(publish(maxPacket), publish(maxPacket+1), publish(10*maxPacket), publish(1)))
	rig.Equal(t, bytes.Equal(passed, slices.Concat(publish(maxPacket), publish(1))), true)
}
