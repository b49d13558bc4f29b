package cmd

import (
	"cmp"
	"crypto/x509"
	"os"
	"runtime"

	"golang.org/x/crypto/x509roots/fallback/bundle"
)

// fallBackOnRoots gives TLS Mozilla's roots, for a system that has none. The
// library's own fallback package parses them at every start, into 730 KB that
// a system with Debian's file of roots would never use.
func fallBackOnRoots() {
	system, err := os.Stat(cmp.Or(os.Getenv("SSL_CERT_FILE"), "/etc/ssl/certs/ca-certificates.crt"))
	if runtime.GOOS != "linux" || err == nil && system.Size() > 0 {
		return
	}
	pool := x509.NewCertPool()
	for root := range bundle.Roots() {
		if cert, err := x509.ParseCertificate(root.Certificate); err == nil {
			pool.AddCertWithConstraint(cert, root.Constraint)
		}
	}
	defer func() { _ = recover() }() // a user's own main has set its fallback already
	x509.SetFallbackRoots(pool)
}
