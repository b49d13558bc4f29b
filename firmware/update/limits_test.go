package update

import (
	"bytes"
	"testing"

	"aead.dev/minisign"

	"example.com/peep/internal/rig"
)

func TestTheLimitOfABinary(t *testing.T) {
	rig.Edge(t, maxBinary, func(n int) error {
		m := manifest{format, release(1, nil)}
		m.Size = int64(n)
		return m.check()
	}, "the limit is 256 MiB")
}

func TestTheLimitOfALine(t *testing.T) {
	public, private, err := minisign.GenerateKey(nil)
	rig.Check(t, err)
	good, err := pack(release(1, []byte("a binary")), []byte("a binary"), private)
	rig.Check(t, err)
	rig.Edge(t, maxLine, func(n int) error {
		lines := bytes.SplitN(good, []byte("\n"), 3)
		lines[1] = []byte(rig.Padded(string(lines[1]), n-len("\n"))) // the comment that is not signed
		_, err := unpack(bytes.NewReader(bytes.Join(lines, []byte("\n"))), []minisign.PublicKey{public})
		return err
	}, "at most 4 KiB")
}
