package wake

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"example.com/peep/internal/rig"
)

func published(t *testing.T, file string) []byte {
	t.Helper()
	data, err := os.ReadFile(rig.Data(t, "wake/models/"+file))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// folder is a new one with the given files in it.
func folder(t *testing.T, files map[string][]byte) string {
	t.Helper()
	dir := t.TempDir()
	for name, data := range files {
		path := filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, data, 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func wantLine(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) || strings.Contains(err.Error(), "\n") {
			t.Errorf("got %v, want one line with %q", err, part)
		}
	}
}

func TestManifestsAsEditorsSaveThem(t *testing.T) {
	clean := string(published(t, "okay_nabu.json"))
	for form, text := range map[string]string{
		"clean":        clean,
		"BOM and CRLF": "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n\r\n"),
		"UTF-16":       "\xff\xfe" + strings.Join(strings.Split(clean, ""), "\x00") + "\x00",
		"other case":   strings.ReplaceAll(clean, `"micro"`, `"MICRO"`),
	} {
		dir := folder(t, map[string][]byte{"mine.json": []byte(text), "okay_nabu.tflite": published(t, "okay_nabu.tflite")})
		m, err := Load(filepath.Join(dir, "mine.json"))
		if err != nil {
			t.Fatalf("%s: %v", form, err)
		}
		if m.Name() != "mine" || m.Phrase() != "Okay Nabu" || m.cutoff != 0.97 || m.window != 5 {
			t.Errorf("%s: %q, %q, %g, %d", form, m.Name(), m.Phrase(), m.cutoff, m.window)
		}
	}
}

func TestBadManifests(t *testing.T) {
	clean := string(published(t, "okay_nabu.json"))
	for _, c := range []struct{ old, new, want string }{
		{`"version": 2`, `"version": 1`, "version 1, not 2: use a microWakeWord v2 model"},
		{`"feature_step_size": 10`, `"feature_step_size": 20`, "feature_step_size is 20 ms, not 10"},
		{`"type": "micro"`, `"type": "openWakeWord"`, `its type is "openWakeWord"`},
		{`0.97`, `97`, "probability_cutoff is 97: set it"},
		{`0.97`, `"high"`, "micro.probability_cutoff cannot be a string"},
		{`"sliding_window_size": 5`, `"sliding_window_size": 1000000000`, "set it from 1 to 100"},
		{`okay_nabu.tflite`, ``, `"model" names no file`},
		{clean, clean[:100], "not a JSON manifest"},
		{clean, "", "not a JSON manifest"},
		{clean, strings.Repeat(" ", maxManifest) + clean, "above the limit of 64 KiB"},
	} {
		path := filepath.Join(folder(t, map[string][]byte{"m.json": []byte(strings.Replace(clean, c.old, c.new, 1))}), "m.json")
		_, err := Load(path)
		wantLine(t, err, path, c.want)
	}
	_, err := Load(rig.Data(t, "wake/models/alexa.tflite"))
	wantLine(t, err, "name the .json file")
}

func TestBadModels(t *testing.T) {
	clean := published(t, "okay_nabu.tflite")
	// The table of operator codes is at the end of the file; 14 is LOGISTIC.
	softmax := bytes.Clone(clean)
	softmax[bytes.LastIndex(clean, []byte{14, 0, 0, 0})] = 25
	shape := func(columns byte) []byte { return []byte{3, 0, 0, 0, 1, 0, 0, 0, 3, 0, 0, 0, columns, 0, 0, 0} }
	for want, data := range map[string][]byte{
		"cut short or damaged: download it again":         clean[:len(clean)/2],
		"not a TensorFlow Lite file":                      []byte("<!DOCTYPE html>"),
		"above the limit of 1024 KiB":                     make([]byte, maxModel+1),
		"the operator SOFTMAX, which peep cannot run":     softmax,
		"cannot make [int8 [1 3 1 40]] from [int8 [1 3 4": bytes.ReplaceAll(clean, shape(40), shape(41)),
	} {
		dir := folder(t, map[string][]byte{"m.json": published(t, "okay_nabu.json"), "okay_nabu.tflite": data})
		_, err := Load(filepath.Join(dir, "m.json"))
		wantLine(t, err, filepath.Join(dir, "okay_nabu.tflite"), want)
	}
}

func TestAbsentFiles(t *testing.T) {
	dir := folder(t, map[string][]byte{"m.json": published(t, "okay_nabu.json")})
	for manifest, absent := range map[string]string{"m.json": "okay_nabu.tflite", "other.json": "other.json"} {
		_, err := Load(filepath.Join(dir, manifest))
		wantLine(t, err, absent, "peep wake get")
		if !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("%v is not fs.ErrNotExist", err)
		}
	}
}
