package audio

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"example.com/peep/internal/rig"
)

func TestLimitsOfAWAV(t *testing.T) {
	wav := EncodeWAV([]int16{1}, 16000)
	open := func(data []byte) error { _, err := DecodeWAV(io.NopCloser(bytes.NewReader(data))); return err }
	rig.Edge(t, maxRate, func(n int) error { return open(patch(wav, 24, uint32(n))) }, "to 384000 Hz")
	rig.Edge(t, maxChannels, func(n int) error { return open(patch(wav, 22, uint16(n))) }, "use 1 to 32")
	const others = 52 // bytes of the header, round the chunk that is skipped
	rig.Edge(t, maxHeader, func(n int) error {
		return open(slices.Concat(wav[:36], le.AppendUint32([]byte("LIST"), uint32(n-others)), make([]byte, maxHeader-others), wav[36:]))
	}, "over 16 MiB")
}

func TestTheLimitOfAFileThatIsReadWhole(t *testing.T) {
	const rate, minute = 8000, 60 * 8000
	path := filepath.Join(t.TempDir(), "long.wav")
	read := func(n int) error {
		rig.Check(t, os.WriteFile(path, EncodeWAV(make([]int16, n), rate), 0o600))
		_, err := readFile(path, rate, 2*minute)
		return err
	}
	rig.Check(t, read(2*minute))
	rig.WantError(t, read(2*minute+1), "longer than 2 minutes")
}
