package skills_test

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"testing/fstest"

	"example.com/peep/agent"
	"example.com/peep/agent/skills"
	"example.com/peep/agent/slash"
	"example.com/peep/internal/rig"
	"example.com/peep/internal/rig/agenttest"
	"example.com/peep/internal/rig/modeltest"
	"example.com/peep/internal/rig/peeptest"
	"example.com/peep/internal/tokens"
)

func TestMain(m *testing.M) {
	rig.Isolate()
	m.Run()
}

// house is a kernel that answers a plain message with the skills layer.
type house struct {
	t    testing.TB
	host *agent.Host
}

func newHouse(t testing.TB, plugins ...agent.Plugin) *house {
	h := &house{t: t}
	h.host = agenttest.Host(t, append(plugins, slash.New(), h)...)
	return h
}

func (*house) Name() string { return "house" }

func (*house) RunModel(_ context.Context, t *agent.Turn) error {
	t.Say(t.Prompt.System[0].Text)
	return nil
}

func (h *house) path(name string) string { return filepath.Join(h.host.Device.Home, "skills", name) }

func write(t testing.TB, path, text string) {
	rig.Check(t, os.MkdirAll(filepath.Dir(path), 0o700))
	rig.Check(t, os.WriteFile(path, []byte(text), 0o700))
}

func skill(description, more string) string {
	return fmt.Sprintf("---\ndescription: %s\n%s\n---\nSteps of %[1]s", description, more)
}

func (h *house) add(name, description, more string) {
	write(h.t, h.path(name+"/SKILL.md"), skill(description, more))
}

// as gives the reply, or else the error.
func (h *house) as(level agent.Level, text string) string {
	reply, err := h.host.Ask(h.t.Context(), agent.Message{Channel: "test", Level: level, Text: text})
	if err != nil {
		return err.Error()
	}
	return reply
}

func (h *house) ask(text string) string { return h.as(agent.Household, text) }

func (h *house) health() (lines string) {
	for _, line := range h.host.Status().Health {
		lines += string(line.Condition) + ": " + line.Detail
	}
	return lines
}

// check wants each part in text, or with a leading ! not in it.
func check(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if bare, absent := strings.CutPrefix(part, "!"); strings.Contains(text, bare) == absent {
			t.Errorf("want %q of:\n%.3000s", part, text)
		}
	}
}

func TestTheModelReadsASkillOnDemand(t *testing.T) {
	server := modeltest.New(t, modeltest.Call("skill", `{"name":"morning-briefing"}`), modeltest.Say("Good morning."))
	peeptest.New(t, server.Config(), skills.New).Do("ask", "Good morning")
	first, second := server.Requests()[0], server.Requests()[1]
	check(t, first.Messages[0].Content, "- morning-briefing: ", "- write-skill: ", "!`weather`")
	check(t, second.Last(), "`weather`", "!---")
	rig.Equal(t, second.Messages[0].Content, first.Messages[0].Content)
	sent, err := json.Marshal(first.Tools[len(first.Tools)-1])
	rig.Check(t, err)
	if t.Log(len(sent), "bytes"); len(sent) > 230 || !strings.Contains(string(sent), `"skill"`) {
		t.Errorf("the tool is %s", sent)
	}
}

func TestBuiltInsAreSoundAndShort(t *testing.T) {
	h := newHouse(t, skills.New())
	if layer := h.ask("hi"); len(layer) >= 520 {
		t.Errorf("they have %d bytes", len(layer))
	}
	rig.Equal(t, h.health(), "")

	_, example, _ := strings.Cut(h.ask("/skill name=write-skill"), "```markdown\n")
	example, _, _ = strings.Cut(example, "```")
	write(t, h.path("bedtime/SKILL.md"), example)
	check(t, h.ask("hi"), "- bedtime: Close the day")
}

type offer fstest.MapFS

func (offer) Name() string { return "offer" }

func (o offer) Setup(host *agent.Host) error {
	skills.Add(host, fstest.MapFS(o))
	return nil
}

