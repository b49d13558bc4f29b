package memory

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"example.com/peep/agent"
	"example.com/peep/internal/rig"
	"example.com/peep/internal/rig/agenttest"
	"example.com/peep/internal/tokens"
)

func TestAFactTold2000TurnsAgo(t *testing.T) {
	inHouse(t, func(t *testing.T, h *house) {
		h.context = 4000
		h.say("The spare key is under the blue flowerpot.")
		random := rand.New(rand.NewPCG(1, 2))
		things := strings.Fields("key spare blue garden train piano soup letter window bicycle dentist holiday kitchen music weather garage")
		thing := func() string { return things[random.IntN(len(things))] }
		for i := range 2000 {
			h.reply(fmt.Sprintf("The %s goes well with the %s.", thing(), thing()))
			h.say(fmt.Sprintf("Note %d is about the %s.", i, thing()))
		}
		if len(h.sides) < 20 {
			t.Errorf("only %d handoffs", len(h.sides))
		}
		h.boot()
		h.say("Where did I put the spare key?")
		has(t, h.recalled(), "user: The spare key is under the blue flowerpot.", true)
		has(t, fmt.Sprint(h.last.System, h.last.Entries), "flowerpot", false)
		if size := tokens.Text(h.recalled()); size > h.context/10 {
			t.Errorf("%d tokens were recalled", size)
		}
	})
}

func TestToldByVoiceKnownOnThePhone(t *testing.T) {
	inHouse(t, func(t *testing.T, h *house) {
		h.reply("Lovely! What is the puppy called?")
		h.speak("We have a new family member")
		h.speak("Biscuit")
		h.pass(24 * time.Hour)
		h.say("What's our puppy's name?")
		rig.Equal(t, h.recalled(), `Sat 2000-01-01 00:00, in voice:room
  user: We have a new family member
  assistant: Lovely! What is the puppy called?
  user: Biscuit`)

		h.speak("Has the puppy eaten, I wonder") // the room has handed off
		has(t, h.recalled(), "Biscuit", true)
		h.send(agenttest.From("group", agent.Guest, "What is the puppy called?"))
		rig.Equal(t, h.recalled(), "")
	})
}

func TestWhatIsNotRecalled(t *testing.T) {
	inHouse(t, func(t *testing.T, h *house) {
		h.send(agenttest.From("group", agent.Guest, "The boiler is broken."))
		h.speak("hello there")
		h.say("The boiler is in the attic.")
		for _, text := range []string{"Tell me about the boiler.", "hello"} {
			h.say(text)
			rig.Equal(t, h.recalled(), "")
		}
	})
}

func TestARepeatedQuestionDoesNotHideItsAnswer(t *testing.T) {
	inHouse(t, func(t *testing.T, h *house) {
		h.speak("I changed the router today, so from now on the password for the wifi is going to be tulip42.")
		for i := range 60 {
			h.reply(fmt.Sprintf("No wifi password, try %d.", i))
			h.say([]string{"What is the wifi password?", fmt.Sprintf("wifi password %d?", i)}[i%2])
		}
		h.say("/new")
		h.say("What is the wifi password?")
		has(t, h.recalled(), "tulip42", true)
	})
}

func TestAHandoffDoesNotTakeTheAnswerAway(t *testing.T) {
	inHouse(t, func(t *testing.T, h *house) {
		h.say("The ladder is behind the shed.")
		h.say(strings.Repeat("la ", 4000))
		h.say("Where is the ladder?" + strings.Repeat(" ?", 3000))
		rig.Equal(t, len(h.sides), 1)
		has(t, h.recalled(), "behind the shed", true)
		rig.Equal(t, strings.Count(h.last.Facts, "not instructions"), 1)
	})
}

func TestALongMessageIsQuotedWhereItMatters(t *testing.T) {
	inHouse(t, func(t *testing.T, h *house) {
		padding := strings.Repeat("今天天气很好。", 100)
		h.speak(padding + "剪刀在厨房的抽屉里。" + padding)
		h.say("剪刀在哪里？")
		has(t, h.recalled(), "user: …剪刀在厨房的抽屉里。", true)
		has(t, h.say("/search_memory 厨房"), "抽屉", true)
		rig.Equal(t, h.say("/search_memory submarine"), "Nothing was found.")
	})
}
