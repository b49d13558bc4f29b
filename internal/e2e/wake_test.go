//go:build e2e

package e2e

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"example.com/peep/audio"
	"example.com/peep/internal/audio/wake"
	"example.com/peep/internal/rig"
)

// otherSpeech holds none of the wake words. The crowd's "jarvis" is too like one.
var otherSpeech = []string{"wake/crowd/computer", "wake/crowd/smart_mirror", "wake/crowd/snowboy", "wake/crowd/view_glass", "speech", "vad"}

// pad adds the silence that Scan does.
func pad(samples []int16) []int16 {
	silence := make([]int16, audio.SpeechRate*96/100)
	return slices.Concat(silence, samples, silence)
}

func padAll(recordings [][]int16) (padded [][]int16) {
	for _, samples := range recordings {
		padded = append(padded, pad(samples))
	}
	return padded
}

func TestWakeAgreesWithPymicro(t *testing.T) {
	names := append(wake.Names(), "multilingual/okay_nabu", "stop", "vad")
	paths, recordings := wakeRecordings(t, "wake/crowd")
	theirs := wakeOracle(t, names, slices.Concat(recordings, padAll(recordings))).Wakes

	for m, name := range names {
		d := wake.NewDetector(0.5, wakeModel(t, name))
		feed := func(samples []int16) bool { d.Reset(); _, ok := d.Feed(samples); return ok }
		scan := func(samples []int16) bool { return len(wake.Scan(d, samples)) > 0 }
		for pass, fires := range []func([]int16) bool{feed, scan} {
			label := name + []string{", bare", ", padded"}[pass]
			agreed, fired := 0, 0
			for i, samples := range recordings {
				ours := fires(samples)
				if ours {
					fired++
				}
				if ours == (theirs[pass*len(recordings)+i][m] > 0) {
					agreed++
				} else {
					t.Logf("%s: %s: peep says %t and pymicro-wakeword does not", label, paths[i], ours)
				}
			}
			t.Logf("%s: fires on %d files, agrees on %d of %d", label, fired, agreed, len(recordings))
			if agreed*100 < len(recordings)*99 {
				t.Errorf("%s: the agreement is below 99%%", label)
			}
		}
	}
}

// The log of this test is the table in docs/wake.md.
func TestWakeSensitivity(t *testing.T) {
	_, alexa := wakeRecordings(t, "wake/crowd/alexa")
	_, others := wakeRecordings(t, otherSpeech...)
	var models []*wake.Model
	for _, name := range wake.Names() {
		models = append(models, wakeModel(t, name))
	}
	lastHeard, lastWrong := 0, 0
	for _, sensitivity := range []float64{0, 0.25, 0.5, 0.52, 0.75, 1} {
		heard, twice, wrong, seconds := 0, 0, 0, 0.0
		one, all := wake.NewDetector(sensitivity, wakeModel(t, "alexa")), wake.NewDetector(sensitivity, models...)
		for _, samples := range alexa {
			hits := len(wake.Scan(one, samples))
			heard, twice = heard+min(hits, 1), twice+max(hits-1, 0)
		}
		for _, samples := range others {
			wrong += len(wake.Scan(all, samples))
			seconds += float64(len(samples)) / audio.SpeechRate
		}
		t.Logf("%g: alexa heard in %d of %d files, %d twice; %d false wakes in %.0f s", sensitivity, heard, len(alexa), twice, wrong, seconds)
		if heard < lastHeard || wrong < lastWrong || twice > 0 {
			t.Errorf("%g wakes less than a lower setting, or twice for one word", sensitivity)
		}
		if sensitivity == 0.5 && heard*100 < len(alexa)*95 {
			t.Error("the usual setting misses more than 5%")
		}
		lastHeard, lastWrong = heard, wrong
	}
}

func wakeModel(t testing.TB, name string) *wake.Model {
	t.Helper()
	m, err := wake.Load(rig.Data(t, "wake/models/"+name+".json"))
	if err != nil {
		t.Fatal(err)
	}
	return m
}

// wakeRecordings reads every sound file below some folders of the test data.
func wakeRecordings(t testing.TB, folders ...string) (paths []string, recordings [][]int16) {
	t.Helper()
	for _, folder := range folders {
		err := filepath.WalkDir(rig.Data(t, folder), func(path string, _ os.DirEntry, err error) error {
			if ext := filepath.Ext(path); err != nil || ext != ".wav" && ext != ".flac" {
				return err
			}
			samples, err := audio.ReadFile(path, audio.SpeechRate)
			paths, recordings = append(paths, path), append(recordings, samples)
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	if len(paths) == 0 {
		t.Fatalf("%v hold no recordings", folders)
	}
	return paths, recordings
}

type hearing struct {
	Wakes   [][]int // by recording, and then by model
	Seconds float64 // of processor time
}

// wakeOracle asks pymicro-wakeword.
func wakeOracle(t testing.TB, names []string, recordings [][]int16) (h hearing) {
	t.Helper()
	python := cmp.Or(os.Getenv("PEEP_PYMICRO"), rig.Local("pymicro", "bin", "python"))
	if _, err := exec.LookPath(python); err != nil {
		rig.Missing(t, python, "run `make e2e`, or name a Python that has pymicro-wakeword in PEEP_PYMICRO")
	}
	dir := t.TempDir()
	var paths []string
	for i, samples := range recordings {
		paths = append(paths, filepath.Join(dir, fmt.Sprint(i, ".wav")))
		if err := os.WriteFile(paths[i], audio.EncodeWAV(samples, audio.SpeechRate), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	oracle := exec.CommandContext(t.Context(), python, filepath.Join("testdata", "wake_oracle.py"))
	for _, name := range names {
		oracle.Args = append(oracle.Args, rig.Data(t, "wake/models/"+name+".json"))
	}
	var stderr strings.Builder
	oracle.Stdin, oracle.Stderr = strings.NewReader(strings.Join(paths, "\n")), &stderr
	out, err := oracle.Output()
	if err == nil {
		err = json.Unmarshal(out, &h)
	}
	if err != nil || len(h.Wakes) != len(recordings) {
		t.Fatalf("the oracle decided on %d of %d files: %v\n%s", len(h.Wakes), len(recordings), err, &stderr)
	}
	return h
}

// A model runs on every third frame, so where a word falls among them moves its score.
func TestWakeAtAnyAlignment(t *testing.T) {
	const stride, shifts = 480, 12
	for _, sensitivity := range []float64{0.5, 0.52} {
		var heard, tries int
		for _, name := range wake.Names() {
			d := wake.NewDetector(sensitivity, wakeModel(t, name))
			_, clips := wakeRecordings(t, "wake/clips/"+name)
			for _, clip := range clips {
				for shift := range shifts {
					heard += min(len(wake.Scan(d, slices.Concat(make([]int16, shift*stride/shifts), clip))), 1)
					tries++
				}
			}
		}
		t.Logf("%g: heard %d of %d", sensitivity, heard, tries)
		if sensitivity > 0.5 && heard < tries {
			t.Errorf("%g misses one of the makers' clips", sensitivity)
		}
	}
}
