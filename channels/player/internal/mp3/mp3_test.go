package mp3

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"example.com/peep/internal/rig"
)

// encode gives real speech as LAME encodes it, and the path of that file.
func encode(t testing.TB, channels, flags string) ([]byte, string) {
	wav, path := filepath.Join(t.TempDir(), "in.wav"), filepath.Join(t.TempDir(), "out.mp3")
	rig.Run(t, rig.Program(t, "sox", "sox"), rig.Data(t, "speech/read/austen-0870.wav"), "-r", "48000", "-c", channels, wav, "trim", "0", "3")
	rig.Run(t, rig.Program(t, "lame", "lame"), append(strings.Fields(flags), "--quiet", "-t", wav, path)...)
	data, err := os.ReadFile(path)
	rig.Check(t, err)
	return data, path
}

func left(pcm []byte, channels int) (samples []int16) {
	for ; len(pcm) >= 2*channels; pcm = pcm[2*channels:] {
		samples = append(samples, int16(binary.LittleEndian.Uint16(pcm)))
	}
	return samples
}

func decode(data []byte) ([]int16, error) {
	in := bufio.NewReaderSize(bytes.NewReader(data), 16<<10)
	if err := SkipTags(in); err != nil {
		return nil, err
	}
	sound, err := Decode(in, io.NopCloser(nil))
	if err != nil {
		return nil, err
	}
	pcm, err := io.ReadAll(sound)
	return left(pcm, 2), err
}

func mustDecode(t *testing.T, data []byte) []int16 {
	samples, err := decode(data)
	rig.Check(t, err)
	return samples
}

func TestAgreesWithLAMEsDecoder(t *testing.T) {
	for _, c := range []struct{ channels, flags string }{
		{"2", "--resample 44.1 -b 128"}, {"2", "-V 2 -p"}, {"2", "-b 320"}, {"1", "--resample 32 -b 48"},
		{"2", "--resample 24 -b 64"}, {"1", "--resample 22.05 -b 32"}, {"1", "--resample 16 -b 24"},
		{"2", "--resample 22.05 -b 80"}, {"2", "--resample 22.05 -b 128"}, {"2", "--resample 22.05 -V 4"},
	} {
		data, path := encode(t, c.channels, c.flags)
		rig.Run(t, "lame", "--quiet", "--decode", "-t", path, path+".raw")
		raw, err := os.ReadFile(path + ".raw")
		rig.Check(t, err)
		want, got := left(raw, int(c.channels[0]-'0')), mustDecode(t, data)
		got = got[len(got)-len(want):] // LAME drops the codec's delay
		var signal, noise float64
		for i, v := range want {
			signal, noise = signal+math.Pow(float64(v), 2), noise+math.Pow(float64(v)-float64(got[i]), 2)
		}
		if db := 10 * math.Log10(signal/noise); db < 50 {
			t.Errorf("%v: the difference is only %.0f dB down", c, db)
		}
	}
}

func TestAStreamMayStartAnywhere(t *testing.T) {
	for channels, flags := range map[string]string{"2": "--resample 44.1 -b 128", "1": "--resample 22.05 -b 32"} {
		data, _ := encode(t, channels, flags)
		whole, random := mustDecode(t, data), rand.New(rand.NewPCG(1, 2))
		for range 10 {
			from := len(data)/2 + random.IntN(len(data)/4)
			got := mustDecode(t, data[from:])
			want, settled := whole[len(whole)-len(got):], 8*1152
			rig.Equal(t, slices.Equal(got[settled:], want[settled:]), true)
			if slices.Max(got[:settled]) > slices.Max(want[:settled])+1000 {
				t.Errorf("%s from byte %d starts with a bang", flags, from)
			}
		}
	}
}

func TestTagsAreNotSound(t *testing.T) {
	data, _ := encode(t, "2", "-b 128")
	picture := slices.Concat([]byte("ID3\x04\x00\x00\x00\x40\x00\x00"), slices.Repeat(data, 30)[:1<<20])
	rig.Equal(t, slices.Equal(mustDecode(t, slices.Concat(picture, data, []byte("TAG"), make([]byte, 125))), mustDecode(t, data)), true)
}

func TestDamageCostsOnlyItsFrames(t *testing.T) {
	data, _ := encode(t, "2", "-b 128")
	whole, random := mustDecode(t, data), rand.New(rand.NewPCG(3, 4))
	for range 10 {
		damaged := slices.Clone(data)
		for range 300 {
			damaged[len(data)/4+random.IntN(len(data)/4)] = byte(random.Uint32())
		}
		got, tail := mustDecode(t, damaged), len(whole)/3
		rig.Equal(t, slices.Equal(got[len(got)-tail:], whole[len(whole)-tail:]), true)
	}
}

func TestOtherBytesAreRefused(t *testing.T) {
	noise := make([]byte, 1<<20)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	low, _ := encode(t, "1", "--resample 8 -b 16")
	for _, data := range [][]byte{noise, low, []byte("<html>Not found</html>")} {
		_, err := decode(data)
		rig.Equal(t, errors.Is(err, ErrNoFrames), true)
	}
}

func BenchmarkSecond(b *testing.B) {
	data, _ := encode(b, "2", "--resample 44.1 -b 128")
	for b.Loop() {
		_, err := decode(data)
		rig.Check(b, err)
	}
	b.ReportMetric(100*b.Elapsed().Seconds()/float64(3*b.N), "%core")
}
