package config

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"example.com/peep/internal/rig"
)

type file struct {
	Top struct {
		Name  string
		Units string `oneof:"metric,imperial"`
	}
	Model struct {
		URL, Key string
		Context  int           `range:"1,100000"`
		Speed    float64       `range:"0.25,4"`
		Timeout  time.Duration `range:"1s,1h"`
		Words    []string      `pairs:""`
		Fallback []struct{ Name string }
	}
}

func load(t *testing.T, text string) (f file, err error) {
	path := filepath.Join(t.TempDir(), "peep.yaml")
	rig.Check(t, os.WriteFile(path, []byte(text), 0o600))
	f.Model.URL = "default"
	return f, Load(path, &f.Top, map[string]any{"model": &f.Model})
}

func TestAsPeopleSaveIt(t *testing.T) {
	t.Setenv("TEST_KEY", "s3: #cret\n${HOME}")
	t.Setenv("TEST_SIZE", "4096")
	const clean = "name: 007 $5 $${X}\nunits: metric\nmodel:\n  url:\n  key: ${TEST_KEY}\n  context: ${TEST_SIZE}\n" +
		"  timeout: 90s\n  words: [a]\n  fallback: [{name: b}]\n"
	var want file
	want.Top.Name, want.Top.Units = "007 $5 ${X}", "metric"
	m := &want.Model
	m.URL, m.Key, m.Context, m.Timeout, m.Words = "default", "s3: #cret\n${HOME}", 4096, 90*time.Second, []string{"a"}
	m.Fallback = []struct{ Name string }{{"b"}}

	for name, text := range map[string]string{
		"clean":        clean,
		"BOM and CRLF": "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"),
		"empty lines":  "---\n\n" + strings.ReplaceAll(clean, "\n", "  \n\n") + "---\n# the end",
		"blank tabs":   strings.ReplaceAll(clean, "\n", "\r\n\t\r\n"),
		"capitals":     strings.NewReplacer("model", "Model", "url", "URL", "metric", "Metric").Replace(clean),
		"no brackets":  strings.NewReplacer("[", "", "]", "").Replace(clean),
	} {
		t.Run(name, func(t *testing.T) {
			got, err := load(t, text)
			rig.Check(t, err)
			rig.Equal(t, got, want)
		})
	}
	for _, empty := range []string{"", "# nothing\n", "model:\n"} {
		got, err := load(t, empty)
		rig.Check(t, err)
		rig.Equal(t, got.Model.URL, "default")
	}
}

func TestAListOfPairsMayBeKeys(t *testing.T) {
	got, err := load(t, "model: {words: {Path: /bin, N: 7}}")
	rig.Check(t, err)
	rig.Equal(t, got.Model.Words, []string{"Path=/bin", "N=7"})
}

func TestErrorsNameTheLineAndNoSecret(t *testing.T) {
	for text, want := range map[string]string{
		"name: a\nmoddel:\n  url: x":          `line 2: unknown key "moddel": the nearest known key is "model"`,
		"model:\n  fallback:\n  - nam: x":     `line 3: unknown key "model.fallback.nam": the nearest known key is "model.fallback.name"`,
		"model:\n  key: ${TEST_UNSET}":        "line 2: model.key: ${TEST_UNSET} is not set: export TEST_UNSET",
		"name: a\nName: b":                    "line 2: name is already set on line 1",
		"model: HUNTER2":                      `line 1: model must hold "key: value" lines`,
		"model: {key:HUNTER2}":                `line 1: put a space after the colon of "model.key"`,
		"model:\n  context: HUNTER2":          "line 2: model.context: give a whole number",
		"model:\n  context: 32.000":           "give a whole number",
		"model:\n  timeout: 30":               "give a duration such as 30s",
		"model:\n  timeout: 2h":               "give a value from 1s to 1h",
		"model:\n  speed: .nan":               "give a value from 0.25 to 4",
		"model:\n  key: [HUNTER2]":            "line 2: model.key: give one value",
		"model:\n  key: *HUNTER2":             "put quotes round",
		"model: {key: ${TEST_KEY}}":           "put quotes round",
		"model:\n\turl: x":                    "line 2 starts with a tab: indent with spaces",
		"model:\n  key: x\n\turl: x":          "line 3 starts with a tab",
		"units: feet":                         "use one of metric, imperial",
		"name: a\n---\nname: b":               "line 2: a second document",
		"# " + strings.Repeat("x", maxSize):   "larger than 256 KiB",
		"name: " + strings.Repeat("[", 50000): "exceeded max depth",
	} {
		_, err := load(t, text)
		rig.WantError(t, err, "peep.yaml", want)
		if strings.Contains(strings.ToUpper(err.Error()), "HUNTER2") {
			t.Errorf("%q gives a secret away", err)
		}
	}
}
