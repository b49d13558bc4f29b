package config

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"example.com/peep/internal/rig"
)

// FuzzLoad holds that a file is refused in one line, or keeps to the ranges, and that CRLF and a BOM change neither.
func FuzzLoad(f *testing.F) {
	f.Add("name: &n \"a $${X}\"\nunits: Metric\nmodel:\n  context: 10\n  speed: 1.5\n  timeout: 9s\n  words: {a: b}\n  fallback:\n  - name: *n\n  key: |\n    x\n")
	path := filepath.Join(f.TempDir(), "peep.yaml")
	f.Fuzz(func(t *testing.T, text string) {
		rig.Frugal(t, len(text))
		read := func(text string) (got file, err error) {
			rig.Check(t, os.WriteFile(path, []byte(text), 0o600))
			return got, Load(path, &got.Top, map[string]any{"model": &got.Model})
		}
		got, err := read(text)
		if m := got.Model; err != nil {
			rig.WantError(t, err, path)
		} else if m.Context < 0 || m.Context > 100000 || m.Speed > 4 || m.Timeout > time.Hour {
			t.Errorf("it took %+v", m)
		} else if utf8.ValidString(text) && !strings.ContainsAny(text, "\r\ufeff") {
			again, err := read("\ufeff" + strings.ReplaceAll(text, "\n", "\r\n"))
			rig.Check(t, err)
			rig.Equal(t, again, got)
		}
	})
}
