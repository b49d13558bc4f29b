package mdns

import (
	"net"
	"testing"

	"example.com/peep/internal/rig"
)

func TestTheLimitOfAPacket(t *testing.T) {
	conn, err := net.ListenUDP("udp4", &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1)})
	rig.Check(t, err)
	defer conn.Close()
	packets := make(chan packet)
	go func() { _ = socket{UDPConn: conn}.read(t.Context(), packets) }() // until it is closed
	for _, size := range []int{maxPacket, maxPacket + 1} {
		_, err := conn.WriteTo(make([]byte, size), conn.LocalAddr())
		rig.Check(t, err)
		rig.Equal(t, len((<-packets).data), maxPacket)
	}
}
