package telegram

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"example.com/peep/agent"
	"example.com/peep/channels/voice"
	"example.com/peep/internal/rig"
	"example.com/peep/internal/rig/modeltest"
	"example.com/peep/internal/rig/peeptest"
	"example.com/peep/internal/rig/speechtest"
	"example.com/peep/internal/rig/telegramtest"
)

func TestOnlyTheAllowedAreAnswered(t *testing.T) {
	w := newWorld(t, "")
	w.start("")
	w.awaitHealth(agent.OK, "@peep_bot; it answers nobody yet")
	w.Say(ada, ada, 1, "/start")
	w.awaitHealth(agent.OK, `user 1 ("User1") wrote and got no answer`)
	w.run.Log.Await(t, "add that id to telegram.allow")

	w.start("1, 2")
	w.Say(eve, eve, 1, "hello")
	w.Update("message", object{"chat": "unreadable"})
	w.Update("edited_message", object{"text": "unasked for"})
	w.Say(ada, ada, 2, "/start")
	for w.Say(ada, ada, 3, "<b>*hi*</b>"); ; {
		got := w.Next() // the first /start comes again if Telegram had not yet been told to forget it
		if !strings.Contains(got.Text, "/timers") {
			rig.Equal(t, got, sent{Chat: ada, Text: "You said: <b>*hi*</b>"})
			break
		}
	}
	rig.Equal(t, len(w.model.Requests()), 1)
}

func TestOthersWordsAreMarked(t *testing.T) {
	w := newWorld(t, "")
	for want, m := range map[string]object{
		"[forwarded] /new":                     {"text": "/new", "forward_origin": object{}},
		`[in reply to "Bins \"today\""] when?`: {"text": "when?", "reply_to_message": object{"text": `Bins "today"`}},
		"yes":                                  {"text": "yes", "reply_to_message": object{"text": "May I?", "from": object{"id": telegramtest.BotID}}},
		"[an attachment that you cannot open] sum this": {"caption": "sum this", "document": object{}},
	} {
		w.Say(ada, ada, 1, "", m)
		w.expect(sent{Chat: ada, Text: "You said: " + want})
	}
	w.Say(ada, ada, 1, "", object{"sticker": object{}})
	w.expectAbout(ada, "but not that")
}

func TestTypingAndStop(t *testing.T) {
	w := newWorld(t, "")
	reached, _ := w.stall()
	w.Say(ada, ada, 1, "think")
	reached()
	rig.Equal(t, <-w.Typing, ada)
	w.Say(ada, ada, 2, "called off while it waits")
	w.Say(ada, ada, 3, "stop")
	w.expectAbout(ada, "stopped, as asked")
	w.expectAbout(ada, "Stopped.")
	w.settle()
	w.start("1, 2")
	w.settle()
}

func TestLongReplies(t *testing.T) {
	for text, want := range map[string][]string{
		"\n\n":                          nil,
		strings.Repeat("茶", 4096):       {strings.Repeat("茶", 4096)},
		"a" + strings.Repeat("😀", 2048): {"a" + strings.Repeat("😀", 2047), "😀"},
		strings.Repeat("a", 3000) + "\n\n" + strings.Repeat("b ", 1000): {strings.Repeat("a", 3000), strings.Repeat("b ", 1000)},
		"a" + strings.Repeat("\n", 9000) + "b":                          {"a", "b"},
	} {
		var got []string
		for _, l := range letters(address{}, 0, text) {
			got = append(got, l.Text)
		}
		rig.Equal(t, got, want)
	}
}

