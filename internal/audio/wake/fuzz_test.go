package wake

import (
	"os"
	"path/filepath"
	"testing"

	"example.com/peep/internal/rig"
)

// FuzzManifest holds that a manifest is refused in one line, or gives settings that a detector can use.
func FuzzManifest(f *testing.F) {
	f.Add(`{"type":"micro","version":2,"wake_word":"Hi","model":"hi.tflite","micro":{"probability_cutoff":0.9,"sliding_window_size":5,"feature_step_size":10}}`)
	path := filepath.Join(f.TempDir(), "hi.json")
	f.Fuzz(func(t *testing.T, text string) {
		rig.Frugal(t, len(text))
		rig.Check(t, os.WriteFile(path, []byte(text), 0o600))
		if m, err := readManifest(path); err != nil {
			rig.WantError(t, err, ": ")
		} else if m.Micro.Window < 1 || m.Micro.Window > maxWindow || m.Micro.Cutoff <= 0 || m.Micro.Cutoff >= 1 {
			t.Errorf("it took %+v", m)
		}
	})
}
