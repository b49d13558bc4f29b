package broker

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"example.com/peep/agent"
	"example.com/peep/agent/schedule"
	"example.com/peep/agent/steer"
	"example.com/peep/agent/trust"
	"example.com/peep/audio"
	"example.com/peep/channels/voice"
	"example.com/peep/internal/rig"
	"example.com/peep/internal/rig/agenttest"
	"example.com/peep/internal/rig/modeltest"
	"example.com/peep/internal/rig/speechtest"
)

func TestHistoryComesInPagesOfWholeTurns(t *testing.T) {
	h := newHome(t, "")
	h.model.Then(modeltest.Call("clock", "{}"), modeltest.Say("Late."), modeltest.Fail(401, "no"))
	ada := h.pair("ada").connect()
	for i := range 40 {
		ada.ask(fmt.Sprint(i))
	}
	type turn struct {
		Asked, Text string
		Tools       []string
		Error       bool
	}
	var all []turn
	for before := 0; len(all) == 0 || before > 0; {
		var page struct {
			Turns  []turn
			Before int
		}
		rig.Check(t, json.Unmarshal([]byte(ada.call("history", fmt.Sprintf(`{"limit":33,"before":%d}`, before))), &page))
		all, before = append(page.Turns, all...), page.Before
	}
	rig.Equal(t, len(all), 40)
	rig.Equal(t, []turn{all[0], all[39]}, []turn{{"0", "Late.", []string{"clock"}, false}, {"39", "You said: 39", nil, false}})
	rig.Equal(t, all[1].Error, true)
	rig.Equal(t, ada.call("history", `{"session":"voice:room"}`), `{"turns":[]}`)
}

func TestYesIsForOneQuestion(t *testing.T) {
	opened := make(chan string, 2)
	door := agenttest.Tools{{
		Name: "unlock", Risk: func(c agent.Call) string { return "unlock " + c.Args },
		Run: func(_ context.Context, c agent.Call) (string, error) { opened <- c.Args; return "open", nil },
	}}
	h := newHome(t, "", trust.New, func() agent.Plugin { return door })
	h.model.Then(modeltest.Call("unlock", `"front"`), modeltest.Call("unlock", `"back"`), modeltest.Say("It is open."))
	ada := h.pair("ada").connect()
	events := ada.Subscribe(prefix + "event")
	stale, fresh := ada.ask("front").Question, ada.ask("no, the back").Question
	rig.Equal(t, events.Next().Payload, `{"event_type":"question"}`)
	contains(t, ada.call("questions", "null"), fresh, "May I unlock", "phone:ada")
	if stale != fresh {
		contains(t, ada.call("yes", `{"code":"`+stale+`"}`), "answered or dropped")
	}
	ada.client.Publish(prefix+"call/ada", `{"command":"yes","args":{"code":`+fresh+`}}`)
	rig.Equal(t, ada.next().Text+ada.next().Text, "It is open.")
	rig.Equal(t, []string{<-opened, ada.call("questions", "null")}, []string{`"back"`, "[]"})
}

func TestStop(t *testing.T) {
	h, asked := newHome(t, "", steer.New), make(chan struct{})
	h.model.Then(modeltest.Steps(modeltest.Signal(asked), modeltest.Until(nil)))
	ada := h.pair("ada").connect()
	ada.client.Publish(prefix+"in/ada", "think")
	<-asked
	ada.client.Publish(prefix+"call/ada", "stop")
	contains(t, ada.next().Text+ada.next().Text+ada.next().Text, "stopped, as asked", "Stopped.")
}

func TestAFileIsWrittenOnlyOverWhatWasRead(t *testing.T) {
	h := newHome(t, "")
	path := filepath.Join(h.peep.Home, "soul.md")
	rig.Check(t, os.WriteFile(path, []byte("\uFEFFBe kind.\r\n"), 0o600))
	ada := h.pair("ada").connect()
	var files []struct{ Name, Text, Version string }
	rig.Check(t, json.Unmarshal([]byte(ada.call("files", "null")), &files))
	rig.Equal(t, []string{files[0].Name, files[0].Text}, []string{"SOUL.md", "Be kind.\n"})
	write := func(name, text string) string {
		return ada.call("files.write", fmt.Sprintf(`{"name":%q,"text":%q,"version":%q}`, name, text, files[0].Version))
	}
	contains(t, write("SOUL.md", "Be a pirate."), `"version"`)
	contains(t, write("SOUL.md", "Be dull."), "has changed since")
	contains(t, write("../peep.yaml", "x"), "cannot be edited")
	contains(t, write("USER.md", strings.Repeat("x", 65<<10)), "up to 64 KiB")
	contains(t, write("HEARTBEAT.md", strings.Repeat("x", 8<<10+1)), "up to 8 KiB")
	saved, _ := os.ReadFile(path)
	rig.Equal(t, string(saved), "Be a pirate.")
}

