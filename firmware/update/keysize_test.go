package update

import (
	"os"
	"path/filepath"
	"testing"

	"aead.dev/minisign"

	"example.com/peep/internal/rig"
)

func TestTheLimitOfAKeyFile(t *testing.T) {
	home := t.TempDir()
	public, _, err := minisign.GenerateKey(nil)
	rig.Check(t, err)
	rig.Edge(t, 16<<10, func(n int) error {
		rig.Check(t, os.WriteFile(filepath.Join(home, publicName), []byte(rig.Padded(public.String(), n)), 0o600))
		_, err := trustedKeys(home)
		return err
	}, "update.pub is larger than 16 KiB")
}
