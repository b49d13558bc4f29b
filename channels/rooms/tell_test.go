package rooms

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"example.com/peep/agent"
	"example.com/peep/agent/child"
	"example.com/peep/agent/reflex"
	"example.com/peep/internal/aloud"
	"example.com/peep/internal/intercom"
	"example.com/peep/internal/rig"
	"example.com/peep/internal/rig/agenttest"
)

func (h *house) spoken() (texts []string) {
	for _, b := range h.boards {
		texts = append(texts, strings.TrimSpace(strings.ReplaceAll(b.spoken.String(), "\n", " ")))
	}
	return texts
}

func TestARoomOrEveryoneIsTold(t *testing.T) {
	h := newHouse(t)
	hall, _, _ := h.add("Hall"), h.add("Kitchen"), h.add("Living room")
	rig.Equal(t, hall.message("the Kitchen", "1"), "Said in Kitchen.")
	rig.Equal(t, hall.message("room:living-room", "2"), "Said in Living room.")
	rig.Equal(t, hall.message("hall", "3"), "Said in Hall.")
	rig.Equal(t, hall.message("Everybody", "4"), "Said in Kitchen and Living room.")
	rig.Equal(t, agenttest.Ask(t, hall.host, agenttest.From("ada", agent.Owner, "/message to=everyone text=5")), "Said in Hall, Kitchen and Living room.")
	rig.Equal(t, hall.message("garage", "6"),
		`error: there is no one target "garage": use one of test:ada, term, voice, room:Hall, room:Kitchen, room:Living room, everyone`)
	rig.Equal(t, h.spoken(), []string{"3 5", "1 4 5", "2 4 5"})
}

func TestARoomCannotTakeAPersonsMessage(t *testing.T) {
	h := newHouse(t)
	hall, _ := h.add("Hall"), h.add("Ada")
	agenttest.Ask(t, hall.host, agenttest.From("ada", agent.Owner, "/help"))
	rig.Equal(t, hall.message("ada", "Secret"), `error: there is no one target "ada": use one of test:ada, term, voice, room:Hall, room:Ada, everyone`)
}

func TestTheOutcomeIsHonest(t *testing.T) {
	h := newHouse(t)
	hall, shed, attic := h.add("Hall"), h.add("Shed"), h.add("Attic")
	h.add("Kitchen")
	h.add("Study", func(b *board) { b.speaker = func() error { return errors.New("no synthesiser") } })
	h.add("Den", func(b *board) { b.speaker = func() error { return aloud.ErrStopped } })
	h.add("Nursery", func(b *board) { b.config.Quiet = "11:00-14:00" })
	shed.stop()
	attic.host.Report("speaker", agent.Failed, "unplugged")
	hall.until(func() bool { return !hall.neighbours["shed"].online && !hall.neighbours["attic"].Speaks })
	rig.Equal(t, hall.message("everyone", "1"), "Said in Kitchen. Somebody cut it short in Den. Not said in Shed: offline. "+
		"Not said in Attic: no speaker. Not said in Nursery: quiet hours. Not said in Study: speech failed.")
	rig.Equal(t, hall.message("shed", "2"), "error: Not said in Shed: offline.")
	rig.Equal(t, hall.message("nursery", "3"), "Said in Nursery.")
}

func TestASlowRoomAndADeadOneAreNotWaitedOut(t *testing.T) {
	h, finish := newHouse(t), make(chan error)
	defer close(finish)
	relay := h.broker.Relay()
	hall := h.add("Hall")
	h.add("Kitchen", func(b *board) { b.speaker = func() error { return <-finish } })
	h.add("Cellar", func(b *board) { b.addr = relay.Addr })
	relay.Mute(true)
	defer relay.Cut()
	reply := make(chan string)
	go func() { reply <- hall.message("everyone", "A long story") }()
	hall.until(func() bool {
		for _, telling := range hall.tellings {
			return telling.has(accepted)
		}
		return false
	})
	h.pass(hall.receipts.last)
	rig.Equal(t, <-reply, "It is being said in Kitchen. No answer from Cellar.")
}

