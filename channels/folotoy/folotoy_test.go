package folotoy

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"example.com/peep/agent"
	"example.com/peep/agent/child"
	"example.com/peep/agent/notify"
	"example.com/peep/agent/schedule"
	"example.com/peep/agent/steer"
	"example.com/peep/agent/trust"
	"example.com/peep/internal/rig"
	"example.com/peep/internal/rig/agenttest"
	"example.com/peep/internal/rig/modeltest"
	"example.com/peep/internal/rig/mqtttest"
	"example.com/peep/internal/rig/peeptest"
)

func TestMain(m *testing.M) {
	rig.Isolate()
	m.Run()
}

const (
	key  = "s3cret-key"
	bear = "{name: bear, sn: SN1, key: " + key + "}"
)

// nursery is a peep, and the toys' side of a real broker.
type nursery struct {
	*peeptest.Peep
	t       *testing.T
	model   *modeltest.Server
	broker  *mqtttest.Broker
	relay   *mqtttest.Relay // on peep's way to the broker
	toys    *mqtttest.Client
	running *peeptest.Running
	plugin  *plugin
	elapsed atomic.Int64
}

func newNursery(t *testing.T, broker *mqtttest.Broker, section string) *nursery {
	n := &nursery{t: t, model: modeltest.New(t), broker: broker, relay: broker.Relay()}
	n.toys = broker.Subscribe("/openapi/folotoy/+/thing/command/callAck", "/openapi/folotoy/+/thing/event/post")
	unlock := agenttest.Echo("unlock")
	unlock.Level, unlock.Risk = agent.Household, func(agent.Call) string { return "unlock the door" }
	n.Peep = peeptest.New(t, "", steer.New, child.New, trust.New, schedule.New, notify.New, func() agent.Plugin { return agenttest.Tools{unlock} }, func() agent.Plugin {
		p := New().(*plugin)
		p.now = func() time.Time { return agenttest.Noon().Add(time.Duration(n.elapsed.Load())) }
		if p.config.API = "http://" + n.relay.Addr; n.running == nil {
			n.plugin = p
		}
		return p
	})
	n.Configure(fmt.Sprintf("%schild: {name: Mia, channels: none, quiet: off}\nfolotoy: {url: %q, %s}", n.model.Config(), n.relay.Addr, section))
	return n
}

func (n *nursery) start(toys ...string) *nursery {
	n.running = n.Start()
	for _, toy := range toys {
		n.running.Log.Expect(n.t, "folotoy:"+toy+" ok")
	}
	return n
}

func withBear(t *testing.T) *nursery {
	return newNursery(t, mqtttest.Start(t), "toys: "+bear).start("bear")
}

func topic(sn string) string { return "/openapi/folotoy/" + sn + "/thing/command/call" }

func input(id int, text string) string {
	return fmt.Sprintf(`{"msgId":%d,"identifier":"chat_input","inputParams":{"text":%q,"recording_id":%d}}`, id, text, 100+id)
}

func (n *nursery) ask(id int, text string) { n.toys.Publish(topic("SN1"), input(id, text)) }

// hear wants the next messages, each as "SN msgId/order content", with END for the closing chunk.
func (n *nursery) hear(want ...string) {
	n.t.Helper()
	for _, want := range want {
		rig.Equal(n.t, n.next(), want)
	}
}

func (n *nursery) next() string {
	n.t.Helper()
	var m struct {
		MsgID      int
		Identifier string
		OutParams  struct {
			Content, Text string
			Order         int
			Recording     int  `json:"recording_id"`
			Finished      bool `json:"is_finished"`
		}
	}
	got := n.toys.Next()
	rig.Check(n.t, json.Unmarshal([]byte(got.Payload), &m))
	sn, out := strings.Split(got.Topic, "/")[3], m.OutParams
	if strings.HasSuffix(got.Topic, "event/post") {
		rig.Equal(n.t, m.Identifier, "send_notification")
		return sn + " notice " + out.Text
	}
	rig.Equal(n.t, []any{m.Identifier, out.Recording}, []any{"chat_output", 100 + m.MsgID})
	if out.Finished {
		out.Content += "END"
	}
	return fmt.Sprintf("%s %d/%d %s", sn, m.MsgID, out.Order, out.Content)
}

