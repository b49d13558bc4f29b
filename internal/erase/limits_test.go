package erase

import (
	"os"
	"path/filepath"
	"testing"

	"example.com/peep/internal/erase/mention"
	"example.com/peep/internal/rig"
)

func TestTheLimitOfAFile(t *testing.T) {
	const most = 100
	text, err := mention.Of("zanzibar")
	rig.Check(t, err)
	for size, want := range map[int]Report{most: {Files: 1}, most + 1: {Left: []string{"MEMORY.md"}}} {
		var report Report
		home := t.TempDir()
		rig.Check(t, os.WriteFile(filepath.Join(home, "MEMORY.md"), []byte(rig.Padded("Zanzibar", size)), 0o600))
		rig.Check(t, report.sweep(home, text, most))
		rig.Equal(t, report, want)
	}
}
