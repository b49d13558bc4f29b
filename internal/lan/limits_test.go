package lan

import (
	"os"
	"path/filepath"
	"testing"

	"example.com/peep/internal/rig"
)

func TestTheLimitOfACertificate(t *testing.T) {
	path := filepath.Join(t.TempDir(), "cert.pem")
	rig.Edge(t, maxPEM, func(n int) error {
		rig.Check(t, os.WriteFile(path, make([]byte, n), 0o600))
		_, err := ReadPEM(path)
		return err
	}, "cert.pem is larger than 1024 KiB")
}