func TestPhotos(t *testing.T) {
	w := newWorld(t, "")
	photo := func(pixels string, side int) object {
		file := w.File([]byte("GIF89a" + pixels))
		file["width"] = side
		return file
	}
	w.model.Otherwise(modeltest.Say("A cat."))
	w.Say(ada, ada, 1, "", object{"caption": "Who?", "photo": []object{photo("small", 90), photo("medium", 1280), photo("large", 2560)}})
	w.expect(sent{Chat: ada, Text: "A cat."})
	if body := string(w.lastRequest().Body); !strings.Contains(body, "[photo] Who?") || !strings.Contains(body, "R0lGODlhbWVkaXVt") {
		t.Errorf("the caption or the medium size is not in %s", body)
	}

	for i := range int64(5) {
		w.Say(ada, ada, i, "", object{"media_group_id": "album", "photo": []object{photo("", 90)}})
	}
	w.expect(sent{Chat: ada, Text: "A cat."})
	rig.Equal(t, strings.Count(string(w.lastRequest().Body), "data:image/gif"), 4)
	w.pauseAfter(5)
	w.expect(sent{Chat: ada, Text: "A cat."})

	for size, want := range map[int]string{maxPhoto: "A cat.", maxPhoto + 1: "over 1.25 MiB"} {
		w.Say(ada, ada, 1, "", object{"photo": []object{photo(strings.Repeat("x", size-len("GIF89a")), 90)}})
		w.expectAbout(ada, want)
	}
	w.Fail("getFile", telegramtest.HangUp)
	w.Say(ada, ada, 1, "", object{"photo": []object{photo("", 90)}})
	w.expectAbout(ada, "send it again")
}

func TestVoiceNotes(t *testing.T) {
	path := filepath.Join(t.TempDir(), "note.ogg")
	rig.Run(t, rig.Program(t, "opusenc", "opus-tools"), "--bitrate", "32", rig.Data(t, "speech/read/jfk.wav"), path)
	note, err := os.ReadFile(path)
	rig.Check(t, err)
	stt := speechtest.Recogniser(t, speechtest.Wyoming, speechtest.Reply{Text: "Ask not."}, speechtest.Reply{}, speechtest.Reply{Error: "out of memory"})
	w := newWorld(t, fmt.Sprintf("voice: {mic: off, speaker: off, stt: {url: %q}}", stt.URL), voice.New)
	for _, want := range []string{"You said: Ask not.", "no words", "out of memory"} {
		w.Say(ada, ada, 1, "", object{"voice": w.File(note)})
		w.expectAbout(ada, want)
	}
	rig.Equal(t, len(stt.Requests()[0].Samples), 11*16000)
	w.Say(ada, ada, 1, "", object{"voice": w.File([]byte(rig.Padded("ID3", maxVoice)))})
	w.expectAbout(ada, "Ogg Opus")
	w.Say(ada, ada, 1, "", object{"voice": w.File(make([]byte, maxVoice+1))})
	w.expectAbout(ada, "2 MiB: send it in parts")
}

func TestFaultsWhileReceiving(t *testing.T) {
	w := newWorld(t, "")
	for want, fault := range map[string]http.HandlerFunc{
		"check telegram.token": telegramtest.Refuse(401, "Unauthorized", nil),
		"deleteWebhook":        telegramtest.Refuse(409, "Conflict: can't use getUpdates method while webhook is active", nil),
		"another program":      telegramtest.Refuse(409, "Conflict: terminated by other getUpdates request", nil),
		"[token]":              telegramtest.Refuse(500, "no /bot42%3Avery-secret here", nil),
		"hung up":              telegramtest.HangUp,
		"(HTTP 302)":           http.RedirectHandler("/portal", http.StatusFound).ServeHTTP,
	} {
		w.Fail("getUpdates", fault)
		w.awaitHealth(agent.Failed, want)
		w.Fail("getUpdates", nil)
		w.settle()
		w.awaitHealth(agent.OK, "")
	}
}

func TestFaultsWhileSending(t *testing.T) {
	w := newWorld(t, "")
	w.Fail("sendMessage 1", telegramtest.Refuse(403, "Forbidden: bot was blocked by the user", nil))
	w.Say(ada, ada, 1, "dropped")
	w.awaitHealth(agent.Failed, "press Start")
	w.Fail("sendMessage 1", func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, "log in to the Wi-Fi", http.StatusForbidden)
	})
	w.Say(ada, ada, 2, "kept")
	w.awaitHealth(agent.Failed, "HTTP 403")
	w.settle()

	limited := time.Now()
	w.Fail("sendMessage 1", telegramtest.Refuse(429, "Too Many Requests: retry after 1", object{"retry_after": 1}))
	w.awaitHealth(agent.Failed, "limiting")
	w.Fail("sendMessage 1", nil)
	w.Say(ada, ada, 3, "behind it")
	w.expect(sent{Chat: ada, Text: "You said: kept"})
	if waited := time.Since(limited); waited < time.Second {
		t.Errorf("it tried again after %s", waited)
	}
	w.expect(sent{Chat: ada, Text: "You said: behind it"})
	w.awaitHealth(agent.OK, "")
}

