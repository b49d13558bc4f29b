package broker

import (
	"encoding/json"
	"strings"
	"testing"

	"go.uber.org/goleak"

	"example.com/peep/agent"
	"example.com/peep/channels/web"
	"example.com/peep/internal/rig"
	"example.com/peep/internal/rig/modeltest"
	"example.com/peep/internal/rig/mqtttest"
	"example.com/peep/internal/rig/peeptest"
)

func TestMain(m *testing.M) {
	rig.Isolate()
	// paho's calls take half a minute to give up on a lost connection, and cannot be cancelled.
	goleak.VerifyTestMain(m, goleak.IgnoreAnyFunction("os/signal.loop"), goleak.IgnoreTopFunction("github.com/eclipse/paho%2emqtt%2egolang.(*client).Publish"))
}

const prefix = "peep/hall/"

// home is a running peep with its own broker and its page, on free ports.
type home struct {
	t     *testing.T
	model *modeltest.Server
	peep  *peeptest.Peep
	run   *peeptest.Running
	addr  string
}

func newHome(t *testing.T, config string, more ...func() agent.Plugin) *home {
	t.Parallel()
	h := &home{t: t, model: modeltest.New(t), addr: "127.0.0.1:" + rig.FreePort(t)}
	h.peep = peeptest.New(t, "name: hall\nweb: 0\nbroker: "+h.addr+"\n"+h.model.Config()+config, append(more, New, web.New)...)
	h.start()
	return h
}

func (h *home) start() {
	h.run = h.peep.Start()
	h.run.Log.Expect(h.t, "broker ok", "web ok")
}

func (h *home) restart() {
	rig.Check(h.t, h.run.Stop())
	h.start()
}

// app is a paired phone.
type app struct {
	pairing
	*mqtttest.Broker
	t      *testing.T
	client *mqtttest.Client
}

func (h *home) pair(name string) *app {
	a := &app{t: h.t}
	rig.Check(h.t, json.Unmarshal([]byte(h.peep.Do("pair", "--json", name)), &a.pairing))
	a.Broker = mqtttest.At(h.t, strings.TrimPrefix(a.URL, "mqtt://"), a.Username, a.Password)
	return a
}

func (a *app) connect() *app {
	a.client = a.Subscribe(prefix+"out/"+a.Username, prefix+"result/"+a.Username)
	return a
}

// answer is a reply or a result.
type answer struct {
	Text, Question string
	Error          any
	Value          json.RawMessage
}

func (a *app) next() (got answer) {
	a.t.Helper()
	payload := a.client.Next().Payload
	rig.Check(a.t, json.Unmarshal([]byte(payload), &got))
	return got
}

func (a *app) ask(payload string) answer {
	a.t.Helper()
	a.client.Publish(prefix+"in/"+a.Username, payload)
	return a.next()
}

// call gives a command's value as JSON, or "error: " and why there is none.
func (a *app) call(command, args string) string {
	a.t.Helper()
	a.client.Publish(prefix+"call/"+a.Username, `{"id":1,"command":"`+command+`","args":`+args+`}`)
	got := a.next()
	if why, failed := got.Error.(string); failed {
		return "error: " + why
	}
	return string(got.Value)
}

func contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%.600q lacks %q", text, part)
		}
	}
}
