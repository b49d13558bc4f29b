package audio

import (
	"bytes"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"example.com/peep/internal/audio/signal"
	"example.com/peep/internal/rig"
)

func save(t *testing.T, content []byte) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "sound")
	check(t, os.WriteFile(path, content, 0o600))
	return path
}

// sox has another program write 16 kHz samples in the given form, on the first channel.
func sox(t *testing.T, samples []int16, form string) []byte {
	t.Helper()
	path := filepath.Join(t.TempDir(), "out")
	options, effects, _ := strings.Cut(form, ";")
	args := slices.Concat([]string{"-D", "-t", "wav", "-"}, strings.Fields(options), []string{path}, strings.Fields(effects))
	cmd := exec.Command(rig.Program(t, "sox", "sox"), args...)
	cmd.Stdin = bytes.NewReader(EncodeWAV(samples, 16000))
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v: %v\n%s", cmd, err, out)
	}
	content, err := os.ReadFile(path)
	check(t, err)
	return content
}

func TestFilesOfEveryDepth(t *testing.T) {
	want := signal.Noise(5001) // odd, so that some chunks are padded
	for i := range want {
		want[i] &^= 0xFF // 8 bits can hold it
	}
	for _, form := range []string{
		"-t wav -b 8", "-t wav -b 16", "-t wav -b 24", "-t wavpcm -b 24", "-t wav -b 32",
		"-t wav -e float -b 32", "-t wav -e float -b 64", "-t wav; remix 1 0", "-t wav -b 24; remix 1 0 0 0 0 0",
		"-t flac -b 8", "-t flac -b 16", "-t flac -b 24; remix 1 1v0.9",
	} {
		if got, err := ReadFile(save(t, sox(t, want, form)), 16000); err != nil || !slices.Equal(got, want) {
			t.Errorf("%s: got %d samples, %v", form, len(got), err)
		}
	}
}

func TestFilesOfEveryRate(t *testing.T) {
	tone := signal.Tone(1000, 16000, 3200, peak/2)
	for _, form := range []string{"wav -r 8000", "wav -r 11025", "wav -r 22050", "flac -r 44100", "wav -r 96000", "wav -r 192000"} {
		got, err := ReadFile(save(t, sox(t, tone, "-t "+form)), 16000)
		check(t, err)
		if d := distance(got[200:3000], tone[200:3000]); len(got) != len(tone) || d > -70 {
			t.Errorf("%s: %d samples, %.0f dB from the original", form, len(got), d)
		}
	}
}

func TestTaggedFLAC(t *testing.T) {
	want := signal.Noise(5000)
	tagged := slices.Concat([]byte("ID3\x04\x00\x00\x00\x00\x00\x03abc"), sox(t, want, "-t flac"), []byte("TAG a title"))
	if got, err := ReadFile(save(t, tagged), 16000); err != nil || !slices.Equal(got, want) {
		t.Errorf("got %d samples, %v", len(got), err)
	}
}

func TestOpenNamesPathCauseAndFix(t *testing.T) {
	wav := EncodeWAV(signal.Noise(5000), 16000)
	for _, c := range []struct{ path, cause, fix string }{
		{filepath.Join(t.TempDir(), "absent"), "no such file", "give the path"},
		{t.TempDir(), "is a directory", "give the path"},
		{save(t, nil), "truncated", "again"},
		{save(t, wav[:30]), "truncated", "again"},
		{save(t, wav[:len(wav)-1]), "truncated at 9999 of 10000 bytes", "again"},
		{save(t, []byte("OggS and so on")), "neither WAV nor FLAC", "16-bit PCM WAV"},
		{save(t, []byte("ID3\x04\x00\x00\x00\x00\x00\x00\xff\xfb\x90\x00")), "neither WAV nor FLAC", "16-bit PCM WAV"},
		{save(t, patch(wav, 20, uint16(7))), "encoding 0x7", "16-bit PCM WAV"},
	} {
		_, err := Open(c.path)
		wantError(t, err, c.path, c.cause, c.fix)
	}
	if got, err := ReadFile(save(t, sized(wav, math.MaxUint32)), 16000); len(got) != 5000 || err != nil {
		t.Errorf("a placeholder size gave %d samples, %v", len(got), err)
	}
}

func TestTruncatedFLAC(t *testing.T) {
	whole := sox(t, signal.Tone(440, 16000, 9000, 3), "-t flac")
	path := save(t, whole)
	for n := len(whole) - 1; n >= 0; n -= 97 {
		check(t, os.Truncate(path, int64(n)))
		_, err := ReadFile(path, 16000)
		wantError(t, err, path, "truncated")
	}
	// Cut between two frames, only the count of samples shows it.
	_, err := ReadFile(save(t, whole[:bytes.LastIndex(whole, []byte{0xFF, 0xF8})]), 16000)
	wantError(t, err, "truncated")
}

func TestDamagedFilesAreReadOrRefused(t *testing.T) {
	rng, path := rand.New(rand.NewPCG(5, 6)), save(t, nil)
	for _, form := range []string{"-t wav -b 24", "-t flac"} {
		whole := sox(t, signal.Tone(440, 16000, 100, peak), form)
		for range 200 {
			damaged := slices.Clone(whole)
			damaged[rng.IntN(min(len(whole), 160))] ^= 1 << rng.IntN(8)
			check(t, os.WriteFile(path, damaged, 0o600))
			if _, err := ReadFile(path, 16000); err != nil {
				wantError(t, err, path)
			}
		}
	}
}