func (n *nursery) notify(text string) {
	n.plugin.host.Deliver(context.Background(), agent.Message{Channel: name, Peer: "bear"}, text)
}

func TestChatInputGetsOrderedChunksAndTheClosingOne(t *testing.T) {
	n := withBear(t)
	heard := make(chan struct{})
	n.model.Then(modeltest.Steps(modeltest.Text("[mood:happy]Once there was a **bear** 🐻. He ", "sl"), modeltest.Until(heard), modeltest.Say("ept.\n- 晚安。")))
	n.broker.Pub(topic("SN1"), `{"msgId":9007199254740993,"identifier":"chat_input","inputParams":{"text":"A story","recording_id":7}}`)
	for i, content := range []string{"Once there was a bear.", "He slept.", "晚安。", ""} {
		rig.Equal(t, n.toys.Next(), mqtttest.Message{Topic: topic("SN1") + "Ack", Payload: fmt.Sprintf(
			`{"identifier":"chat_output","msgId":9007199254740993,"outParams":{"content":%q,"recording_id":7,"order":%d,"is_finished":%t}}`, content, i+1, content == "")})
		if i == 0 {
			close(heard) // only now does the model go on
		}
	}
	rig.Equal(t, n.plugin.host.Status().Mood, "neutral")
}

func TestFailureIsExcusedAndClosed(t *testing.T) {
	n := withBear(t)
	n.model.Then(modeltest.Fail(400, "the secret cause"))
	n.ask(1, "hello")
	n.hear("SN1 1/1 "+sorry("en"), "SN1 1/2 END")
	n.running.Log.Await(t, "the secret cause")
	n.ask(2, strings.Repeat("a", maxQuestion+1))
	n.hear("SN1 2/1 "+sorry("en"), "SN1 2/2 END")
	n.ask(3, " ")
	n.ask(4, "hello")
	n.hear("SN1 3/1 END", "SN1 4/1 You said: hello", "SN1 4/2 END")
	n.running.Log.Await(t, "the limit is 8192")
	n.model.Then(modeltest.Say("Quite."))
	n.ask(5, strings.Repeat("a", maxQuestion))
	n.hear("SN1 5/1 Quite.")
}

// linger starts a reply that never ends.
func (n *nursery) linger(id int) {
	n.model.Then(modeltest.Steps(modeltest.Text("Once upon a time. There"), modeltest.Until(nil)))
	n.ask(id, "a story")
	n.hear(fmt.Sprintf("SN1 %d/1 Once upon a time.", id))
}

func TestNewQuestionClosesTheOldReply(t *testing.T) {
	n := withBear(t)
	n.linger(1)
	n.ask(1, "a story") // a duplicate does not break in
	n.notify("Tea is **ready**! 🍵")
	n.ask(2, "a joke")
	n.hear("SN1 1/2 END", "SN1 2/1 You said: a joke", "SN1 2/2 END", "SN1 notice Tea is ready!")
	n.linger(3)
	rig.Check(t, n.running.Stop())
	n.hear("SN1 3/2 END")
}