func TestTimers(t *testing.T) {
	ada := newHome(t, "", schedule.New).pair("ada").connect()
	contains(t, ada.call("timers.start", `{"duration":"soon"}`), "error: ")
	ada.call("timers.start", `{"duration":"10 minutes","name":"tea"}`)
	var timers []struct{ ID, Text string }
	rig.Check(t, json.Unmarshal([]byte(ada.call("timers", "null")), &timers))
	rig.Equal(t, timers[0].Text, "tea")
	ada.call("timers.cancel", `{"id":"`+timers[0].ID+`"}`)
	rig.Equal(t, ada.call("timers", "null"), "[]")
}

func TestVolumeAndMuteLastThroughARestart(t *testing.T) {
	h := newHome(t, "voice: {mic: off, speaker: off}", voice.New)
	ada := h.pair("ada").connect()
	state := ada.Sub(prefix + "state")
	ada.Pub(prefix+"set/volume", "30.0\r\n")
	ada.Pub(prefix+"set/mute", "on")
	state.Await(t, `"volume":30,"muted":true`)
	contains(t, ada.call("set.volume", `"NaN"`), "from 0 to 100")
	h.restart()
	ada.Sub(prefix+"state").Await(t, `"volume":30,"muted":true`)
}

func TestAPhotoAndSound(t *testing.T) {
	wyoming := speechtest.Protocols()[0]
	stt, tts := speechtest.Recogniser(t, wyoming, speechtest.Reply{Text: "What is it?"}), speechtest.Synthesiser(t, wyoming)
	h := newHome(t, fmt.Sprintf("voice: {mic: off, speaker: off, stt: {url: %q}, tts: {url: %q}}", stt.URL, tts.URL), voice.New)
	h.model.Then(modeltest.Say("A cat."), modeltest.Say("It is a cat. ", "A black one."))
	ada := h.pair("ada").connect()
	ada.client.Publish(prefix+"media/ada/in", "{\"text\":\"Look\"}\r\nGIF89a\n\x00")
	rig.Equal(t, ada.next().Text, "A cat.")
	contains(t, h.model.Requests()[0].Field("messages"), "data:image/gif;base64,R0lGODlhCgA=")

	stream, sound := ada.Sub(prefix+"stream/ada", "-t", prefix+"status"), ada.Subscribe(prefix+"media/ada/out")
	stream.Await(t, "online")
	ada.client.Publish(prefix+"media/ada/in", "{\"id\":7}\n"+string(audio.EncodeWAV(speechtest.Tone(), 44100)))
	stream.Await(t, `{"reply_to":7,"heard":"What is it?"}`)
	for range 2 {
		head, wav, _ := strings.Cut(sound.Next().Payload, "\n")
		rig.Equal(t, head, `{"reply_to":7,"type":"audio/wav"}`)
		_, err := audio.DecodeWAV(io.NopCloser(bytes.NewReader([]byte(wav))))
		rig.Check(t, err)
	}
	rig.Equal(t, tts.Texts(), []string{"It is a cat.", "A black one."})
}

func TestSoundKeepsItsPlaceAndCanBeStopped(t *testing.T) {
	heard := make(chan struct{})
	stt := speechtest.Recogniser(t, speechtest.Wyoming, speechtest.Reply{Text: "first", Wait: heard}, speechtest.Reply{Hang: true})
	h := newHome(t, fmt.Sprintf("voice: {mic: off, speaker: off, stt: {url: %q}}", stt.URL), voice.New, steer.New)
	ada, sound := h.pair("ada").connect(), "{\"listen\":false}\n"+string(audio.EncodeWAV(speechtest.Tone(), 16000))
	ada.client.Publish(prefix+"media/ada/in", sound)
	ada.client.Publish(prefix+"in/ada", `{"text":"second","wait":true}`)
	ada.call("history", "null") // so both have come
	close(heard)
	rig.Equal(t, []string{ada.next().Text, ada.next().Text}, []string{"You said: first", "You said: second"})

	ada.client.Publish(prefix+"media/ada/in", sound)
	ada.client.Publish(prefix+"call/ada", "stop")
	for ada.next().Text != "stopped, as asked" {
		continue
	}
	rig.Equal(t, len(h.model.Requests()), 2)
}
