package erase_test

import (
	"os"
	"path/filepath"
	"testing"

	"example.com/peep/internal/erase"
	"example.com/peep/internal/rig"
	"example.com/peep/internal/rig/agenttest"
)

func TestTheLimitOfAFile(t *testing.T) {
	for size, want := range map[int]erase.Report{4 << 20: {Files: 1}, 4<<20 + 1: {Left: []string{"MEMORY.md"}}} {
		home := t.TempDir()
		rig.Check(t, os.WriteFile(filepath.Join(home, "MEMORY.md"), []byte(rig.Padded("Zanzibar", size)), 0o600))
		report, err := erase.Text(agenttest.Tape(t), home, "zanzibar")
		rig.Check(t, err)
		rig.Equal(t, report, want)
	}
}
