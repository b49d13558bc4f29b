package prompt_test

import (
	"errors"
	"strings"
	"testing"

	"example.com/peep/agent"
	"example.com/peep/agent/prompt"
	"example.com/peep/internal/rig"
)

func TestAFileFromAnOldEditor(t *testing.T) {
	h := newHouse(t, prompt.New())
	h.write("SOUL.md", "Be dry.\rLike caf\xe9.\r")
	rig.Equal(t, h.ask(agent.Owner, false)["SOUL.md"], "# Your character (SOUL.md)\nBe dry.\nLike caf\uFFFD.")
	has(t, h.health(), "SOUL.md has lost some letters, as line 2 is not UTF-8")
}

func TestTheLimitOfAFile(t *testing.T) {
	h := newHouse(t, prompt.New())
	h.context = 1000000
	rig.Edge(t, 64<<10, func(n int) error {
		h.write("SOUL.md", strings.Repeat("x", n))
		if h.ask(agent.Owner, false); strings.Contains(h.health(), "cut") {
			return errors.New(h.health())
		}
		return nil
	}, "SOUL.md is cut after 65536 bytes")
}

func TestTheLimitOfTheFilesTogether(t *testing.T) {
	h := newHouse(t, prompt.New())
	h.context = 4000
	h.write("SOUL.md", strings.Repeat("猫", 100)) // a token each
	rig.Edge(t, h.context/4, func(n int) error {
		h.write("USER.md", strings.Repeat("猫", n-100))
		if h.ask(agent.Owner, false); strings.Contains(h.health(), "cut") {
			return errors.New(h.health())
		}
		return nil
	}, "ok: USER.md is cut after 2700 bytes", "a quarter of the context")
}
