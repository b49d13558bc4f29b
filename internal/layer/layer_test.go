package layer

import (
	"os"
	"path/filepath"
	"testing"

	"example.com/peep/internal/rig"
)

func TestFindsAFileInALinkedFolderOfAnotherCase(t *testing.T) {
	home, elsewhere := t.TempDir(), t.TempDir()
	rig.Check(t, os.WriteFile(filepath.Join(elsewhere, "Notes.md"), nil, 0o600))
	rig.Check(t, os.Symlink(elsewhere, filepath.Join(home, "Memory")))
	_, info, err := Find(os.DirFS(home), "memory/notes.md")
	rig.Check(t, err)
	written, err := os.Stat(filepath.Join(elsewhere, "Notes.md"))
	rig.Check(t, err)
	rig.Equal(t, os.SameFile(info, written), true)
}
