package payload

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"testing/fstest"

	"example.com/peep/internal/rig"
)

func TestLimitsOfAHome(t *testing.T) {
	rig.Edge(t, maxSize, func(n int) error {
		dir := t.TempDir()
		rig.Check(t, os.WriteFile(filepath.Join(dir, "a"), nil, 0o600))
		rig.Check(t, os.Truncate(filepath.Join(dir, "a"), int64(n)))
		return Files{}.Add(os.DirFS(dir), "a")
	}, "32 MiB")
	rig.Edge(t, maxFiles, func(n int) error {
		files := Files{}
		for i := range n - 1 {
			files[fmt.Sprint(i)] = nil
		}
		return files.Add(fstest.MapFS{"a": {}}, "a")
	}, "5000 files")
}
