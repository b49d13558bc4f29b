package payload

import (
	"testing"

	"example.com/peep/internal/rig"
)

// FuzzSecrets holds that the secrets that were read can be written, and read back the same.
func FuzzSecrets(f *testing.F) {
	f.Add([]byte("# keys\r\nexport A = \"b\\n\" # c\nB='$x'\nC=d#e\nD=\n"))
	f.Fuzz(func(t *testing.T, data []byte) {
		secrets, _ := ParseSecrets(data)
		again, err := ParseSecrets(secrets.Append(nil))
		rig.Check(t, err)
		rig.Equal(t, again, secrets)
	})
}
