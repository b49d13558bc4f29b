package telegram

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"example.com/peep/agent"
	"example.com/peep/agent/memory"
	"example.com/peep/internal/rig"
	"example.com/peep/internal/rig/modeltest"
	"example.com/peep/internal/rig/telegramtest"
)

// member says that a user has changed the bot's place in the family's group.
func (w *world) member(by int64, status string) {
	w.Update("my_chat_member", object{"chat": object{"id": family}, "from": object{"id": by}, "new_chat_member": object{"status": status}})
}

func (w *world) expectOpen(group int64, open bool) {
	w.t.Helper()
	if w.Say(group, eve, 1, "/help@peep_bot"); open {
		w.expectAbout(group, "/stop")
	}
	w.settle()
}

func TestWhichGroupsAreOpen(t *testing.T) {
	w := newWorld(t, "")
	w.member(eve, "member")
	w.Say(family, ada, 1, "only being there opens nothing")
	w.expectOpen(family, false)
	w.awaitHealth(agent.OK, `group -100 ("The Group")`)
	w.member(ada, "member")
	w.expectOpen(family, true)
	w.member(eve, "kicked")
	w.member(eve, "member")
	w.expectOpen(family, false)

	w.Say(family, ada, 1, "/help@peep_bot")
	w.expectAbout(family, "/stop")
	w.Say(family, eve, 2, "", object{"migrate_to_chat_id": -200})
	w.Say(-300, eve, 1, "", object{"migrate_from_chat_id": family})
	w.expectOpen(-200, true)
	w.expectOpen(-300, true)
	w.Say(-300, ada, 2, "", object{"left_chat_member": object{"id": ada}})
	w.expectOpen(-300, false)
}

func TestAGroupIsOpenOnlyWhileItsSponsorIsListed(t *testing.T) {
	w := newWorld(t, "")
	w.member(ada, "member")
	w.Say(eve, eve, 1, "shows that that has been read")
	w.awaitHealth(agent.OK, "user 9")
	w.start("2, -400")
	w.expectOpen(family, false)
	w.expectOpen(-400, true)

	w.Fail("sendMessage -400", telegramtest.Refuse(400, "Bad Request: group chat was upgraded to a supergroup chat", object{"migrate_to_chat_id": -500}))
	w.Say(-400, eve, 1, "/help@peep_bot")
	w.expectAbout(-500, "/stop")
	w.expectOpen(-500, true)
}

func TestWhatCallsOnTheBot(t *testing.T) {
	me := identify(user{ID: 42, Username: "peep_bot"})
	for text, want := range map[string]string{ // "" where it does not
		"@peep_bot, hi":       "hi",
		"well @PEEP_bot?":     "well @PEEP_bot?",
		"你好@peep_bot":         "你好@peep_bot",
		"@peep_bot":           "@peep_bot",
		"@peep_bot /new":      "/new",
		"/clock@Peep_Bot a=b": "/clock a=b",
		"/start@peep_bot":     "/help",
		"/new":                "",
		"/new@other_bot":      "",
		"@peep_bot2 hi":       "",
		"me@peep_bot.example": "",
	} {
		if got, calls := me.read(&message{Text: text}); calls != (want != "") || calls && got != want {
			t.Errorf("%q is read as %q, %t", text, got, calls)
		}
	}
}

func TestABurstIsOneTurn(t *testing.T) {
	w := newWorld(t, "")
	w.member(ada, "member")
	reached, release := w.stall()
	w.Say(family, eve, 1, "not for peep")
	w.Say(family, ada, 2, "@peep_bot pizza?")
	w.Say(family, ada, 3, "or pasta?", object{"date": 121})
	w.Say(family, eve, 4, "nor this", object{"date": 121})
	w.Say(family, 5, 5, "@peep_bot beep", object{"from": object{"id": 5, "is_bot": true}})
	w.Say(family, eve, 6, "soup!", object{"reply_to_message": object{"from": object{"id": telegramtest.BotID}}})
	w.pauseAfter(3)
	reached()
	rig.Equal(t, w.lastRequest().Last(), "User1: pizza?\nUser1: or pasta?\nUser9: soup!")

	w.Say(family, ada, 7, "too late to be part of it")
	w.Say(family, eve, 8, "@peep_bot one")
	w.Say(family, bob, 9, "@peep_bot two")
	w.settle()
	release()
	w.expect(sent{Chat: family, Cites: 6, Text: "At last."})
	w.pauseAfter(2)
	w.expect(sent{Chat: family, Cites: 9, Text: "You said: User9: one\nUser2: two"})

	w.Say(family, eve, 10, "@peep_bot here", object{"is_topic_message": true, "message_thread_id": 7})
	w.pauseAfter(1)
	w.expect(sent{Chat: family, Topic: 7, Cites: 10, Text: "You said: User9: here"})
	rig.Equal(t, len(w.lastRequest().Transcript()), 1)
}

func TestAFloodHoldsUpNobodyElse(t *testing.T) {
	w := newWorld(t, "")
	reached, _ := w.stall()
	w.Say(family, ada, 1, "@peep_bot think")
	w.pauseAfter(1)
	reached()
	for _, more := range []int64{maxWaiting, 1, 200} {
		for i := range more {
			w.Say(family, eve, i, "@peep_bot spam")
		}
		w.settle()
		waiting, err := w.bot.host.Tape().Records(name, inboxKey)
		rig.Check(t, err)
		rig.Equal(t, len(waiting), maxWaiting)
	}
	w.model.Otherwise(modeltest.Say("Hm."))
	w.Say(family, eve, 2, "/stop@peep_bot")
	for w.Next().Text != "Stopped." {
		continue
	}
}

func TestStopOvertakesAWaitingCommand(t *testing.T) {
	w := newWorld(t, "")
	reached, _ := w.stall()
	w.Say(family, ada, 1, "@peep_bot think")
	w.pauseAfter(1)
	reached()
	w.Say(family, eve, 2, "/help@peep_bot")
	w.Say(family, ada, 3, "/Stop@peep_bot")
	for w.Next().Text != "Stopped." {
		continue
	}
}

func TestNothingPrivateReachesAGroup(t *testing.T) {
	w := newWorld(t, "", memory.New)
	rig.Check(t, os.WriteFile(filepath.Join(w.peep.Home, "USER.md"), []byte("The safe's code is 8642."), 0o600))
	w.Say(ada, ada, 1, "The safe is behind the giraffe.")
	w.Next()
	if !strings.Contains(string(w.lastRequest().Body), "8642") {
		t.Error("an owner's own chat lacks USER.md")
	}
	w.model.Then(modeltest.Fail(400, "nas.home is down"))
	w.Say(family, ada, 2, "@peep_bot Where is the safe?")
	w.pauseAfter(1)
	w.expect(sent{Chat: family, Cites: 2, Text: "Sorry, I could not answer that."})
	for _, private := range []string{"8642", "giraffe", "search_memory"} {
		if strings.Contains(string(w.lastRequest().Body), private) {
			t.Errorf("the group's request has %q", private)
		}
	}
	w.Say(family, ada, 3, "/tape@peep_bot safe")
	w.expectAbout(family, "not for the guest level")
}