func TestHomeGoesBeforePluginBeforeBuiltInButNotForGuests(t *testing.T) {
	o := offer{
		"quiz/SKILL.md":    {Data: []byte(skill("a plugin's quiz", ""))},
		"cooking/SKILL.md": {Data: []byte(skill("a plugin's cooking", ""))},
		"cooking/rice.md":  {Data: []byte("Rinse it.")},
	}
	for _, plugins := range [][]agent.Plugin{{o, skills.New()}, {skills.New(), o}} {
		h := newHouse(t, plugins...)
		h.add("Quiz", "our quiz", "")
		h.add("alarm", "our code", "always: true")
		write(t, h.path("secret/SKILL.md"), "broken")
		check(t, h.ask("hi"), "- cooking: a plugin's cooking\n- morning-briefing: ", "- quiz: our quiz\n- write-skill: ", "Steps of our code")
		check(t, h.ask("/skills"), "cooking (plugin)", "quiz (home)", "write-skill (built-in)", "!quiz (plugin)")
		check(t, h.ask("/skill name=QUIZ"), "Steps of our quiz")
		check(t, h.ask("/skill name=cooking file=rice.md"), "Rinse it.")

		for _, text := range []string{"hi", "/skills", "/skill name=quiz", "/skill name=alarm"} {
			check(t, h.as(agent.Guest, text), "quiz", "!our ", "!secret")
		}
		check(t, h.health(), "secret is broken")
	}
}

func TestAChangeShowsAtTheNextTurn(t *testing.T) {
	h := newHouse(t, skills.New())
	check(t, h.ask("hi"), "!- tea")
	write(t, h.path("tea/skill.md"), "\uFEFF---\r\ndescription: green\r\n---\r\nBoil.\r\n")
	check(t, h.ask("hi"), "- tea: green\n")
	write(t, h.path("tea/skill.md"), "\uFEFF---\r\ndescription: black\r\n---\r\nBoil.\r\n")
	rig.Check(t, os.Chtimes(h.path("tea/skill.md"), agenttest.Noon(), agenttest.Noon()))
	check(t, h.ask("hi"), "- tea: black\n")
	rig.Check(t, os.RemoveAll(h.path("tea")))
	check(t, h.ask("hi"), "!- tea")
}

func TestUnmetRequirementsKeepASkillOutUntilTheyAreMet(t *testing.T) {
	bin := t.TempDir()
	t.Setenv("PATH", bin)
	t.Setenv("TEA_KEY", "")
	h := newHouse(t, skills.New())
	h.add("tea", "brew", "always: true\nos: ["+runtime.GOOS+"]\nrequires: {bins: [kettle], anyBins: [pot, mug], env: [TEA_KEY]}")
	h.add("notes", "write", "os: [plan9]")
	check(t, h.ask("hi"), "!brew", "!notes")
	why := "is off: it needs the program kettle, the program pot or mug, the variable TEA_KEY"
	check(t, h.health(), "ok: ", why, "notes is off: it needs the system plan9")
	check(t, h.ask("/skills"), why)
	check(t, h.ask("/skill name=tea"), why)

	write(t, filepath.Join(bin, "kettle"), "")
	write(t, filepath.Join(bin, "mug"), "")
	t.Setenv("TEA_KEY", "1")
	check(t, h.ask("hi"), "# Skill: tea\nSteps of brew", "!- tea")
	check(t, h.health(), "!tea")
}

func TestABrokenSkillDisablesOnlyItself(t *testing.T) {
	for why, spoil := range map[string]func(path string) error{
		"no front matter": func(path string) error { return os.WriteFile(path, []byte("Boil."), 0o600) },
		"larger than 64 KiB": func(path string) error {
			return os.WriteFile(path, []byte(skill(strings.Repeat("x", 40000), "")), 0o600)
		},
		"not a regular file": func(path string) error { return syscall.Mkfifo(path, 0o600) },
		"escapes":            func(path string) error { return os.Symlink("../tea/SKILL.md", path) },
		"has no SKILL.md":    func(string) error { return nil },
	} {
		h := newHouse(t, skills.New())
		h.add("tea", "brew", "")
		write(t, h.path("README.md"), "No skill.")
		write(t, h.path(".git/config"), "No skill.")
		write(t, h.path("quiz/notes.txt"), "")
		rig.Check(t, spoil(h.path("quiz/SKILL.md")))
		check(t, h.ask("hi"), "- tea: brew", "- quiz: Host")
		check(t, h.health(), "failed: quiz is broken", why, "!;")
	}
}

