package audio

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"testing/iotest"

	"example.com/peep/internal/rig"
)

// FuzzWAV holds that the sound does not depend on how it arrives, and survives being saved again.
func FuzzWAV(f *testing.F) {
	wav := EncodeWAV([]int16{1, -2, 'R', 32767}, 16000)
	f.Add(wav)
	f.Add(slices.Concat(sized(wav, 0), wav))
	f.Add(patch(patch(wav, 20, uint16(tagFloat)), 34, uint16(32)))
	f.Fuzz(func(t *testing.T, data []byte) {
		rig.Frugal(t, len(data))
		whole, err := decode(bytes.NewReader(data))
		slow, slowErr := decode(iotest.OneByteReader(bytes.NewReader(data)))
		if rig.Equal(t, fmt.Sprint(slowErr), fmt.Sprint(err)); err != nil {
			return
		}
		again, err := decode(bytes.NewReader(sized(EncodeWAV(whole, 16000), uint32(2*len(whole)))))
		if err != nil || !slices.Equal(slow, whole) || !slices.Equal(again, whole) {
			t.Errorf("%v whole, %v by bytes, %v saved again (%v)", whole, slow, again, err)
		}
	})
}

func FuzzFLAC(f *testing.F) {
	path := filepath.Join(f.TempDir(), "tone.flac")
	rig.Run(f, rig.Program(f, "sox", "sox"), "-n", "-r", "8000", "-b", "16", path, "synth", "0.02", "sine", "440")
	seed, err := os.ReadFile(path)
	rig.Check(f, err)
	f.Add(seed)
	f.Fuzz(func(t *testing.T, data []byte) {
		rig.Frugal(t, len(data))
		if src, err := DecodeFLAC(io.NopCloser(bytes.NewReader(data))); err == nil {
			rig.Check(t, src.Format().check())
			if n, err := io.CopyN(io.Discard, src, 1<<20); errors.Is(err, io.EOF) && n%int64(4*src.Format().Channels) != 0 {
				t.Errorf("%d bytes are no whole frames of %v", n, src.Format())
			}
		}
	})
}
