package link

import (
	"strings"
	"testing"

	"example.com/peep/agent"
	"example.com/peep/channels/internal/packet"
	"example.com/peep/internal/rig"
)

func TestLimitsOfARequest(t *testing.T) {
	text := func(payload string) error { _, err := parseRequest([]byte(payload)); return err }
	rig.Edge(t, agent.MaxMessage, func(n int) error { return text(strings.Repeat("x", n)) }, "over the limit of 65536 bytes")
	rig.Edge(t, maxID, func(n int) error { return text(`{"text":"a","id":"` + strings.Repeat("x", n) + `"}`) }, "at most 128 bytes")
	rig.Edge(t, maxPeer, func(n int) error { return CheckPeer(strings.Repeat("x", n)) }, "1 to 64 bytes")
	rig.Edge(t, packet.Limit("media"), func(n int) error { _, err := parseMedia([]byte(rig.Padded("GIF89a", n))); return err }, "limit of 5 MiB")
}