func TestOldOddAndRepeatedMessagesArePassedOver(t *testing.T) {
	n := newNursery(t, mqtttest.Start(t), "toys: "+bear)
	n.broker.Pub(topic("SN1"), input(9, "retained"), "-r")
	n.start("bear")
	n.ask(1, "one")
	n.hear("SN1 1/1 You said: one", "SN1 1/2 END")
	for _, payload := range []string{
		input(1, "one"), "", "hello", "[]", "null", `{"identifier":"iwantplay","inputParams":{"text":"x"}}`,
		`{"identifier":"chat_input","inputParams":{"text":5}}`, strings.Repeat("[", 50000), input(8, strings.Repeat("a", 4<<20)),
	} {
		n.toys.Publish(topic("SN1"), payload)
	}
	n.ask(1, "two") // the toy has started again
	n.hear("SN1 1/1 You said: two", "SN1 1/2 END")
	n.elapsed.Add(int64(echoTime + 1))
	n.ask(1, "two")
	n.hear("SN1 1/1 You said: two", "SN1 1/2 END")
	rig.Equal(t, len(n.model.Requests()), 3)
}

func TestFloodIsClosedWithNoModel(t *testing.T) {
	n := withBear(t)
	for id := range burst {
		n.ask(id, "hi")
		n.hear(fmt.Sprintf("SN1 %d/1 You said: hi", id), fmt.Sprintf("SN1 %d/2 END", id))
	}
	for _, wait := range []time.Duration{0, refill - time.Millisecond} {
		n.elapsed.Add(int64(wait))
		n.ask(20, "hi")
		n.hear("SN1 20/1 END")
	}
	n.running.Log.Await(t, "past 10 at once, one is answered every 2s")
	n.elapsed.Add(int64(time.Millisecond))
	n.ask(20, "hi")
	n.hear("SN1 20/1 You said: hi")
}

func TestEachToyHasItsOwnSessionAndLevel(t *testing.T) {
	n := newNursery(t, mqtttest.Start(t), "toys: ["+bear+", {sn: SN2, key: k, child: False}]").start("bear", "SN2")
	n.ask(1, "I am a dragon")
	n.hear("SN1 1/1 You said: I am a dragon", "SN1 1/2 END")
	n.model.Then(modeltest.Steps(modeltest.Text("Let me see."), modeltest.Call("unlock", "{}")))
	n.toys.Publish(topic("SN2"), input(1, "open up"))
	n.hear("SN2 1/1 Let me see.", "SN2 1/2 May I unlock the door?")
	code := strings.Fields(n.next())[7]
	n.hear("SN2 1/4 END")
	for i, parts := range [][]bool{{true, true, false}, {false, false, true}} {
		body := string(n.model.Requests()[i].Body)
		rig.Equal(t, []bool{strings.Contains(body, "Mia"), strings.Contains(body, "dragon"), strings.Contains(body, `"unlock"`)}, parts)
	}

	n.Do("ask", "/yes "+code)
	rig.Equal(t, strings.HasPrefix(n.next(), "SN2 notice "), true)
}

func TestChildsTimerRingsOnTheToy(t *testing.T) {
	n := withBear(t)
	n.model.Then(modeltest.Call("countdown", `{"duration":"1s","name":"teeth"}`), modeltest.Say("Go!"))
	n.ask(1, "time my teeth")
	n.hear("SN1 1/1 Go!", "SN1 1/2 END")
	ring := n.next()
	rig.Equal(t, strings.HasPrefix(ring, "SN1 notice ") && strings.Contains(ring, "teeth"), true)
}

func TestParentReachesAToyThatHasNotTalked(t *testing.T) {
	n := withBear(t)
	n.Do("ask", "/message to=bear text=Dinner!")
	n.hear("SN1 notice Dinner!")
}

func TestWhatWasOwedIsSentAfterAnOutage(t *testing.T) {
	n := withBear(t)
	n.linger(1)
	n.notify("Stale.")
	n.elapsed.Add(int64(shelfLife + 1))
	n.notify("Fresh.")
	n.relay.Cut()
	n.running.Log.Await(t, "no other agent serves this toy")
	n.hear("SN1 1/2 END", "SN1 notice Fresh.")

	n.linger(2)
	for i := range maxNotices + 1 {
		n.notify(fmt.Sprint("Number ", i))
	}
	n.ask(3, "")
	n.hear("SN1 2/2 END", "SN1 3/1 END", "SN1 notice Number 1")
}
