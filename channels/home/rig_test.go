package home

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	paho "github.com/eclipse/paho.mqtt.golang"

	"example.com/peep/agent"
	"example.com/peep/agent/child"
	"example.com/peep/agent/trust"
	"example.com/peep/channels/mqtt"
	"example.com/peep/internal/home"
	"example.com/peep/internal/rig"
	"example.com/peep/internal/rig/mqtttest"
	"example.com/peep/internal/rig/peeptest"
)

func TestMain(m *testing.M) {
	rig.Isolate()
	os.Exit(m.Run())
}

// site is a peep whose model is down, a real broker, and a client that plays the devices.
type site struct {
	*peeptest.Peep
	t       testing.TB
	broker  *mqtttest.Broker
	client  paho.Client
	sent    chan string // what peep publishes, other than questions
	running *peeptest.Running
	plugin  *plugin // of `peep run`
}

func newSite(t testing.TB, config string, more ...func() agent.Plugin) *site {
	s := &site{t: t, broker: mqtttest.Start(t), sent: make(chan string, 4096)}
	config += s.broker.Config() + fmt.Sprintf("model: {url: 'http://127.0.0.1:%s/v1', name: down}\n", rig.FreePort(t))
	s.Peep = peeptest.New(t, config, append(more, child.New, trust.New, mqtt.New, func() agent.Plugin {
		p := New()
		if s.plugin == nil {
			s.plugin = p.(*plugin)
		}
		return p
	})...)
	s.connect()
	return s
}

func (s *site) connect() {
	client := paho.NewClient(paho.NewClientOptions().AddBroker("tcp://" + s.broker.Addr).SetAutoReconnect(false))
	s.client = client
	s.wait(client.Connect())
	s.t.Cleanup(func() { client.Disconnect(100) })
}

func (s *site) wait(token paho.Token) {
	s.t.Helper()
	token.Wait()
	rig.Check(s.t, token.Error())
}

// hear sends what comes on those topics from now on to s.sent.
func (s *site) hear(filters ...string) {
	for _, filter := range filters {
		s.wait(s.client.Subscribe(filter, 0, func(_ paho.Client, m paho.Message) {
			if !m.Retained() {
				s.sent <- m.Topic() + " " + string(m.Payload())
			}
		}))
	}
}

// next waits for what peep publishes.
func (s *site) next() string {
	s.t.Helper()
	select {
	case m := <-s.sent:
		return m
	case <-time.After(time.Minute):
		s.t.Fatal("peep sent nothing")
		return ""
	}
}

func (s *site) retain(topic, payload string) { s.wait(s.client.Publish(topic, 1, true, payload)) }
func (s *site) tell(topic, payload string)   { s.wait(s.client.Publish(topic, 1, false, payload)) }

// start returns once the running peep has all that is retained.
func (s *site) start() {
	s.plugin = nil
	s.running = s.Start()
	s.list()
}

func (s *site) list(flags ...string) (l listing) {
	s.t.Helper()
	rig.Check(s.t, json.Unmarshal([]byte(s.Do(append([]string{"home", "list", "--json"}, flags...)...)), &l))
	return l
}

// lines sums up each device as "kind: capabilities = state", with a ! on those that can be set.
func (l listing) lines() map[string]string {
	lines := map[string]string{}
	for _, d := range l.Devices {
		var names []string
		for _, c := range d.Capabilities {
			if names = append(names, c.Name); c.Settable {
				names[len(names)-1] += "!"
			}
		}
		lines[d.Name] = strings.TrimSuffix(fmt.Sprintf("%s: %s = %s", kindOf(&d), strings.Join(names, " "), d.Say(d.State)), " = ")
	}
	return lines
}

func (l listing) faults() (text string) {
	for _, p := range l.Problems {
		text += p.What + ": " + p.Why + "\n"
	}
	return text
}

