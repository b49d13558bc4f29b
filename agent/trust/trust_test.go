package trust

import (
	"context"
	"regexp"
	"strings"
	"testing"
	"time"

	"example.com/peep/agent"
	"example.com/peep/agent/loop"
	"example.com/peep/agent/model"
	"example.com/peep/agent/slash"
	"example.com/peep/internal/rig"
	"example.com/peep/internal/rig/agenttest"
	"example.com/peep/internal/rig/modeltest"
)

// door is a peep with one risky tool.
type door struct {
	t      *testing.T
	host   *agent.Host
	model  *modeltest.Server
	now    time.Time
	opened []string
}

func newDoor(t *testing.T, guard agent.Plugin, script ...modeltest.Reply) *door {
	d := &door{t: t, model: modeltest.New(t, script...), now: agenttest.Noon()}
	t.Setenv("OPENAI_BASE_URL", d.model.URL)
	unlock := agent.Tool{
		Name: "unlock", Level: agent.Household,
		Risk: func(call agent.Call) string { return "unlock " + call.Args },
		Run: func(_ context.Context, call agent.Call) (string, error) {
			d.opened = append(d.opened, call.Args)
			return "open", nil
		},
	}
	d.host = agenttest.Start(t, agent.Options{
		Device: agenttest.Device(t), Store: agenttest.Tape(t), Now: func() time.Time { return d.now },
		Plugins: []agent.Plugin{guard, slash.New(), model.New(), agenttest.Tools{unlock, agenttest.Echo("mcp_a"), agenttest.Echo("clock")}, loop.New()},
	}).Host("test")
	return d
}

func (d *door) says(level agent.Level, text, want string) string {
	d.t.Helper()
	got := agenttest.Ask(d.t, d.host, agenttest.From(level.String(), level, text))
	if !strings.Contains(got, want) {
		d.t.Errorf("%q got %q, want %q", text, got, want)
	}
	return got
}

var front = modeltest.Call("unlock", `"front"`)

func TestAYesIsForOneCallOnce(t *testing.T) {
	d := newDoor(t, New(), modeltest.Call("unlock", `"front"`, "unlock", `"back"`), front)
	d.says(agent.Owner, "open up", "May I unlock \"front\"?\nSay yes or no")
	rig.Equal(t, len(d.model.Requests()), 1)    // the question is not the model's
	d.says(agent.Owner, "Yes.", "May I unlock") // the model asked for it again
	d.says(agent.Owner, "no", refused.EN)
	d.says(agent.Owner, "yes", "You said: yes")
	d.says(agent.Owner, "/yes", "nothing waits")
	rig.Equal(t, d.opened, []string{`"front"`})
}

func TestAYesMustComeNextAndInTime(t *testing.T) {
	d := newDoor(t, New())
	for _, wait := range []time.Duration{patience + time.Second, -time.Hour} {
		d.says(agent.Owner, "/unlock", "May I")
		d.now = d.now.Add(wait)
		d.says(agent.Owner, "yes", tooLate.EN)
	}
	d.says(agent.Owner, "/unlock", "May I")
	d.says(agent.Owner, "is it raining?", "You said")
	d.says(agent.Owner, "yes", "You said: yes")
	rig.Equal(t, d.opened, nil)

	d.says(agent.Owner, "/unlock", "May I")
	d.now = d.now.Add(patience)
	rig.Equal(t, d.says(agent.Owner, "yes", ""), "open")
}

func TestAYesSentBeforeTheQuestionAnswersNothing(t *testing.T) {
	release := make(chan struct{})
	d := newDoor(t, New(), modeltest.Steps(modeltest.Until(release), front))
	accepted := make(chan struct{})
	msg := agenttest.From("owner", agent.Owner, "open up")
	msg.Watch = func(e agent.Event) {
		switch e := e.(type) {
		case agent.Accepted:
			close(accepted)
		case agent.ToolUse:
			if e.Done {
				d.now = d.now.Add(time.Second)
			}
		}
	}
	_, err := d.host.Submit(t.Context(), msg)
	rig.Check(t, err)
	<-accepted
	early, err := d.host.Submit(t.Context(), agenttest.From("owner", agent.Owner, "yes"))
	rig.Check(t, err)
	close(release)
	reply, _ := early.Wait()
	rig.Equal(t, strings.HasPrefix(reply, "May I"), true)
	rig.Equal(t, d.opened, nil)
}

