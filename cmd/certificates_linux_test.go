package cmd

import (
	"crypto/x509"
	"os"
	"os/exec"
	"testing"

	"golang.org/x/crypto/x509roots/fallback/bundle"

	"example.com/peep/internal/rig"
)

// It takes a process of its own, since roots are loaded once.
func TestTLSHasRootsOnASystemWithNone(t *testing.T) {
	if os.Getenv("SSL_CERT_FILE") != os.DevNull {
		again := exec.CommandContext(t.Context(), os.Args[0], "-test.run="+t.Name())
		again.Env = append(os.Environ(), "SSL_CERT_FILE="+os.DevNull, "SSL_CERT_DIR="+t.TempDir())
		if out, err := again.CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, out)
		}
		return
	}
	trusted := func() (n int) {
		for root := range bundle.Roots() {
			cert, err := x509.ParseCertificate(root.Certificate)
			rig.Check(t, err)
			if _, err := cert.Verify(x509.VerifyOptions{CurrentTime: cert.NotBefore}); err == nil {
				n++
			}
		}
		return n
	}
	rig.Equal(t, trusted(), 0)
	fallBackOnRoots()
	rig.Equal(t, trusted() > 100, true)
}
