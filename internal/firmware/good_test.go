package firmware

import (
	"context"
	"os"
	"path/filepath"
	"testing"
	"testing/synctest"

	"example.com/peep/internal/rig"
	"example.com/peep/internal/slot"
)

// Builds of a checkout with changes share a version, and so a copy.
func TestATrialKeepsItsConfigOnlyOnceConfirmed(t *testing.T) {
	slots := t.TempDir()
	for name, value := range map[string]string{"PEEP_SLOTS": slots, "PEEP_SLOT": "b", "PEEP_TRIAL": "1"} {
		t.Setenv(name, value)
	}
	for confirmed, want := range map[bool]string{false: "name: old", true: "name: new"} {
		synctest.Test(t, func(t *testing.T) {
			rig.Check(t, os.WriteFile(filepath.Join(slots, "trial"), []byte("b"), 0o600))
			ctx, stop := context.WithCancel(t.Context())
			defer stop()
			d := &Device{ctx: ctx, opts: Options{Home: t.TempDir(), Version: "abc-dirty"}, config: []byte("name: new")}
			rig.Check(t, d.opts.keepGood([]byte("name: old")))
			wait := d.keepConfig()
			if synctest.Wait(); confirmed {
				rig.Check(t, slot.Dir(slots).Confirm())
			} else {
				stop()
			}
			wait()
			kept, err := os.ReadFile(d.opts.ownGood())
			rig.Check(t, err)
			rig.Equal(t, string(kept), want)
		})
	}
}
