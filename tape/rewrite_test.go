package tape

import (
	"os"
	"path/filepath"
	"testing"

	"example.com/peep/internal/rig"
)

func TestRewriteNeedsRoom(t *testing.T) {
	f, err := Open(filepath.Join(t.TempDir(), "tape.db"))
	rig.Check(t, err)
	defer f.Close()
	rig.WantError(t, f.rewrite(t.Context(), 1<<60, nil, nil), "MiB are free", "make room")
	_, err = os.Stat(f.draft())
	rig.Equal(t, os.IsNotExist(err), true)
}
