package skills

import (
	"strings"
	"testing"

	"example.com/peep/internal/rig"
)

// FuzzFrontMatter holds that a skill is refused in one line, or has a description of one line and its own body.
func FuzzFrontMatter(f *testing.F) {
	f.Add("---\nname: a\ndescription: Use: often\nmetadata: {openclaw:{always:true, // why\n  requires:{bins:['sh'],env:[\"A\"]}, os:[linux]}}\n---\nBody\n")
	f.Add("\n---\nDescription: >\n  two\n  lines\nmetadata:\n  nanobot: '{\"always\":\"yes\"}'\n---\n")
	f.Fuzz(func(t *testing.T, text string) {
		rig.Frugal(t, len(text))
		if doc, err := parse(text); err != nil {
			rig.WantError(t, err, "SKILL.md")
		} else if doc.description == "" || strings.Contains(doc.description, "\n") || !strings.Contains(strings.ToValidUTF8(text, "\uFFFD"), doc.body) {
			t.Errorf("it read %+v", doc)
		}
	})
}
