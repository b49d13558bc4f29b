package player

import (
	"os"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"

	"example.com/peep/agent"
	"example.com/peep/internal/rig"
)

// A file that comes between the two steps shows whether the second walks the folder.
func TestAReflexWalksTheFolderOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := library{folder: t.TempDir()}
		add := func(name string) { rig.Check(t, os.WriteFile(filepath.Join(l.folder, name+".mp3"), nil, 0o600)) }
		count := func(what string) int {
			items, err := l.find(what, agent.Household)
			rig.Check(t, err)
			return len(items)
		}
		add("blues 1")
		rig.Equal(t, l.has("blues"), true)
		add("blues 2")
		rig.Equal(t, []int{count("blues"), count("blues")}, []int{1, 2})

		rig.Equal(t, l.has("blues"), true)
		rig.Equal(t, count("blues 2"), 1)

		rig.Equal(t, l.has("blues"), true) // as for a guess that is then dropped
		add("blues 3")
		time.Sleep(findingLasts)
		rig.Equal(t, count("blues"), 3)
	})
}