// until waits for the running peep's house to come to a state.
func (s *site) until(reached func(*home.House) bool) {
	s.t.Helper()
	ctx, cancel := context.WithTimeout(s.t.Context(), time.Minute)
	defer cancel()
	for changes := s.plugin.house.Subscribe(ctx, 1); !reached(s.plugin.house); {
		if _, open := <-changes; !open {
			s.t.Fatalf("the house did not come to that:\n%s", s.Do("home", "list", "--all"))
		}
	}
}

func (s *site) untilState(name, capability string, v any) {
	s.t.Helper()
	s.until(func(h *home.House) bool {
		found := h.Find(home.Query{Name: name})
		return len(found) == 1 && (capability == "" || found[0].State[capability] == v || capability == home.Available && found[0].Offline != v)
	})
}

func (s *site) ask(text string) string {
	out, err := s.Try("", "ask", text)
	if err != nil {
		return "error: " + err.Error()
	}
	return strings.TrimSpace(out)
}

func setting(name, to string) string {
	return "/home_set " + home.SetArgs{Devices: []string{name}, To: to}.Call().Args
}

// exchange asks for something. Each step is "> topic payload" that peep must send, or "< topic payload" that the device answers.
func (s *site) exchange(text, reply string, steps ...string) {
	s.t.Helper()
	replied := make(chan string, 1)
	go func() { replied <- s.ask(text) }()
	for _, step := range steps {
		if topic, payload, _ := strings.Cut(step[2:], " | "); step[0] == '<' {
			s.tell(topic, payload)
			continue
		}
		select {
		case got := <-s.sent:
			rig.Equal(s.t, got, strings.Replace(step[2:], " | ", " ", 1))
		case <-time.After(time.Minute):
			s.t.Fatalf("%s sent nothing, and said: %s", text, <-replied)
		}
	}
	contains(s.t, <-replied, reply)
}

func contains(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in:\n%s", part, text)
		}
	}
}

func data(t testing.TB, parts ...string) string {
	text, err := os.ReadFile(filepath.Join(rig.Data(t, "home"), filepath.Join(parts...)))
	rig.Check(t, err)
	return string(text)
}

// replay retains the recorded messages that pass, with their topics as edit leaves them.
func (s *site) replay(folder string, edit func(label, topic string) string) {
	var messages []struct {
		Case, Topic string
		Payload     json.RawMessage
	}
	rig.Check(s.t, json.Unmarshal([]byte(data(s.t, folder, "messages.json")), &messages))
	for _, m := range messages {
		payload := string(m.Payload)
		_ = json.Unmarshal(m.Payload, &payload) // an object stays as it is
		if topic := edit(m.Case, m.Topic); topic != "" && !strings.HasSuffix(topic, "/set") && !strings.HasSuffix(topic, "/get") {
			s.retain(topic, payload)
		}
	}
}

func (s *site) zigbeeHome(folder, base string) {
	s.retain(base+"/bridge/devices", data(s.t, folder, "bridge-devices.json"))
	s.retain(base+"/bridge/groups", data(s.t, folder, "bridge-groups.json"))
	s.replay(folder, func(_, topic string) string { return strings.Replace(topic, "zigbee2mqtt", base, 1) })
}

const (
	plug    = `[{"type":"switch","features":[{"type":"binary","name":"state","property":"state","access":7,"value_on":"ON","value_off":"OFF"}]}]`
	contact = `[{"type":"binary","name":"contact","property":"contact","access":1,"value_on":false,"value_off":true},` +
		`{"type":"enum","name":"action","property":"action","access":1,"values":["single"]}]`
)

// zigbeeDevice is an entry of bridge/devices.
func zigbeeDevice(n int, name, exposes string) string {
	quoted, _ := json.Marshal(name)
	return fmt.Sprintf(`{"ieee_address":"0x%016x","friendly_name":%s,"type":"Router","definition":{"exposes":%s}}`, n, quoted, exposes)
}

func (s *site) zigbee(entries ...string) {
	s.retain("zigbee2mqtt/bridge/devices", "["+strings.Join(entries, ",")+"]")
}