func TestOnlyAnOwnerSaysYes(t *testing.T) {
	d := newDoor(t, New(), front)
	command := regexp.MustCompile(`/yes \d+`).FindString(d.says(agent.Household, "open up", "An owner must send /yes "))
	d.says(agent.Household, "yes", command)
	d.says(agent.Household, command, "not for the household level")
	d.says(agent.Owner, "yes", "You said: yes")
	d.says(agent.Owner, "/yes", `test:household asks: May I unlock "front"?`)
	rig.Equal(t, d.opened, nil)

	d.says(agent.Owner, command, "open")
	d.says(agent.Owner, command, "nothing waits")
	rig.Equal(t, d.opened, []string{`"front"`})
}

func TestOnlyAPlainAnswerCounts(t *testing.T) {
	d := newDoor(t, New())
	for _, other := range []string{"y?", "y = 2 + 3", "yes, but later", "/stop"} {
		d.says(agent.Owner, "/unlock", "May I")
		d.says(agent.Owner, other, "")
		d.says(agent.Owner, "yes", "You said: yes")
	}
	rig.Equal(t, d.opened, nil)
	d.says(agent.Owner, "/unlock", "May I")
	d.says(agent.Owner, "/help", "/yes")
	d.says(agent.Owner, "Yes, please.", "open")
}

func TestTheAskerLearnsOfAYesByCommand(t *testing.T) {
	for _, level := range []agent.Level{agent.Owner, agent.Household} {
		d := newDoor(t, New(), front)
		code := regexp.MustCompile(` \d+`).FindString(d.says(level, "open up", "May I"))
		d.says(agent.Owner, "/yes"+code, "open")
		d.says(level, "well?", "You said")
		told := d.model.Requests()[1].Transcript()
		rig.Equal(t, told[len(told)-4:], []string{`assistant: <unlock {}>`, "tool: open", "assistant: " + ownerAllowed.EN, "user: well?"})
		rig.Equal(t, d.opened, []string{`"front"`})
	}
}

func TestACallThatRanIsToldThoughTheModelFails(t *testing.T) {
	d := newDoor(t, New(), front, modeltest.Fail(401, "who?"))
	d.says(agent.Owner, "open up", "May I")
	d.says(agent.Owner, "yes", "I did it, but could not go on from there. It gave: open")
}

func TestTheQuestionHidesNothing(t *testing.T) {
	newDoor(t, New()).says(agent.Owner, `/unlock {"a":"<think> the safe </think>"}`, "the safe")
}

func TestWithoutThePluginNothingRiskyRuns(t *testing.T) {
	d := newDoor(t, nobody{})
	d.says(agent.Owner, "/unlock", "cannot ask for one")
	rig.Equal(t, d.opened, nil)
}

type nobody struct{}

func (nobody) Name() string { return "nobody" }

func TestLists(t *testing.T) {
	d := newDoor(t, &plugin{config: config{
		lists: lists{Deny: []string{"Unlock"}}, Household: lists{Deny: []string{"mcp_*", "search_*"}}, Guest: lists{Allow: []string{"mcp_a", "unlock"}},
	}})
	for level, want := range map[agent.Level]string{agent.Owner: "mcp_a clock ", agent.Household: "clock ", agent.Guest: ""} {
		d.says(level, "hello", "You said")
		var offered string
		requests := d.model.Requests()
		for _, tool := range requests[len(requests)-1].Tools {
			offered += tool.Function.Name + " "
		}
		rig.Equal(t, offered, want)
	}
	d.says(agent.Household, "/help", "call one of clock")
	d.says(agent.Household, "/tape hello", "forbid search_memory")
	rig.Equal(t, config{lists: lists{Allow: []string{"clock"}}}.permits(agent.Guest, "read_more"), true)
	rig.Equal(t, config{lists: lists{Deny: []string{"files", "f*"}}}.idle([]agent.Tool{{Name: "file"}}), []string{`"files" matches no tool that is on: /help has their names`})
	d.says(agent.Owner, "/unlock", "forbid unlock")
	d.says(agent.Guest, "/mcp_a", "forbid mcp_a")
	rig.WantError(t, config{Guest: lists{Deny: []string{"["}}}.check(), "not a pattern")
}
