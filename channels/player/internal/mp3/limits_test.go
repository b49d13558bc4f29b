package mp3

import (
	"testing"

	"example.com/peep/internal/rig"
)

func TestTheLimitOfJunk(t *testing.T) {
	data, _ := encode(t, "1", "-b 32")
	rig.Edge(t, maxJunk-1, func(n int) error { _, err := decode(append(make([]byte, n), data...)); return err }, "no MP3 frames")
}
