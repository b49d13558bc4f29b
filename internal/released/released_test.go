// Package released opens what earlier versions wrote. A folder of testdata is named for its
// format and is never written again: a new format adds a folder. firmware/update has the bundles.
package released

import (
	"compress/gzip"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"example.com/peep/cmd"
	"example.com/peep/cmd/standard"
	"example.com/peep/internal/firmware"
	"example.com/peep/internal/rig"
	"example.com/peep/internal/rig/modeltest"
)

func TestMain(m *testing.M) {
	rig.Isolate()
	m.Run()
}

func peep(t *testing.T, home string, args ...string) string {
	t.Helper()
	var out strings.Builder
	rig.Check(t, cmd.Run(t.Context(), append([]string{"--home", home}, args...), strings.NewReader(""), &out, t.Output(), standard.Plugins()...))
	return out.String()
}

func unpack(t *testing.T, from, to string) {
	packed, err := os.Open(from)
	rig.Check(t, err)
	defer packed.Close()
	r, err := gzip.NewReader(packed)
	rig.Check(t, err)
	data, err := io.ReadAll(r)
	rig.Check(t, err)
	rig.Check(t, os.WriteFile(to, data, 0o600))
}

func exported(t *testing.T) string {
	text, err := os.ReadFile("testdata/1/export.jsonl")
	rig.Check(t, err)
	return string(text)
}

func TestATapeOfFormat1OpensWhole(t *testing.T) {
	home, model := t.TempDir(), modeltest.New(t)
	t.Setenv("OPENAI_BASE_URL", model.URL)
	unpack(t, "testdata/1/tape.db.gz", filepath.Join(home, "tape.db"))
	peep(t, home, "tape", "check")
	rig.Equal(t, peep(t, home, "tape", "export"), exported(t))
	for _, c := range [][]string{
		{"The larder lacks cream.", "tape", "search", "larder"},
		{`"pasta", paused with 1 hour left`, "ask", "/timers"},
		{`"put the bins out", every day at 07:00`, "ask", "/timers"},
		{"crème fraîche", "ask", "/list action=show name=shopping"},
		{"35 of 100", "ask", "/volume"},
		{`Every day at 22:00, say "Sleep well."`, "rules", "list"},
		{"ada", "phones"},
		{"You said: hello", "ask", "hello"},
	} {
		if got := peep(t, home, c[1:]...); !strings.Contains(got, c[0]) {
			t.Errorf("%q gives %q, which lacks %q", c[1:], got, c[0])
		}
	}
	rig.Equal(t, strings.Contains(string(model.Requests()[0].Body), "They have a walrus called Wally."), true)
}

func TestAnExportOfFormat1ImportsWhole(t *testing.T) {
	home := t.TempDir()
	peep(t, home, "tape", "import", "testdata/1/export.jsonl")
	rig.Equal(t, peep(t, home, "tape", "export"), exported(t))
}

func TestEveryKeyOfFormat1IsStillKnown(t *testing.T) {
	rig.Check(t, firmware.Options{Home: t.TempDir(), Config: "testdata/1/every-key.yaml", Plugins: standard.Plugins()}.CheckConfig())
}
