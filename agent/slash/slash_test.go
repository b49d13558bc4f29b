package slash_test

import (
	"context"
	"encoding/json"
	"strings"
	"testing"
	"testing/synctest"

	"example.com/peep/agent"
	"example.com/peep/agent/loop"
	"example.com/peep/agent/model"
	"example.com/peep/agent/slash"
	"example.com/peep/internal/rig"
	"example.com/peep/internal/rig/agenttest"
	"example.com/peep/internal/rig/modeltest"
)

func TestCommandsNeedNoModelAndStayOutOfItsContext(t *testing.T) {
	server := modeltest.New(t)
	t.Setenv("OPENAI_BASE_URL", server.URL)
	find := agenttest.Echo("find")
	find.Parameters = json.RawMessage(`{"properties":{"what":{"type":"string"},"n":{"type":"integer"}},"required":["what"]}`)
	host := agenttest.Host(t, slash.New(), model.New(), agenttest.Tools{find, {Name: "owners"}}, loop.New())

	for _, c := range []struct {
		level      agent.Level
		text, want string
	}{
		{agent.Owner, "/etc/hosts has a walrus", "You said"},
		{agent.Owner, " /HELP\r\n", "/tape [WORDS]: "},
		{agent.Owner, "/help", "call one of find, owners"},
		{agent.Owner, "/tape", "user: /etc/hosts has a walrus"},
		{agent.Household, "/tape walrus", "has a walrus"},
		{agent.Guest, "/tape", "error: /tape is not for the guest level"},
		{agent.Guest, "/owners", "error: there is no command /owners"},
		{agent.Owner, "/ls -l", "error: there is no command /ls"},
		{agent.Guest, "/find a red hat", `find {"what":"a red hat"}`},
		{agent.Guest, `/find what=7 n=7`, `find {"n":7,"what":"7"}`},
		{agent.Guest, `/find what="a b" n='x'`, `find {"n":"x","what":"a b"}`},
		{agent.Guest, `/find {"what": 1}`, `find {"what": 1}`},
		{agent.Guest, `/find {"what"`, "error: the arguments are not valid JSON"},
		{agent.Guest, "/find what=a b", `error: cannot read "b"`},
		{agent.Owner, "hello", "You said"},
	} {
		if got := agenttest.Ask(t, host, agenttest.From("me", c.level, c.text)); !strings.Contains(got, c.want) {
			t.Errorf("%q got %q, want %q", c.text, got, c.want)
		}
	}
	rig.Equal(t, len(server.Requests()), 2)
	rig.Equal(t, len(server.Requests()[1].Transcript()), 3)

	scheduled := agenttest.From("me", agent.Owner, "/find x")
	scheduled.Origin = "schedule/1"
	rig.Equal(t, agenttest.Ask(t, host, scheduled), "You said: /find x")
}

func TestATakenNameIsRefusedAndNamed(t *testing.T) {
	host := agenttest.Host(t, slash.New())
	slash.Add(host, slash.Command{Name: "Help", Help: "another's"})
	rig.Equal(t, strings.Contains(agenttest.Ask(t, host, agenttest.From("me", agent.Owner, "/help")), "another's"), false)
	fault := host.Status().Health[0]
	rig.Equal(t, fault.Part+": "+string(fault.Condition), "command /Help: failed")
}

func TestACommandThatHangsHarmsNoOther(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		host := agenttest.Host(t, slash.New())
		slash.Add(host, slash.Command{Name: "stuck", Run: func(context.Context, *agent.Turn, string) (string, error) {
			<-t.Context().Done()
			return "", nil
		}})
		for _, want := range []string{"/stuck hung", "/stuck hung", "/stuck still hangs"} {
			_, err := host.Ask(t.Context(), agenttest.From("me", agent.Owner, "/stuck"))
			rig.WantError(t, err, want)
		}
		_, err := host.Ask(t.Context(), agenttest.From("me", agent.Owner, "/help"))
		rig.Check(t, err)
		rig.Equal(t, len(host.Status().Health), 1)
		rig.Equal(t, host.Status().Health[0].Part, "plugin /stuck")
	})
}
