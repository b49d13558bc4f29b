package prompt_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"example.com/peep/agent"
	"example.com/peep/agent/prompt"
	"example.com/peep/agent/skills"
	"example.com/peep/internal/rig"
	"example.com/peep/internal/rig/agenttest"
	"example.com/peep/internal/tokens"
)

func TestMain(m *testing.M) {
	rig.Isolate()
	m.Run()
}

// house is a kernel whose last plugin keeps the prompt that it is given.
type house struct {
	t       *testing.T
	host    *agent.Host
	now     time.Time
	context int
	seen    agent.Prompt
}

func newHouse(t *testing.T, plugins ...agent.Plugin) *house {
	h := &house{t: t, now: agenttest.Noon(), context: 32000}
	device := agenttest.Device(t)
	zone, err := time.LoadLocation("Europe/Paris")
	rig.Check(t, err)
	device.Room, device.Location, device.Zone = "Living room", []float64{48.86, 2.35}, zone
	opts := agent.Options{Device: device, Plugins: append(plugins, h), Store: agenttest.Tape(t), Now: func() time.Time { return h.now }}
	agenttest.Start(t, opts)
	return h
}

func (*house) Name() string { return "house" }

func (h *house) Setup(host *agent.Host) error {
	h.host = host
	agent.Provide(host, tokens.Limit(func() int { return h.context }))
	return nil
}

func (h *house) RunModel(_ context.Context, t *agent.Turn) error {
	h.seen = t.Prompt
	return nil
}

func (h *house) path(name string) string { return filepath.Join(h.host.Device.Home, name) }

func (h *house) write(name, text string) {
	rig.Check(h.t, os.WriteFile(h.path(name), []byte(text), 0o600))
}

// ask gives the text of each layer and fact of a turn, by name.
func (h *house) ask(level agent.Level, spoken bool) map[string]string {
	h.t.Helper()
	_, err := h.host.Ask(h.t.Context(), agent.Message{Channel: "mqtt", Peer: "phone", Level: level, Spoken: spoken, Text: "hello"})
	rig.Check(h.t, err)
	texts := map[string]string{}
	for _, l := range append(h.seen.Facts, h.seen.System...) {
		texts[l.Name] = l.Text
	}
	return texts
}

func (h *house) order() (names []string) {
	for _, l := range h.seen.System {
		names = append(names, l.Name)
	}
	return names
}

func (h *house) health() (lines string) {
	for _, line := range h.host.Status().Health {
		lines += line.Part + " " + string(line.Condition) + ": " + line.Detail
	}
	return lines
}

func has(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in:\n%.3000s", part, text)
		}
	}
}

func TestLayersKeepTheirOrderWhereverThePluginsStand(t *testing.T) {
	for _, plugins := range [][]agent.Plugin{{prompt.New(), skills.New()}, {skills.New(), prompt.New()}} {
		h := newHouse(t, plugins...)
		for _, name := range []string{"memory.md", "User.MD", "SOUL.md", "agents.md"} {
			h.write(name, "text of "+name)
		}
		has(t, h.ask(agent.Household, true)["USER.md"], "text of User.MD")
		rig.Equal(t, h.order(), []string{"identity", "AGENTS.md", "SOUL.md", "USER.md", "MEMORY.md", "skills", "style"})
		rig.Equal(t, h.health(), "")
	}
}

func TestIdentityAndStyleAreShort(t *testing.T) {
	h := newHouse(t, prompt.New())
	for _, spoken := range []bool{false, true} {
		texts := h.ask(agent.Owner, spoken)
		rig.Equal(t, strings.Contains(texts["style"], "read aloud"), spoken)
		if size := len(texts["identity"] + texts["style"]); size >= 800 {
			t.Errorf("they have %d bytes", size)
		}
	}
}

func TestOnlyTheFactsChangeFromTurnToTurn(t *testing.T) {
	h := newHouse(t, prompt.New(), skills.New())
	h.write("SOUL.md", "Be dry.")
	texts := h.ask(agent.Owner, false)
	rig.Equal(t, texts["time"], "The time is 14:00. Today is Friday, 14 June 2030. The time zone is Europe/Paris, UTC+02:00.")
	rig.Equal(t, texts["channel"], "The channel is mqtt.")
	before := h.seen.System

	h.now = h.now.AddDate(0, 6, 0)
	has(t, h.ask(agent.Owner, false)["time"], "13:00", "Saturday, 14 December", "UTC+01:00")
	rig.Equal(t, h.seen.System, before)
}

