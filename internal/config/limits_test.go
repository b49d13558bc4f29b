package config

import (
	"testing"

	"example.com/peep/internal/rig"
)

func TestTheLimitOfSize(t *testing.T) {
	rig.Edge(t, maxSize, func(n int) error { _, err := load(t, rig.Padded("name: a\n", n)); return err }, "larger than 256 KiB")
}

func TestWhatAnEditorOrAPasteSpoiltIsNamedByItsLine(t *testing.T) {
	for text, want := range map[string]string{
		"# a\nname: caf\xe9":               "line 2 is not UTF-8",
		"```yaml\nname: a\n```":            "line 1 has ```",
		"name:\u00a0a\nunits: metric":      "line 1 has ```, a no-break space",
		"name: a\n\nunits: \x1b[32mmetric": "line 3 has ```, a no-break space or a control character",
	} {
		_, err := load(t, text)
		rig.WantError(t, err, want)
	}
}
