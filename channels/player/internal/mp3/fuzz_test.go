package mp3

import (
	"testing"

	"example.com/peep/internal/rig"
)

// FuzzFramer holds that each frame that is found lies whole in the input, and gives
// its length in sound. Only the library's decoder runs under a recover.
func FuzzFramer(f *testing.F) {
	for _, flags := range []string{"-b 32", "-b 16 --resample 16 -p"} {
		data, _ := encode(f, "2", flags)
		f.Add(data[:700])
		f.Add(append([]byte("ID3\x03\x00\x00\x00\x00\x00\x02xxjunk"), data[200:900]...))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		rig.Frugal(t, len(data))
		const leastFrame = 24 // bytes, for 576 samples
		if samples, _ := decode(data); len(samples)%576 != 0 || len(samples)/576 > len(data)/leastFrame {
			t.Errorf("%d bytes gave %d samples", len(data), len(samples))
		}
	})
}
