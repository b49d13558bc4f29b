package erase_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"example.com/peep/internal/erase"
	"example.com/peep/internal/rig"
	"example.com/peep/internal/rig/agenttest"
	"example.com/peep/internal/safefile"
	"example.com/peep/tape"
)

func TestFiles(t *testing.T) {
	const same = "\x00same"
	large := strings.Repeat("x", 256<<10-4) + "zanzibar" + strings.Repeat("x", 4<<20)
	files := map[string][2]string{
		"MEMORY.md":              {"- Has a cat.\n- Flies to Zanzibar.\n", "- Has a cat.\n"},
		".MEMORY.md-123":         {"zanzibar", ""},
		"USER.md":                {"\xff\xfeA\x00.\x00 \x00Z\x00a\x00n\x00z\x00i\x00b\x00a\x00r\x00", "A."},
		"SOUL.md":                {"\ufeffBe kind.\r\n", same},
		"skills/trip/SKILL.MD":   {"Pack.\r\nFor ZANZIBAR.\r\n", "Pack.\r\n"},
		"workspace/a/trips.json": {`["Oslo","\u007aanzibar"]`, `["Oslo"]`},
		"workspace/latin1.txt":   {"caf\xe9\nzanzibar\n", "caf\xe9\n"},
		"workspace/photo.jpg":    {"\x00zanzibar", same},
		"workspace/large.log":    {large, same},
		"workspace/zanzibar.txt": {"hat", same},
		"peep.yaml":              {"room: Zanzibar\n", same},
	}
	home, store := t.TempDir(), agenttest.Tape(t)
	for name, content := range files {
		rig.Check(t, safefile.Write(filepath.Join(home, name), []byte(content[0]), 0o600))
	}
	outside := filepath.Join(t.TempDir(), "notes.md")
	rig.Check(t, os.WriteFile(outside, []byte("zanzibar"), 0o600))
	rig.Check(t, os.Symlink(outside, filepath.Join(home, "workspace", "link.md")))
	files["workspace/link.md"] = [2]string{"zanzibar", same}

	for stage, verb := range []string{"would erase", "erased"} {
		report, err := erase.Do(t.Context(), store, home, tape.Erasure{Text: "Zanzibar", DryRun: stage == 0})
		rig.Check(t, err)
		rig.Equal(t, report.String(), verb+" parts of 6 files; it is still in peep.yaml, workspace/large.log, workspace/link.md, "+
			"workspace/photo.jpg, a file named after it in workspace/, which you must edit or delete yourself")
		for name, content := range files {
			want := content[stage]
			if want == same {
				want = content[0]
			}
			if got, err := os.ReadFile(filepath.Join(home, name)); err != nil || string(got) != want {
				t.Errorf("%s is %.80q (%v), want %.80q", name, got, err, want)
			}
		}
	}
}

func TestAStoreThatCannotEraseSaysSo(t *testing.T) {
	_, err := erase.Text(struct{ tape.Store }{agenttest.Tape(t)}, t.TempDir(), "zanzibar")
	rig.WantError(t, err, "cannot erase")
}
