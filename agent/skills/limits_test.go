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

func TestTheLimitOfASource(t *testing.T) {
	const most = 10
	rig.Edge(t, most, func(n int) error {
		from := t.TempDir()
		rig.Check(t, os.Mkdir(filepath.Join(from, "tea"), 0o700))
		rig.Check(t, os.WriteFile(filepath.Join(from, "tea", "SKILL.md"), []byte("---\ndescription: x\n---\n"), 0o600))
		for i := range n - 2 {
			rig.Check(t, os.Mkdir(filepath.Join(from, fmt.Sprint(i)), 0o700))
		}
		_, err := discover(from, "source", most)
		return err
	}, "more than 10 folders", "--path")
}
