package memory

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"example.com/peep/internal/rig"
	"example.com/peep/internal/tokens"
)

// remember gives the reply as an error, unless the fact is then in the file.
func (h *house) remember(fact string) error {
	if reply := h.say("/remember " + fact); !strings.Contains(h.read(memoryFile), fact) {
		return errors.New(reply)
	}
	return nil
}

func TestLimitsOfAFactAndItsFile(t *testing.T) {
	inHouse(t, func(t *testing.T, h *house) {
		rig.Edge(t, maxFact, func(n int) error { return h.remember(strings.Repeat("a", n)) }, "at most 300 bytes")
		rig.Edge(t, maxFile, func(n int) error {
			h.write(memoryFile, rig.Padded("# Mine", n-len("\n- Has a cat"+today)))
			return h.remember("Has a cat")
		}, "MEMORY.md", "larger than 64 KiB")
	})
}

func TestTheLimitOfPeepsLines(t *testing.T) {
	for size, stays := range map[int]bool{maxNotes: true, maxNotes + 1: false} {
		inHouse(t, func(t *testing.T, h *house) {
			room := size - tokens.Text("- Has a cat"+today) - tokens.Text("- "+today)
			h.write(memoryFile, "- "+strings.Repeat("猫", room)+today) // a token each
			rig.Check(t, h.remember("Has a cat"))
			has(t, h.read(memoryFile), "猫", stays)
		})
	}
}

func TestLimitsOfADream(t *testing.T) {
	each := func(n int, form string) (lines string) {
		for i := range n {
			lines += fmt.Sprintf(form+"\n", i+1)
		}
		return lines
	}
	for _, c := range []struct{ adds, drops, added, dropped int }{
		{adds: maxChanges, drops: maxDrops, added: maxChanges, dropped: maxDrops},
		{adds: maxChanges + 1, drops: maxDrops + 1, added: maxChanges, dropped: 0},
	} {
		inHouse(t, func(t *testing.T, h *house) {
			h.write(memoryFile, each(c.drops, "- Owns bicycle %d"))
			h.say(each(c.drops, "I sold bicycle %d.") + each(c.adds, "I planted tree %d."))
			h.answer(each(c.drops, "DROP %d") + each(c.adds, "USER: Planted tree %d"))
			h.say("/memory dream")
			rig.Equal(t, h.read(userFile), each(c.added, "- Planted tree %d"+strings.TrimSuffix(today, "\n")))
			rig.Equal(t, strings.Count(h.read(memoryFile), "bicycle"), c.drops-c.dropped)
		})
	}
}
