package update

import (
	"bytes"
	"io"
	"strings"
	"testing"

	"aead.dev/minisign"

	"example.com/peep/internal/rig"
)

// FuzzBundle holds that no change to a bundle gets another release or binary past the signature and the checksum.
func FuzzBundle(f *testing.F) {
	public, private, err := minisign.GenerateKey(strings.NewReader(strings.Repeat("the same in each worker", 9)))
	rig.Check(f, err)
	want := release(1, []byte("a binary"))
	seed, err := pack(want, []byte("a binary"), private)
	rig.Check(f, err)
	f.Add(seed)
	f.Fuzz(func(t *testing.T, data []byte) {
		rig.Frugal(t, len(data))
		b, err := unpack(bytes.NewReader(data), []minisign.PublicKey{public})
		if err == nil {
			rig.Equal(t, b.Release, want)
			_, err = io.Copy(io.Discard, b)
		}
		if err != nil {
			rig.WantError(t, err, "bundle")
		}
	})
}
