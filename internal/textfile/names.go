package textfile

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Misnamed explains a path that is missing, if its folder has that name or one of
// the others in any letter case. Else it is nil.
func Misnamed(path string, others ...string) error {
	folder, name := filepath.Split(path)
	entries, _ := os.ReadDir(folder) // without a list, it is simply missing
	for _, e := range entries {
		if found := strings.ToLower(e.Name()); e.Name() != name && (found == name || slices.Contains(others, found)) {
			return fmt.Errorf("%s is not read: rename it to %s", filepath.Join(folder, e.Name()), name)
		}
	}
	return nil
}
