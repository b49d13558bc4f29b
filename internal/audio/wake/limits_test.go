package wake

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"example.com/peep/internal/rig"
)

func TestLimitsAtTheirEdges(t *testing.T) {
	path := filepath.Join(t.TempDir(), "hi.json")
	read := func(window, size int) error {
		const form = `{"type":"micro","version":2,"model":"m","micro":{"probability_cutoff":0.9,"sliding_window_size":%d,"feature_step_size":10}}`
		rig.Check(t, os.WriteFile(path, []byte(rig.Padded(fmt.Sprintf(form, window), size)), 0o600))
		_, err := readManifest(path)
		return err
	}
	rig.Edge(t, maxManifest, func(n int) error { return read(5, n) }, "limit of 64 KiB")
	rig.Edge(t, maxWindow, func(n int) error { return read(n, 200) }, "from 1 to 100")

	model := string(published(t, "okay_nabu.tflite"))
	rig.Edge(t, maxModel, func(n int) error {
		rig.Check(t, os.WriteFile(path, []byte(rig.Padded(model, n)), 0o600))
		_, err := readProgram(path)
		return err
	}, "limit of 1024 KiB")
}