func TestGuestsLearnNothingPrivate(t *testing.T) {
	h := newHouse(t, prompt.New())
	for _, name := range []string{"AGENTS.md", "SOUL.md", "USER.md", "MEMORY.md"} {
		h.write(name, "text")
	}
	for level, told := range map[agent.Level]bool{agent.Household: true, agent.Guest: false} {
		texts := h.ask(level, false)
		rig.Equal(t, []bool{
			texts["USER.md"] != "", texts["MEMORY.md"] != "", strings.Contains(texts["identity"], "48.86"), strings.Contains(texts["time"], "Paris"),
		}, []bool{told, told, told, told})
		has(t, texts["SOUL.md"], "text")
	}
}

func TestAnEditAppliesOnTheNextTurnHoweverItIsSaved(t *testing.T) {
	h := newHouse(t, prompt.New())
	for saved, want := range map[string]string{
		"Be dry.":                    "# Your character (SOUL.md)\nBe dry.",
		"\uFEFF\r\nBe\r\nwry.\r\n":   "# Your character (SOUL.md)\nBe\nwry.",
		"\xff\xfeH\x00\xe9\x00":      "# Your character (SOUL.md)\nHé",
		"A caf\xe9 in an old editor": "# Your character (SOUL.md)\nA caf\uFFFD in an old editor",
		" \n":                        "",
	} {
		h.write("SOUL.md", saved)
		rig.Equal(t, h.ask(agent.Owner, false)["SOUL.md"], want)
	}
}

func TestLargeFilesShareAQuarterOfTheContext(t *testing.T) {
	h := newHouse(t, prompt.New())
	h.context = 4000
	h.write("AGENTS.md", strings.Repeat("A rule of the house.\n", 100000))
	h.write("SOUL.md", "Be dry.")
	h.write("MEMORY.md", strings.Repeat("厨房", 1000))
	texts := h.ask(agent.Owner, false)
	has(t, texts["AGENTS.md"], "house.\n[The rest is left out.]")
	has(t, texts["MEMORY.md"], "厨房", "left out")
	rig.Equal(t, texts["SOUL.md"], "# Your character (SOUL.md)\nBe dry.")
	const headings = 60
	if size := tokens.Text(texts["AGENTS.md"] + texts["SOUL.md"] + texts["MEMORY.md"]); size < 1000 || size > 1000+headings {
		t.Errorf("the files take %d tokens", size)
	}
	has(t, h.health(), "prompt ok", "AGENTS.md is cut", "MEMORY.md is cut", "a quarter of the context")

	h.context = 1000000
	rig.Equal(t, len(h.ask(agent.Owner, false)["AGENTS.md"])>>10, 64)
	has(t, h.health(), "AGENTS.md is cut")
	h.write("AGENTS.md", "One rule.")
	h.ask(agent.Owner, false)
	rig.Equal(t, h.health(), "prompt ok: ")
}

func TestAnUnreadableFileIsSkippedUntilItIsMended(t *testing.T) {
	for why, spoil := range map[string]func(path string) error{
		"not a regular file": func(path string) error { return syscall.Mkfifo(path, 0o600) },
		"leads nowhere":      func(path string) error { return os.Symlink("gone.md", path) },
		"binary data":        func(path string) error { return os.WriteFile(path, []byte("PK\x03\x04\x00"), 0o600) },
	} {
		h := newHouse(t, prompt.New())
		h.write("USER.md", "Ada")
		rig.Check(t, spoil(h.path("SOUL.md")))
		h.ask(agent.Owner, false)
		rig.Equal(t, h.order(), []string{"identity", "USER.md", "style"})
		has(t, h.health(), "prompt failed: SOUL.md is skipped", why)

		rig.Check(t, os.Remove(h.path("SOUL.md")))
		h.ask(agent.Owner, false)
		rig.Equal(t, h.health(), "prompt ok: ")
	}
}

func TestAnotherAgentsWorkspace(t *testing.T) {
	h := newHouse(t, prompt.New())
	h.write("memory", "a file, and no folder")
	h.ask(agent.Owner, false)
	rig.Equal(t, h.host.Status().Health, []agent.Health{})

	rig.Check(t, errors.Join(os.Remove(h.path("memory")), os.Mkdir(h.path("memory"), 0o700)))
	private := map[string]bool{"IDENTITY.md": false, "TOOLS.md": true, "MEMORY.md": true, "memory/MEMORY.md": true}
	for name := range private {
		h.write(name, "Words of "+name)
	}
	h.write("AGENTS.md", "Set reminders with `cron`, and never spawn a task.")
	owner, guest := h.ask(agent.Owner, false), h.ask(agent.Guest, false)
	for name, hidden := range private {
		rig.Equal(t, strings.HasSuffix(owner[name], "\nWords of "+name), true)
		rig.Equal(t, guest[name] == "", hidden)
	}
	rig.Equal(t, strings.HasSuffix(owner["AGENTS.md"], "use `schedule` for `cron`.)"), true)
}
