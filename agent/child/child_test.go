package child

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"example.com/peep/agent"
	"example.com/peep/agent/handoff"
	"example.com/peep/agent/loop"
	"example.com/peep/agent/memory"
	"example.com/peep/agent/model"
	"example.com/peep/agent/prompt"
	"example.com/peep/agent/schedule"
	"example.com/peep/agent/skills"
	"example.com/peep/agent/slash"
	"example.com/peep/agent/steer"
	"example.com/peep/agent/tools"
	"example.com/peep/agent/trust"
	"example.com/peep/channels"
	"example.com/peep/internal/command"
	"example.com/peep/internal/config"
	"example.com/peep/internal/rig"
	"example.com/peep/internal/rig/agenttest"
	"example.com/peep/internal/rig/modeltest"
	"example.com/peep/tape"
)

func TestMain(m *testing.M) {
	rig.Isolate()
	m.Run()
}

// home is a peep in Shanghai, where it is noon at first.
type home struct {
	t      *testing.T
	device agent.Device
	store  tape.Store
	model  *modeltest.Server
	host   *agent.Host
	now    atomic.Int64
}

func newHome(t *testing.T, section string) *home {
	h := &home{t: t, device: agenttest.Device(t), store: agenttest.Tape(t), model: modeltest.New(t)}
	h.device.Zone = time.FixedZone("Shanghai", 8*3600)
	t.Setenv("OPENAI_BASE_URL", h.model.URL)
	h.at("2030-05-01 12:00")
	rig.Check(t, h.restart(section))
	return h
}

func (h *home) at(when string) {
	now, err := time.ParseInLocation("2006-01-02 15:04", when, h.device.Zone)
	rig.Check(h.t, err)
	h.now.Store(now.Unix())
}

func (h *home) write(name, text string) string {
	path := filepath.Join(h.device.Home, name)
	rig.Check(h.t, os.MkdirAll(filepath.Dir(path), 0o700))
	rig.Check(h.t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func (h *home) restart(section string) error {
	p := &plugin{}
	rig.Check(h.t, config.Load(h.write("peep.yaml", "child: "+section), &struct{}{}, map[string]any{name: p.Config()}))
	k, err := agent.New(agent.Options{Device: h.device, Store: h.store, Now: func() time.Time { return time.Unix(h.now.Load(), 0) }, Plugins: []agent.Plugin{
		steer.New(), p, trust.New(), slash.New(), schedule.New(), prompt.New(), skills.New(), memory.New(),
		tools.Clock(), tools.Lists(), agenttest.Tools{agenttest.Echo("added_later")}, handoff.New(), loop.New(), model.New(),
	}})
	if err != nil {
		return err
	}
	h.t.Cleanup(k.Close)
	h.host = k.Host("test")
	commands, err := k.Commands()
	agent.Provide(h.host, command.Table(commands))
	return err
}

func inRoom(text string) agent.Message {
	return agent.Message{Channel: "voice", Peer: "room", Level: agent.Household, Spoken: true, Text: text}
}

func (h *home) child(text string) string { return agenttest.Ask(h.t, h.host, inRoom(text)) }

func (h *home) parent(text string) string {
	return agenttest.Ask(h.t, h.host, agenttest.From("mum", agent.Owner, text))
}

// last is the latest request to the model, and its tools.
func (h *home) last() (body string, tools []string) {
	requests := h.model.Requests()
	r := requests[len(requests)-1]
	for _, tool := range r.Tools {
		tools = append(tools, tool.Function.Name)
	}
	return string(r.Body), tools
}

func (h *home) want(text string, present bool, parts ...string) {
	h.t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) != present {
			h.t.Errorf("want %q to be there: %v, in %s", part, present, text)
		}
	}
}

func TestOnlyListedToolsByAnyRoad(t *testing.T) {
	h := newHome(t, "on")
	h.child("hello")
	_, offered := h.last()
	rig.Equal(t, offered, []string{countdown, loudness, "skill", "clock"})

	for _, name := range []string{"added_later", "remember", "forget", "schedule", "list"} {
		h.model.Then(modeltest.Call(name, `{"text":"mum"}`))
		if reply := h.child("do it"); !strings.Contains(reply, "no tool named") && !strings.Contains(reply, "not for children") {
			t.Errorf("%s gave %q", name, reply)
		}
	}
	for _, text := range []string{"/added_later", "/list", "/tape mum", "/timers", "/memory", "/model", "/child +60", "/yes"} {
		h.want(h.child(text), true, "error: ")
	}
	task := inRoom("use it")
	task.Origin, task.Background = "schedule/old", true
	h.model.Then(modeltest.Call("added_later", "{}"))
	h.want(agenttest.Ask(t, h.host, task), true, "not for children")

	h.parent("hello")
	body, offered := h.last()
	h.want(body, false, "toy", countdown)
	rig.Equal(t, slices.Contains(offered, "added_later") && slices.Contains(offered, "remember"), true)
}