func TestARestartLosesAndRepeatsNothing(t *testing.T) {
	w := newWorld(t, "")
	reached, _ := w.stall()
	w.Fail("sendMessage", telegramtest.HangUp)
	w.Say(ada, ada, 1, "running")
	reached()
	w.Say(ada, ada, 2, "waiting")
	w.Say(eve, eve, 1, "shows that Telegram has forgotten those")
	w.awaitHealth(agent.OK, "user 9")
	w.bot.host.Deliver(t.Context(), agent.Message{Channel: name, Peer: "2"}, "for one who is then taken off the list")
	w.bot.host.Deliver(t.Context(), agent.Message{Channel: name, Peer: "1"}, "a notice")
	w.start("1")
	w.Fail("sendMessage", nil)
	for _, want := range []string{"a notice", "peep is stopping", "You said: waiting"} {
		w.expectAbout(ada, want)
	}
	rig.Equal(t, len(w.model.Requests()), 2)
}

func TestForgettingReachesWaitingReplies(t *testing.T) {
	w := newWorld(t, "")
	w.Fail("sendMessage", telegramtest.HangUp)
	w.Say(bob, bob, 1, "goes with its session")
	w.awaitHealth(agent.Failed, "")
	for _, text := range []string{"The code is zanzibar.", "Zanzibar is the code. Tea is ready."} {
		w.bot.host.Deliver(t.Context(), agent.Message{Channel: name, Peer: "1"}, text)
	}
	w.peep.Do("tape", "forget", "zanzibar")
	w.peep.Do("tape", "forget", "--session", "telegram:2")
	w.Fail("sendMessage", nil)
	w.expect(sent{Chat: ada, Text: "Tea is ready."})
	w.settle()
}

func TestAReminderArrives(t *testing.T) {
	w := newWorld(t, "")
	w.model.Then(modeltest.Call("timer", `{"duration":"1 second","name":"tea"}`), modeltest.Say("Set."))
	w.Say(ada, ada, 1, "a timer, please")
	w.expectAbout(ada, "Set.")
	w.expectAbout(ada, "tea")
}

func TestAFullOutboxCostsTheBusiestChat(t *testing.T) {
	w := newWorld(t, "")
	w.Fail("sendMessage", telegramtest.HangUp)
	w.bot.host.Deliver(t.Context(), agent.Message{Channel: name, Peer: "2"}, "the oldest")
	w.bot.host.Deliver(t.Context(), agent.Message{Channel: name, Peer: "1"}, "lost"+strings.Repeat("x", maxUnits*maxLetters-len("lost")))
	w.start("1, 2")
	waiting := w.bot.outbox.waiting()
	rig.Equal(t, len(waiting), maxLetters)
	rig.Equal(t, waiting[0].Text, "the oldest") // which, with the parts of the long one, made one too many
	rig.Equal(t, slices.ContainsFunc(waiting, func(l *letter) bool { return strings.HasPrefix(l.Text, "lost") }), false)
}

func TestBadConfig(t *testing.T) {
	for config, want := range map[string]string{
		`{token: "secret/../x", url: "http://127.0.0.1"}`: "@BotFather",
		`{allow: 1, url: "http://127.0.0.1"}`:             "@BotFather",
		`{token: "1:secret", url: "127.0.0.1"}`:           "telegram.url",
		`{allow: "@ada"}`:                                 "whole number",
	} {
		_, err := peeptest.New(t, "telegram: "+config, New).Try("", "ask", "/help")
		if rig.WantError(t, err, want); strings.Contains(err.Error(), "secret") {
			t.Errorf("the token is in %q", err)
		}
	}
}
