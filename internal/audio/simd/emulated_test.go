//go:build e2e

package simd

import (
	"path/filepath"
	"strings"
	"testing"

	"example.com/peep/internal/rig"
	"example.com/peep/internal/rig/guest"
)

// The kernels and all that is built on them, on processors that this machine is not.
func TestOnOtherProcessors(t *testing.T) {
	for _, c := range []struct{ arch, cpu, twins string }{
		{"arm64", "cortex-a53", "--- PASS: TestTwinsAgree"},
		{"amd64", "Nehalem", "--- SKIP: TestTwinsAgree"},
		{"arm", "cortex-a7", ""},
	} {
		t.Run(c.cpu, func(t *testing.T) {
			var all string
			for pkg, tests := range map[string]string{
				"audio":                                 "PassBand|FoldsDown|Chunking|Overshoot",
				"internal/audio/echo":                   "Recordings",
				"internal/audio/fft":                    ".",
				"internal/audio/simd":                   ".",
				"internal/audio/wake/internal/frontend": ".",
				"internal/audio/wake/internal/tflite":   ".",
			} {
				if pkg == "internal/audio/simd" && c.twins == "" {
					continue // with no assembly it has no test, and so no binary
				}
				binary := filepath.Join(t.TempDir(), "test")
				rig.Run(t, "env", "GOOS=linux", "GOARCH="+c.arch, "CGO_ENABLED=0", "go", "test", "-c", "-o", binary, "./"+pkg)
				all += rig.Run(t, guest.User(t, c.arch), "-cpu", c.cpu, binary, "-test.v", "-test.run", tests)
			}
			if !strings.Contains(all, c.twins) {
				t.Errorf("%q is not among the results:\n%s", c.twins, all)
			}
		})
	}
}