func TestGrownUpsMattersStayPrivate(t *testing.T) {
	h := newHome(t, "off")
	h.write("MEMORY.md", "- The safe's code is 4711")
	h.write("skills/wine/SKILL.md", "---\nname: wine\ndescription: Order claret.\n---\nDo it.")
	h.parent("The birthday present is a bicycle")
	h.child("We hid the birthday present in the attic") // a grown-up, before the mode is on
	secrets := []string{"4711", "claret", "bicycle", "attic"}
	body, _ := h.last()
	h.want(body, true, secrets...)

	rig.Check(t, h.restart("{name: Mia, age: 5}"))
	h.child("I am a dragon")
	h.child("Where is the birthday present?")
	body, _ = h.last()
	h.want(body, false, secrets...)
	h.want(body, true, "Mia, who is 5", "I am a dragon")

	h.parent("/memory dream")
	body, _ = h.last()
	h.want(body, true, "bicycle")
	h.want(body, false, "dragon")
}

func TestParentsPersona(t *testing.T) {
	h := newHome(t, "{name: Mia}")
	h.write("child.md", "\uFEFFBe a pirate for {name}, aged {age}.\r\n")
	h.child("hello")
	body, _ := h.last()
	h.want(body, true, "Be a pirate for Mia, aged 6.")
	h.want(body, false, "toy")

	h.write("child.md", "\r\nBe a pirate.\r\nLike the caf\xe9.")
	h.child("hello")
	body, _ = h.last()
	h.want(body, true, "Like the caf\uFFFD.")
	h.want(h.host.Status().Health[0].Detail, true, "CHILD.md has lost some letters, as line 3 is not UTF-8: save the file as UTF-8")
}

func TestQuietHoursAreTheUsersOwn(t *testing.T) {
	h := newHome(t, "{quiet: 19:30 - 7:00, channels: [voice, 'mqtt:toy']}")
	for when, quiet := range map[string]bool{"19:29": false, "19:30": true, "00:00": true, "06:59": true, "07:00": false} {
		h.at("2030-05-01 " + when)
		rig.Equal(t, h.child("play") == bedtime.EN, quiet)
	}
	rig.Equal(t, len(h.model.Requests()), 2)
	h.at("2030-05-01 23:00")
	for peer, want := range map[string]string{"toy": bedtime.EN, "kitchen": "You said: hi"} {
		rig.Equal(t, agenttest.Ask(t, h.host, agent.Message{Channel: "mqtt", Peer: peer, Level: agent.Household, Text: "hi"}), want)
	}
	rig.Equal(t, h.parent("hi"), "You said: hi")

	h.device.Language = "zh-CN"
	rig.Check(t, h.restart("on"))
	h.child("玩")
	lines := agenttest.Lines(t, h.store)
	h.want(strings.Join(lines[len(lines)-3:], "\n"), true, "user: 玩", "assistant: "+bedtime.ZH)
}

func TestMinutesOutlastRestartsAndAStaleClock(t *testing.T) {
	h := newHome(t, "{minutes: 3, quiet: off}")
	h.model.Then(modeltest.Say(strings.Repeat("Once upon time.", 150))) // two and a half minutes
	h.child("a story")
	h.want(h.parent("/child"), true, "2 of today's 3")
	h.now.Add(10)
	h.child("no") // it is cut short
	h.want(h.parent("/child"), true, "0 of")
	h.at("2030-05-01 15:00") // the hours between are free
	var turns int
	for ; h.child("more") != enough.EN && turns < 20; turns++ {
		h.now.Add(30)
	}
	rig.Equal(t, turns, 7)

	h.at("2029-09-01 12:00")
	rig.Check(t, h.restart("{minutes: 3, quiet: off}"))
	h.child("more")
	h.at("2030-05-01 23:59")
	asked := len(h.model.Requests())
	rig.Equal(t, h.child("more"), enough.EN)
	rig.Equal(t, len(h.model.Requests()), asked)
	h.parent("/child +5")
	rig.Equal(t, h.child("more"), "You said: more")
	h.parent("/child -60")
	rig.Equal(t, h.child("more"), enough.EN)
	h.at("2030-05-02 00:00")
	rig.Equal(t, h.child("more"), "You said: more")
	body, _ := h.last()
	h.want(body, false, "tomorrow")
}

