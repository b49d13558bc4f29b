package skills

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"example.com/peep/internal/rig"
)

func TestLimitsOfASkillToAdd(t *testing.T) {
	add := func(entries, size int) error {
		from := t.TempDir()
		rig.Check(t, os.WriteFile(filepath.Join(from, "data"), nil, 0o600))
		rig.Check(t, os.Truncate(filepath.Join(from, "data"), int64(size)))
		for i := range min(entries, maxFiles+1) - 2 { // the folder itself counts, and hidden files do without being copied
			rig.Check(t, os.WriteFile(filepath.Join(from, fmt.Sprint(".", i)), nil, 0o600))
		}
		return candidate{dir: from}.copyTo(filepath.Join(t.TempDir(), "skill"))
	}
	rig.Edge(t, maxFiles, func(n int) error { return add(n, 0) }, "more than 1000 files")
	rig.Edge(t, maxSize, func(n int) error { return add(2, n) }, "larger than 16 MiB")
}
