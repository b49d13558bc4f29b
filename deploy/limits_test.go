package deploy

import (
	"os"
	"path/filepath"
	"testing"

	"example.com/peep/internal/rig"
)

func TestTheLimitOfABinary(t *testing.T) {
	path := filepath.Join(t.TempDir(), "peep")
	rig.Check(t, os.WriteFile(path, nil, 0o600))
	rig.Edge(t, 1<<20, func(n int) error {
		rig.Check(t, os.Truncate(path, int64(n)))
		_, err := readAtMost(path, 1<<20)
		return err
	}, "over the limit of 1 MiB")
}