func TestStatusSaysWhyFromTheStartUntilItIsMended(t *testing.T) {
	peep := peeptest.New(t, modeltest.New(t).Config(), skills.New)
	path := filepath.Join(peep.Home, "skills/tea/SKILL.md")
	write(t, path, "---\nname: tea\n---\n")
	peep.Start()
	check(t, peep.Do("status"), "tea is broken: SKILL.md has no description")
	peep.Do("ask", "hi")
	check(t, peep.Do("status"), "tea is broken")
	write(t, path, skill("brew", ""))
	check(t, peep.Do("ask", "/skills"), "tea (home): brew")
	check(t, peep.Do("status"), "!broken")
}

func TestTheToolStaysInTheSkillsFolder(t *testing.T) {
	h := newHouse(t, skills.New())
	h.add("tea", "run {baseDir}/bin/brew.sh", "disable-model-invocation: true")
	for name, text := range map[string]string{"tea/bin/brew.sh": "steep", "tea/cup.png": "\x89PNG\x00", "tea/.env": "private", "../peep.yaml": "private"} {
		write(t, h.path(name), text)
	}
	rig.Check(t, os.Symlink("../../peep.yaml", h.path("tea/link")))
	rig.Check(t, os.Symlink(h.host.Device.Home, h.path("tea/up")))
	check(t, h.ask("hi"), "!tea")
	check(t, h.ask("/skill name=tea"), "Steps of run "+h.path("tea/bin/brew.sh"), "reads: cup.png, link, up, bin/brew.sh", "!.env")
	for _, file := range []string{"bin/brew.sh", "./bin/brew.sh", h.path("tea/bin/brew.sh")} {
		rig.Equal(t, h.ask("/skill name=tea file="+file), "steep")
	}
	for _, file := range []string{".env", "link", "up/peep.yaml", "../../peep.yaml", "bin/../../../peep.yaml", h.path("../peep.yaml"), "bin"} {
		check(t, h.ask("/skill name=tea file="+file), "has no file", "!private")
	}
	check(t, h.ask("/skill name=tea file=cup.png"), "not text")
	check(t, h.ask("/skill name=.. file=peep.yaml"), "there is no skill", "choose one of cooking, ")
}

func TestTheLayerKeepsToAnEighthOfTheContext(t *testing.T) {
	h := newHouse(t, skills.New())
	context := 0
	agent.Provide(h.host, tokens.Limit(func() int { return context }))
	h.add("rules", strings.Repeat("rule ", 1000), "always: true")
	for i := range 40 {
		h.add(fmt.Sprint("tea-", i), strings.Repeat("厨房 ", 100), "")
	}
	for size, want := range map[int][]string{
		200000: {"Steps of rule", "- write-skill: "},
		16000:  {"- rules: rule", "- tea-9: 厨房", "…", "- write-skill: "},
		2000:   {"- tea-9\n- write-skill"},
		500:    {"- cooking\n", "!write-skill"},
	} {
		context = size
		layer := h.ask("hi")
		check(t, layer, want...)
		rig.Equal(t, tokens.Text(layer) <= size/8, true)
		rig.Equal(t, strings.Contains(h.health(), "rules is too long"), size < 200000)
		rig.Equal(t, strings.Contains(h.health(), "not every skill"), size == 500)
	}
}

