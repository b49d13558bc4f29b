package tape

import (
	"fmt"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"example.com/peep/internal/rig"
)

func TestTheLimitOfWhatWaitsForTheDisk(t *testing.T) {
	waiting := func(size int64) (turns string) {
		f, err := Open(filepath.Join(t.TempDir(), "tape.db"))
		rig.Check(t, err)
		defer f.close()
		f.hold(syscall.ENOSPC)
		const part = maxHeld / 4
		for i, weight := range []int64{part, part, part, size - 3*part} {
			text := strings.Repeat("x", int(weight-weigh(Entry{})))
			rig.Check(t, f.Commit(Batch{Entries: []Entry{{Session: "a", Turn: fmt.Sprint(i), Time: time.Unix(1, 0), Kind: Message, Role: User, Text: text}}}))
		}
		for e, err := range All(f, "") {
			rig.Check(t, err)
			turns += e.Turn
		}
		return turns
	}
	rig.Equal(t, []string{waiting(maxHeld), waiting(maxHeld + 1)}, []string{"0123", "123"})
}
