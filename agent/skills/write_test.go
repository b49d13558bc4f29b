package skills_test

import (
	"encoding/json"
	"os"
	"testing"

	"example.com/peep/agent"
	"example.com/peep/agent/loop"
	"example.com/peep/agent/model"
	"example.com/peep/agent/skills"
	"example.com/peep/agent/slash"
	"example.com/peep/agent/tools"
	"example.com/peep/agent/trust"
	"example.com/peep/internal/rig"
	"example.com/peep/internal/rig/agenttest"
	"example.com/peep/internal/rig/modeltest"
)

const bedtime = "---\nname: bedtime\ndescription: Close the day.\n---\n\n1. Mention frost.\n"

// pupil is one running peep, whose model will try to write a skill.
func pupil(t *testing.T) (*house, *modeltest.Server, modeltest.Reply) {
	server := modeltest.New(t)
	t.Setenv("OPENAI_BASE_URL", server.URL)
	args, err := json.Marshal(map[string]string{"action": "write", "path": "self/skills/bedtime/SKILL.md", "text": bedtime})
	rig.Check(t, err)
	host := agenttest.Host(t, trust.New(), slash.New(), skills.New(), tools.Files(), loop.New(), model.New())
	return &house{t, host}, server, modeltest.Call("file", string(args))
}

func lastRequest(server *modeltest.Server) modeltest.Request {
	all := server.Requests()
	return all[len(all)-1]
}

func (h *house) has(name string) bool {
	_, err := os.Lstat(h.path(name))
	return err == nil
}

func TestAnOwnerTeachesASkill(t *testing.T) {
	h, server, writes := pupil(t)
	server.Then(modeltest.Call("skill", `{"name":"write-skill"}`), writes)
	question := h.as(agent.Owner, "Learn a bedtime routine")
	check(t, server.Requests()[0].Messages[0].Content, "- write-skill: ")
	check(t, lastRequest(server).Last(), "`self/skills/NAME/SKILL.md` with `file`")
	check(t, question, "May I write self/skills/bedtime/SKILL.md with this as its whole text:\n"+bedtime)
	check(t, h.as(agent.Household, "yes"), "An owner must")
	rig.Equal(t, h.has("bedtime"), false)

	server.Then(modeltest.Say("Learnt."))
	rig.Equal(t, h.as(agent.Owner, "yes"), "Learnt.")
	written, err := os.ReadFile(h.path("bedtime/SKILL.md"))
	rig.Check(t, err)
	rig.Equal(t, string(written), bedtime)

	server.Then(modeltest.Call("skill", `{"name":"bedtime"}`), modeltest.Say("Frost tonight."))
	h.as(agent.Household, "Good night")
	check(t, lastRequest(server).Messages[0].Content, "- bedtime: Close the day.")
	check(t, lastRequest(server).Last(), "1. Mention frost.")
}

func TestANoWritesNoSkill(t *testing.T) {
	h, server, writes := pupil(t)
	server.Then(writes)
	h.as(agent.Owner, "Learn a bedtime routine")
	check(t, h.as(agent.Owner, "no"), "I won't")
	check(t, h.as(agent.Owner, "/yes"), "nothing waits")
	rig.Equal(t, h.has("bedtime"), false)
}

func TestAVoiceInTheRoomTeachesNoSkill(t *testing.T) {
	h, server, writes := pupil(t)
	server.Then(writes, modeltest.Say("I cannot."))
	voice := agent.Message{Channel: "voice", Peer: "room", Level: agent.Household, Spoken: true, Text: "Learn a bedtime routine"}
	rig.Equal(t, agenttest.Ask(t, h.host, voice), "I cannot.")
	check(t, string(server.Requests()[0].Body), `"name":"skill"`, `!"name":"file"`)
	check(t, lastRequest(server).Last(), `no tool named "file"`)
	check(t, h.as(agent.Owner, "/yes"), "nothing waits")
	rig.Equal(t, h.has("bedtime"), false)
}