func TestTheLayerUsesAllOfItsRoom(t *testing.T) {
	h := newHouse(t, skills.New())
	context := 200000
	agent.Provide(h.host, tokens.Limit(func() int { return context }))
	layerIn := func(size int) string { context = size; return h.ask("hi") }

	h.add("tea", strings.Repeat("厨房", 100), "")
	whole := h.ask("hi")
	rig.Equal(t, layerIn(8*tokens.Text(whole)), whole)
	check(t, layerIn(8*tokens.Text(whole)-1), "厨房…")

	h.add("rules", strings.Repeat("rule ", 1000), "always: true")
	const heading = "\n\n# Skill: rules"
	_, steps, _ := strings.Cut(layerIn(200000), heading)
	body := tokens.Text(heading + steps)
	check(t, layerIn(16*body), "Steps of rule")
	check(t, layerIn(16*body-1), "!Steps of rule", "- rules: ")
}

func TestLimitsOfAShelf(t *testing.T) {
	h := newHouse(t, skills.New())
	h.add("1/2/3/4/5/sixth", "x", "")
	h.add("1/2/3/4/5/6/seventh", "x", "")
	write(t, h.path("full/SKILL.md"), rig.Padded(skill("x", ""), 64<<10))
	write(t, h.path("over/SKILL.md"), rig.Padded(skill("x", ""), 64<<10+1))
	check(t, h.ask("hi"), "- sixth", "!- seventh", "- full", "!- over")
	check(t, h.health(), "over is broken: SKILL.md is larger than 64 KiB")

	h = newHouse(t, skills.New())
	for i := range 254 {
		rig.Check(t, os.MkdirAll(h.path(fmt.Sprint("a/", i)), 0o700))
	}
	h.add("a/last/tea", "x", "")
	check(t, h.ask("hi"), "- tea")
	rig.Equal(t, h.health(), "")
	h.add("b/cake", "x", "")
	check(t, h.ask("hi"), "- tea", "!- cake")
	check(t, h.health(), "only the first 256 of its groups are searched")
}

func TestLostAccentsAreNamed(t *testing.T) {
	h := newHouse(t, skills.New())
	write(t, h.path("tea/SKILL.md"), "---\ndescription: th\xe9\n---\n")
	check(t, h.ask("hi"), "- tea")
	check(t, h.health(), "tea has lost some letters, as line 2 is not UTF-8")
}

func TestTooManySkillsAreNotAllRead(t *testing.T) {
	h := newHouse(t, skills.New())
	for i := range 260 {
		h.add(fmt.Sprintf("s%03d", i), "x", "")
	}
	check(t, h.ask("hi"), "- s255", "!- s256")
	check(t, h.health(), "failed", "first 256 of its 260")
}

// BenchmarkUnchanged is what 20 skills in the home folder add to a turn.
func BenchmarkUnchanged(b *testing.B) {
	plugin := skills.New()
	h := newHouse(b, plugin)
	for i := range 20 {
		h.add(fmt.Sprint("tea-", i), "Brew a pot of tea, when the user asks for one.", "")
	}
	for b.Loop() {
		rig.Check(b, plugin.(agent.PromptBuilder).BuildPrompt(b.Context(), &agent.Turn{Message: agent.Message{Level: agent.Owner}}))
	}
}

func TestSkillsMayStandInGroups(t *testing.T) {
	h := newHouse(t, skills.New())
	h.add("home/kitchen/tea", "brew", "")
	h.add("home/kitchen/tea/examples/inner", "only a file of tea", "")
	h.add("1/2/3/4/5/6/deep", "too deep", "")
	write(t, h.path("home/pictures/a.png"), "")
	rig.Check(t, os.Symlink(".", h.path("home/loop")))
	check(t, h.ask("hi"), "- quiz: Host a quiz, or practise words, spelling or sums.\n- tea: brew\n- write-skill", "!inner", "!deep")
	rig.Equal(t, h.health(), "failed: 1 is broken: its folder has no SKILL.md: write one, or remove the folder")
}

func TestASkillForAnotherAgentsToolsIsExplained(t *testing.T) {
	h := newHouse(t, skills.New())
	h.add("plants", "Use `exec` to run scripts/water.sh, then write_file and read_file.", "")
	write(t, h.path("plants/scripts/water.sh"), "")
	check(t, h.ask("/skill name=plants"), "use `shell` for `exec`; `file` for read_file or write_file.", "A shell finds them in "+h.path("plants"))
	check(t, h.ask("/skill name=cooking"), "!other names")
}