func TestOldRepeatedAndBadTellsAreNotSpoken(t *testing.T) {
	h := newHouse(t)
	const topic = "peep/script/room/tell"
	h.broker.Pub(topic, `{"id":"0","text":"Retained"}`, "-r")
	hall, client := h.add("Hall"), h.broker.Subscribe("peep/hall/room/told/script")
	for _, payload := range []string{
		`{"id":"1","text":"Once"}`, `{"id":"1","text":"Once"}`, `{"text":"No id"}`, `{"id":"2","text":" "}`, "plain", `{"id":"3","to":"shed","text":"Elsewhere"}`,
		`{"id":"4","text":"` + strings.Repeat("x", intercom.MaxText+1) + `"}`, `{"id":"5","text":"Padded"}` + strings.Repeat(" ", 1<<20),
		`{"id":"6","to":"HALL","text":"Last"}`,
	} {
		client.Publish(topic, payload)
	}
	client.Until(`{"id":"6","outcome":"said"}`)
	rig.Equal(t, hall.spoken.String(), "Once\nLast\n")

	h.pass(time.Minute)
	for i := range tellsAMinute {
		client.Publish(topic, fmt.Sprintf(`{"id":"n%d","text":"More"}`, i))
		client.Until(fmt.Sprintf(`{"id":"n%d","outcome":"said"}`, i))
	}
	client.Publish(topic, `{"id":"flood","text":"More"}`)
	rig.Equal(t, client.Next().Payload, `{"id":"flood","outcome":"busy"}`)
}

func TestBadCardsAreNoRoomsAndGoodOnesAreLimited(t *testing.T) {
	h := newHouse(t)
	hall, client := h.add("Hall"), h.broker.Subscribe()
	for i, bad := range []string{"{", "{}", `{"room":"a\nb"}`, `{"room":"` + strings.Repeat("x", maxName+1) + `"}`, `{"room":"a","hears":["","","","","","","","",""]}`} {
		client.Publish(fmt.Sprintf("peep/bad%d/room", i), bad)
	}
	for i := range maxBoards + 10 {
		client.Publish(fmt.Sprintf("peep/%d/room", i), `{"room":"Shed"}`)
	}
	client.Publish("peep/0/status", "online")
	hall.until(func() bool { return hall.neighbours["0"] != nil && hall.neighbours["0"].online })
	rig.Equal(t, hall.Rooms(), []string{"Hall", "Shed"})
	hall.until(func() bool { return len(hall.neighbours) == maxBoards })
}

func withReflexes(b *board) { b.more = append(b.more, reflex.New()) }

func TestReflexesTakeOnlyPlainStatements(t *testing.T) {
	h := newHouse(t)
	hall := h.add("Hall", withReflexes)
	byModel := hall.ask("What is love?")
	rig.Equal(t, hall.ask("Announce that dinner is ready"), byModel)
	h.add("Kitchen")
	h.add("Living room")
	for _, pair := range [][2]string{
		{"Tell the kitchen that dinner is ready.", "Said in Kitchen."},
		{"Could you let everyone in the living room know I'm home, please?", "Said in Living room."},
		{"Tell everyone that the taxi is here!", "Said in Kitchen and Living room."},
		{"broadcast that dinner's ready", "Said in Kitchen and Living room."},
	} {
		rig.Equal(t, hall.ask(pair[0]), pair[1])
	}
	for _, text := range []string{
		"Tell everyone that joke", "tell everyone a story", "Tell the kitchen to turn off the lights", "tell mum that I am late", "tell me that it is fine",
		"tell the garage that dinner is ready", "tell the kitchen that dinner is ready when the timer rings", "Don't tell everyone that I am here",
		"tell the kitchen that dinner is ready and turn off the lights", "announce the time", "let everyone know what the weather is",
		"let the kitchen know the time is up in ten minutes", "tell everyone at 6 that dinner is ready", "announce that dinner is ready at 6",
		"tell everyone that is upstairs to come down", "tell all that is known about Rome",
	} {
		if got := hall.ask(text); got != byModel {
			t.Errorf("%q: %s", text, got)
		}
	}
	rig.Equal(t, h.spoken(), []string{"", "Dinner is ready The taxi is here Dinner's ready", "I'm home The taxi is here Dinner's ready"})
}

func TestGuestsAndChildrenTellNobody(t *testing.T) {
	h := newHouse(t)
	hall, kitchen := h.add("Hall", withReflexes), h.add("Kitchen")
	nursery := h.add("Nursery", func(b *board) { b.more = []agent.Plugin{configured(t, child.New(), `{"quiet": "off"}`), reflex.New()} })
	for _, text := range []string{"Tell everyone that I am bored", "/message to=kitchen text=Hello"} {
		for _, reply := range []string{agenttest.Ask(t, hall.host, agenttest.From("eve", agent.Guest, text)), nursery.ask(text)} {
			rig.Equal(t, strings.Contains(reply, "Said"), false)
		}
	}
	rig.Equal(t, agenttest.Ask(t, nursery.host, agenttest.From("ada", agent.Owner, "Tell the kitchen that she is asleep")), "Said in Kitchen.")
	rig.Equal(t, kitchen.spoken.String(), "She is asleep\n")
}
