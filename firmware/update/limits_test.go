package update

import (
	"testing"

	"example.com/peep/internal/rig"
)

func TestTheLimitOfABinary(t *testing.T) {
	rig.Edge(t, maxBinary, func(n int) error {
		m := manifest{format, release(1, nil)}
		m.Size = int64(n)
		return m.check()
	}, "the limit is 128 MiB")
}
