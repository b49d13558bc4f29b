package textfile

import (
	"testing"
	"testing/fstest"

	"example.com/peep/internal/rig"
)

func TestTheLimitLeavesOutTheBOM(t *testing.T) {
	rig.Edge(t, 8<<10, func(n int) error {
		_, err := Read(fstest.MapFS{"a.md": {Data: []byte("\ufeff" + rig.Padded("é", n))}}, "a.md", 8<<10)
		return err
	}, "a.md is larger than 8 KiB")
}