func TestChildReachesOnlyItsOwnTimers(t *testing.T) {
	h := newHome(t, "on")
	h.parent(`/schedule when=7pm text="wrap the present"`)
	h.parent(`/timer duration=1h name=cake`)
	h.want(h.child("/countdown duration=2m name=teeth"), true, "teeth")
	h.want(h.child("/countdown duration=9h"), true, "quiet hours")
	h.child("/countdown duration=5m name=tidy")
	h.want(h.child("/countdown action=list"), false, "cake", "present")
	h.want(h.child("/countdown action=cancel name=cake"), true, "Nothing was cancelled")
	rig.Equal(t, h.child("/countdown action=cancel"), "Cancelled: teeth, tidy.")
	left, err := (&plugin{host: h.host}).timers(context.Background())
	rig.Check(t, err)
	rig.Equal(t, []string{left[0].Text, left[len(left)-1].Text}, []string{"cake", "wrap the present"})
	rig.Equal(t, len(left), 2)
}

func TestBadSettings(t *testing.T) {
	h := newHome(t, "off")
	rig.Equal(t, h.host.Status().Health[0].Part, "model")
	rig.Check(t, h.restart("")) // its keys are commented out
	rig.Equal(t, h.host.Status().Health[0].Detail, "on for voice")
	rig.Check(t, h.restart(`{channels: [Voice, "mqtt:toy", "radio:*"]}`))
	for section, want := range map[string]string{
		"{quiet: 8pm-7am}": "20:00-07:00", "{quiet: 20:00-20:00}": "child.quiet", "{age: 40}": "from 2 to 17",
		"{minuts: 5}": "child.minutes", "{channels: []}": "child.channels",
		"{channels: room}": `unknown "room"`, "{channels: voice:Mia}": "unknown", "{channels: phone:tablet}": "an owner",
	} {
		rig.WantError(t, h.restart(section), want)
	}
}

func TestAChannelNamesItsOwnChildren(t *testing.T) {
	for section, places := range map[string]string{"off": "toy:bear", "{channels: None}": "toy:bear", "on": "voice, toy:bear"} {
		h := newHome(t, section)
		mode, _ := agent.Lookup[channels.ChildMode](h.host)
		rig.Check(t, mode.Cover("toy", "bear"))
		from := func(peer string) string {
			return agenttest.Ask(t, h.host, agent.Message{Channel: "toy", Peer: peer, Level: agent.Household, Text: "hi"})
		}
		from("bear")
		_, offered := h.last()
		rig.Equal(t, offered, []string{countdown, "skill", "clock"})
		h.want(h.parent("/child"), true, "of today's 60")
		rig.Equal(t, slices.ContainsFunc(h.host.Status().Health, func(line agent.Health) bool { return line.Detail == "on for "+places }), true)

		h.at("2030-05-01 23:00")
		rig.Equal(t, from("bear"), bedtime.EN)
		rig.Equal(t, from("robot"), "You said: hi")
		rig.Equal(t, h.child("hi") == bedtime.EN, section == "on")
	}

	mode, _ := agent.Lookup[channels.ChildMode](newHome(t, "{enabled: false, quiet: late}").host)
	rig.WantError(t, mode.Cover("toy", "bear"), "child.quiet")
}

func TestWhatComesUnaskedIsNeitherRefusedNorCounted(t *testing.T) {
	h := newHome(t, "{minutes: 0}")
	h.at("2030-05-01 06:30")
	task := inRoom("wake the child")
	task.Origin, task.Background = "schedule/old", true
	rig.Equal(t, agenttest.Ask(t, h.host, task), "You said: wake the child")
	records, err := h.store.Records(name, "day/")
	rig.Check(t, err)
	rig.Equal(t, len(records), 0)
}

func TestAButtonsRequestKeepsTheHoursAndMinutes(t *testing.T) {
	h := newHome(t, "{minutes: 1}")
	h.model.Otherwise(modeltest.Say(strings.Repeat("Once upon a time. ", 60)))
	press := inRoom("Tell a story.")
	press.Origin, press.Background = "body/b", true
	refused := func() {
		t.Helper()
		_, err := h.host.Submit(t.Context(), press)
		rig.WantError(t, err, "quiet hours")
	}
	agenttest.Ask(t, h.host, press)
	refused()
	h.at("2030-05-02 03:00")
	refused()
	rig.Equal(t, len(h.model.Requests()), 1)
}
