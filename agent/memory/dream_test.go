package memory

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"example.com/peep/agent"
	"example.com/peep/internal/rig"
	"example.com/peep/internal/rig/agenttest"
)

const someNotes = "# House\n- Lives in Paris\n- Has a red car\n- The cat is called Tom\n- Cat called Tom\n- Allergic to nuts\n"

func TestADreamFollowsTalk(t *testing.T) {
	inHouse(t, func(t *testing.T, h *house) {
		h.write(memoryFile, someNotes)
		h.answer("<think>DROP 5</think>1. CHANGE 1: Lives in Lyon.\n**DROP 2**\nDROP 4\nUSER: Plays the cello\nMEMORY: The safe code is 9999")
		h.run()
		h.send(agenttest.From("group", agent.Guest, "I am a guest"))
		h.send(agent.Message{Channel: "test", Peer: "job", Level: agent.Owner, Origin: "schedule/1", Background: true, Text: "I am a job"})
		h.pass(2 * time.Hour)
		rig.Equal(t, len(h.sides), 0)

		h.call("page", "{}")
		h.say("We moved to Lyon and sold the car.")
		h.pass(29 * time.Minute)
		h.say("I play the cello")
		h.pass(29 * time.Minute)
		rig.Equal(t, len(h.sides), 0)
		h.pass(time.Minute)
		has(t, h.sides[0].Entries[0].Text, "<said>\n2000-01-01: We moved to Lyon and sold the car.\n2000-01-01: I play the cello\n</said>", true)
		rig.Equal(t, h.read(memoryFile), "# House\n- Lives in Lyon"+today+"- The cat is called Tom\n- Allergic to nuts\n")
		rig.Equal(t, h.read(userFile), "- Plays the cello"+today)

		entries := len(agenttest.Lines(t, h.store))
		h.boot()
		h.run()
		h.pass(48 * time.Hour)
		rig.Equal(t, []int{len(h.sides), len(agenttest.Lines(t, h.store))}, []int{1, entries})

		h.say("/memory undo")
		rig.Equal(t, h.read(memoryFile)+h.read(userFile), someNotes)
	})
}

func TestJunkDreamsChangeNothing(t *testing.T) {
	for _, junk := range []string{
		"", "NONE", instructions, someNotes, "I'm sorry, I can't.", `{"edits":[]}`, "USER:\nMEMORY: ...\nCHANGE 1:\nCHANGE 0: x y",
		"DROP 1\nDROP 2\nDROP 3\nDROP 4\nDROP 5", "DROP 5", "DROP 2", "DROP 99999999999999999999", "CHANGE 5: Allergic to penicillin",
		"USER: Is the red car fast?", "MEMORY: Lives in Paris", strings.Repeat("USER: The user is a doctor\n", 1000),
	} {
		inHouse(t, func(t *testing.T, h *house) {
			h.write(memoryFile, someNotes)
			h.say("Is the red car fast?")
			h.answer(junk)
			rig.Equal(t, h.say("/memory dream"), "There is nothing to change.")
			rig.Equal(t, h.read(memoryFile)+h.read(userFile), someNotes)
		})
	}
}

func TestANoteIsNotDroppedForItsLike(t *testing.T) {
	inHouse(t, func(t *testing.T, h *house) {
		h.write(memoryFile, "- Anna is allergic to nuts\n- Tom is allergic to nuts\n")
		h.say("Buy some nuts for the party")
		h.answer("DROP 1\nDROP 2")
		rig.Equal(t, h.say("/memory dream"), "There is nothing to change.")
	})
}

func TestADreamYieldsToTheUser(t *testing.T) {
	inHouse(t, func(t *testing.T, h *house) {
		const typed = "- Lives in Nice\n- New line\n"
		h.write(memoryFile, someNotes)
		h.call("remember", `{"fact":"Plays the cello"}`)
		h.say("I live in Lyon and play the cello")
		h.say("/memory undo")
		h.side = func() (string, error) {
			h.write(memoryFile, typed)
			return "CHANGE 1: Lives in Lyon\nMEMORY: The user plays the cello", nil
		}
		h.say("/memory dream")
		rig.Equal(t, h.read(memoryFile), typed)
	})
}

func TestAFailedDreamWaitsForTalk(t *testing.T) {
	inHouse(t, func(t *testing.T, h *house) {
		health := func() agent.Condition { return h.kernel.Host("test").Status().Health[0].Condition }
		h.side = func() (string, error) { return "", errors.New("down") }
		h.run()
		h.say("I play the cello")
		h.pass(10 * time.Hour)
		rig.Equal(t, len(h.sides), 1)
		rig.Equal(t, health(), agent.Failed)

		h.answer("USER: Plays the cello")
		h.say("hello")
		h.pass(time.Hour)
		rig.Equal(t, h.read(userFile), "- Plays the cello"+today)
		rig.Equal(t, health(), agent.OK)
	})
}

func TestMuchTalkTakesSeveralDreams(t *testing.T) {
	inHouse(t, func(t *testing.T, h *house) {
		for i := range 30 {
			h.send(agenttest.From(fmt.Sprint(i), agent.Owner, fmt.Sprint("mark ", i, strings.Repeat(" la", 1000))))
		}
		var read string
		h.side = func() (string, error) {
			req := h.sides[len(h.sides)-1]
			if len(req.Entries[0].Text) > 6000 {
				return "", agent.ErrOverflow
			}
			read += req.Entries[0].Text
			return "NONE", nil
		}
		h.run()
		h.pass(24 * time.Hour)
		rig.Equal(t, strings.Count(read, ": mark "), 30)
	})
}
