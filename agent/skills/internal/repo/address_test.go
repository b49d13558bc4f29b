package repo

import (
	"testing"

	"example.com/peep/internal/rig"
)

func TestNoLoginIsShown(t *testing.T) {
	for _, login := range []string{"ada:hunter2", "hunter2", "ada:hunter2/more", "ada:more@hunter2", "ada:more#hunter2", "ada:more?hunter2", "ada:hunter%32"} {
		source := "https://" + login + "@example.invalid/ada/tea.git"
		rig.Equal(t, Shown(source+"?token=hunter2"), "https://example.invalid/ada/tea.git")
		rig.Equal(t, Name(source), "tea")
		rig.Equal(t, hide("no way to '"+source+"' with hunter2", source), "no way to 'https://example.invalid/ada/tea.git' with ***")
	}
	rig.Equal(t, Name("git@example.invalid:tea.git"), "tea")
}
