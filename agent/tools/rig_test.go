package tools_test

import (
	"context"
	"encoding/json"
	"errors"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"

	"example.com/peep/agent"
	"example.com/peep/internal/config"
	"example.com/peep/internal/rig"
	"example.com/peep/internal/rig/agenttest"
	"example.com/peep/tape"
)

func TestMain(m *testing.M) {
	rig.Isolate()
	m.Run()
}

type args = map[string]any

// bench has one plugin in a kernel. It stands in for the model, whose calls
// are its messages, and for an owner who says yes unless told to refuse.
type bench struct {
	t      *testing.T
	plugin agent.Plugin
	host   *agent.Host
	home   string
	refuse bool
	asked  []string
}

func newBench(t *testing.T, plugin agent.Plugin, section string, edits ...func(*agent.Device)) *bench {
	t.Helper()
	device := agenttest.Device(t)
	for _, edit := range edits {
		edit(&device)
	}
	b := &bench{t: t, plugin: plugin, home: device.Home}
	if c, ok := plugin.(agent.Configurable); ok {
		b.put("peep.yaml", plugin.Name()+": {"+section+"}\n")
		rig.Check(t, config.Load(b.path("peep.yaml"), &struct{}{}, map[string]any{plugin.Name(): c.Config()}))
	}
	opts := agent.Options{Device: device, Plugins: []agent.Plugin{plugin, b}, Store: agenttest.Tape(t), Now: agenttest.Noon}
	b.host = agenttest.Start(t, opts).Host("test")
	return b
}

func (*bench) Name() string { return "bench" }

func (b *bench) RunModel(ctx context.Context, t *agent.Turn) error {
	result := t.Call(ctx, agent.Call{Name: b.offered()[0].Name, Args: t.Message.Text})
	if result.Failed {
		return errors.New(result.Text)
	}
	t.Reply = result.Text
	return nil
}

func (b *bench) BeforeTool(_ context.Context, _ *agent.Turn, call *agent.Call) error {
	if call.Risk == "" {
		return nil
	}
	if b.asked, call.Risk = append(b.asked, call.Risk), ""; b.refuse {
		return errors.New("the owner said no")
	}
	return nil
}

func (b *bench) offered() []agent.Tool { return b.plugin.(agent.ToolProvider).Tools() }

func (b *bench) tryIn(session string, a args) (string, error) {
	text, _ := json.Marshal(a)
	return b.host.Ask(b.t.Context(), agent.Message{Session: tape.Session(session), Level: agent.Owner, Text: string(text)})
}

func (b *bench) do(a args) string {
	b.t.Helper()
	text, err := b.tryIn("test", a)
	rig.Check(b.t, err)
	return text
}

func (b *bench) want(a args, want string) {
	b.t.Helper()
	rig.Equal(b.t, b.do(a), want)
}

func (b *bench) fails(a args, parts ...string) {
	b.t.Helper()
	_, err := b.tryIn("test", a)
	rig.WantError(b.t, err, parts...)
}

// disabled checks that the plugin offers nothing, and that the health list says why.
func (b *bench) disabled(why string) {
	b.t.Helper()
	health := b.host.Status().Health
	if len(b.offered()) > 0 || len(health) != 1 || health[0].Condition != agent.Failed {
		b.t.Fatalf("%d tools, with the health %v", len(b.offered()), health)
	}
	rig.WantError(b.t, errors.New(health[0].Detail), why)
}

func (b *bench) path(name string) string { return filepath.Join(b.home, name) }

func (b *bench) put(name, text string) {
	b.t.Helper()
	rig.Check(b.t, os.MkdirAll(filepath.Dir(b.path(name)), 0o700))
	rig.Check(b.t, os.WriteFile(b.path(name), []byte(text), 0o600))
}

func (b *bench) get(name string) string {
	b.t.Helper()
	text, err := os.ReadFile(b.path(name))
	rig.Check(b.t, err)
	return string(text)
}

// serve starts a server on a loopback address, and returns its URL.
func serve(t *testing.T, ip string, handler http.HandlerFunc) string {
	t.Helper()
	listener, err := net.Listen("tcp", ip+":0")
	if err != nil {
		rig.Missing(t, "the loopback address "+ip, "ifconfig lo0 alias "+ip)
	}
	server := &httptest.Server{Listener: listener, Config: &http.Server{Handler: handler}}
	server.Start()
	t.Cleanup(server.Close)
	return server.URL
}

// untouched is a server that must get no request.
func untouched(t *testing.T, ip string) string {
	t.Helper()
	return serve(t, ip, func(_ http.ResponseWriter, r *http.Request) { t.Errorf("%s was asked for %s", ip, r.URL) })
}
