package deploy

import (
	"os"
	"path/filepath"
	"testing"

	"example.com/peep/internal/rig"
)

func TestTheLimitOfSecrets(t *testing.T) {
	home := t.TempDir()
	rig.Edge(t, 256<<10, func(n int) error {
		rig.Check(t, os.WriteFile(filepath.Join(home, "peep.env"), []byte(rig.Padded("A=b\n", n)), 0o600))
		_, err := readSecrets(home)
		return err
	}, "peep.env is larger than 256 KiB")
}
