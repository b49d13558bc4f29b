package model

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"example.com/peep/agent"
	"example.com/peep/agent/loop"
	"example.com/peep/agent/slash"
	"example.com/peep/agent/tools"
	"example.com/peep/internal/config"
	"example.com/peep/internal/rig"
	"example.com/peep/internal/rig/agenttest"
	"example.com/peep/internal/rig/modeltest"
	"example.com/peep/tape"
)

func TestMain(m *testing.M) {
	rig.Isolate()
	m.Run()
}

const (
	key = "sk-very-secret"
	png = "\x89PNG\r\n\x1a\n"
)

func user(text string) tape.Entry { return tape.Entry{Kind: tape.Message, Role: tape.User, Text: text} }

// device is the plugin in a kernel, with a clock that the test moves.
type device struct {
	*plugin
	store  tape.Store
	now    time.Time
	pauses []time.Duration // that it would have slept
}

func setUp(t testing.TB, format string, args ...any) *device {
	d := &device{store: agenttest.Tape(t), now: agenttest.Noon()}
	rig.Check(t, d.start(t, format, args...))
	return d
}

// start begins a new process on the same tape, with this as the model's section.
func (d *device) start(t testing.TB, format string, args ...any) error {
	d.plugin = New().(*plugin)
	d.sleep = func(_ context.Context, pause time.Duration) error { d.pauses = append(d.pauses, pause); return nil }
	path := filepath.Join(t.TempDir(), "peep.yaml")
	rig.Check(t, os.WriteFile(path, fmt.Appendf(nil, "model: {"+format+"}", args...), 0o600))
	if err := config.Load(path, &struct{}{}, map[string]any{"model": d.Config()}); err != nil {
		return err
	}
	plugins := []agent.Plugin{slash.New(), d.plugin, tools.Clock(), loop.New()}
	k, err := agent.New(agent.Options{Device: agenttest.Device(t), Plugins: plugins, Store: d.store, Now: func() time.Time { return d.now }})
	if err == nil {
		t.Cleanup(k.Close)
	}
	return err
}

// at is the section for one server.
const at = "url: %q, key: " + key + ", name: m"

func (d *device) health() agent.Health { return d.host.Status().Health[0] }

func (d *device) turn(t testing.TB, msg agent.Message) (string, error) {
	msg.Channel, msg.Level = "test", cmp.Or(msg.Level, agent.Owner)
	return d.host.Ask(t.Context(), msg)
}

func (d *device) say(t *testing.T, text string) string {
	t.Helper()
	reply, err := d.turn(t, agent.Message{Text: text})
	rig.Check(t, err)
	return reply
}

func wantIn(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q lacks %q", text, part)
		}
	}
}

func (p *plugin) hello(t *testing.T) (agent.Response, error) {
	var said string
	resp, err := p.Complete(t.Context(), agent.Request{Entries: []tape.Entry{user("hello")}}, func(s string) { said += s })
	if err == nil {
		rig.Equal(t, said, resp.Text)
	}
	return resp, err
}

func TestStreamsAsServersSendThem(t *testing.T) {
	const hi, stop = `data: {"choices":[{"delta":{"content":"Hi"}}]}` + "\n\n", `data: {"choices":[{"finish_reason":"stop"}]}`
	calls := func(list string) string {
		return `data: {"choices":[{"delta":{"tool_calls":[` + list + `]}}]}` + "\n\n"
	}
	for name, c := range map[string]struct{ body, want string }{
		"no finish reason":  {hi + "data: [DONE]\n\n", "Hi"},
		"no end mark":       {hi + stop, "Hi"},
		"keep-alives, CRLF": {strings.Repeat(": wait\r\n\r\n", 500) + "data:\r\nevent: x\r\n" + hi + stop, "Hi"},
		"usage, odd types":  {hi + `data: {"created":1.5,"error":null,"choices":[],"usage":{}}` + "\n" + stop, "Hi"},
		"parts":             {`data: {"choices":[{"delta":{"content":[{"type":"thinking","thinking":[]},{"type":"text","text":"Hi"}]}}]}` + "\n" + stop, "Hi"},
		"one piece":         {"{\n\"choices\": [{\"message\": {\"content\": \"Hi\"}}]}", "Hi"},
		"object arguments":  {calls(`{"id":"1","function":{"name":"a","arguments":{"x":1}}}`) + stop, `a{"x":1}`},
		"no arguments":      {calls(`{"id":"1","function":{"name":"a"}}`) + stop, "a{}"},
		"no index, no id":   {calls(`{"function":{"name":"a","arguments":"{}"}},{"function":{"name":"b","arguments":"{}"}}`) + stop, "a{}b{}"},
		"interleaved": {calls(`{"index":0,"id":"1","function":{"name":"a","arguments":"["}},{"index":1,"id":"1","function":{"name":"b","arguments":"{"}}`) +
			calls(`{"index":0,"function":{"arguments":"]"}},{"index":1,"function":{"arguments":"}"}}`) + stop, "a[]b{}"},
	} {
		t.Run(name, func(t *testing.T) {
			resp, err := setUp(t, at, modeltest.New(t, modeltest.Raw(c.body)).URL).hello(t)
			rig.Check(t, err)
			ids := map[string]bool{"": true}
			for _, call := range resp.Calls {
				resp.Text += call.Name + call.Args
				ids[call.ID] = true
			}
			rig.Equal(t, resp.Text, c.want)
			rig.Equal(t, len(ids), 1+len(resp.Calls))
		})
	}
}

func TestFaultsNameCauseAndFix(t *testing.T) {
	elsewhere := modeltest.New(t)
	for want, reply := range map[string]modeltest.Reply{
		"refused the key (HTTP 401: bad key [key]): check model.key": modeltest.Fail(401, "bad\nkey "+key),
		"check model.name":         modeltest.Fail(404, "no such model"),
		"is limiting requests":     modeltest.Fail(429, "slow down"),
		"failed (HTTP 502: <html>": func(w http.ResponseWriter, _ *http.Request) { http.Error(w, "<html>\n</html>", http.StatusBadGateway) },
		"a web page":               modeltest.Raw("<html></html>"),
		"hung up":                  modeltest.Raw(`data: {"choices":[{"delta":{"tool_calls":[{"id":"1","function":{"name":"a","arguments":"{}"}}]}}]}` + "\n"),
		"middle of a tool call":    modeltest.Data(`{"choices":[{"delta":{"tool_calls":[{"id":"1","function":{"name":"a","arguments":"{}"}}]},"finish_reason":"length"}]}`, "[DONE]"),
		"before saying anything":   modeltest.Data(`{"choices":[{"delta":{"reasoning":"Hm"},"finish_reason":"length"}]}`, "[DONE]"),
		"cut or garbled":           modeltest.Raw(`data: {"choices":[{"del`),
		"overloaded":               modeltest.Raw(": hm\n" + `data: {"error":{"message":"overloaded"}}` + "\n\ndata: [DONE]\n"),
		"out of memory":            modeltest.Raw(`{"error":"out of memory"}`),
		"limit of 128 KiB":         modeltest.Say(strings.Repeat("la ", 50000)),
		"where the key may not go": http.RedirectHandler(elsewhere.URL+"/chat/completions", http.StatusTemporaryRedirect).ServeHTTP,
	} {
		p := setUp(t, at+", retries: 0", modeltest.New(t, reply).URL)
		resp, err := p.hello(t)
		rig.WantError(t, err, "model server 127.0.0.1:", want)
		rig.Equal(t, resp.Calls, nil)
		rig.Equal(t, p.health().Detail, err.Error())

		_, err = p.hello(t)
		rig.Check(t, err)
		rig.Equal(t, p.health().Condition, agent.OK)
	}
	rig.Equal(t, len(elsewhere.Requests()), 0)
}

func TestSilentServerMeetsTheDeadline(t *testing.T) {
	for _, reply := range []modeltest.Reply{modeltest.Until(nil), modeltest.Steps(modeltest.Text("Hi"), modeltest.Until(nil))} {
		_, err := setUp(t, at+", timeout: 50ms", modeltest.New(t, reply).URL).hello(t)
		rig.WantError(t, err, "sent nothing for 50ms", "model.timeout")
	}
}

func TestDeadServer(t *testing.T) {
	_, err := setUp(t, at, "http://me:"+key+"@127.0.0.1:"+rig.FreePort(t)+"/v1").hello(t)
	rig.WantError(t, err, "cannot be reached", "model.url")
	rig.Equal(t, strings.Contains(err.Error(), key), false)
}

func TestEnvironmentsKeyGoesOnlyToItsServer(t *testing.T) {
	own, other := modeltest.New(t), modeltest.New(t)
	t.Setenv("OPENAI_BASE_URL", own.URL+"/")
	t.Setenv("OPENAI_API_KEY", key+"\n")
	for _, url := range []string{"", other.URL} {
		_, err := setUp(t, "url: %q", url).hello(t)
		rig.Check(t, err)
	}
	rig.Equal(t, own.Requests()[0].Header.Get("Authorization"), "Bearer "+key)
	rig.Equal(t, other.Requests()[0].Header.Get("Authorization"), "")
}

func TestUnnamedModelIsLookedUp(t *testing.T) {
	server := modeltest.New(t, modeltest.Fail(404, "model not found"))
	server.Mux.Handle("GET /v1/models", modeltest.Raw(`{"data":[{"id":"nomic-embed-text"},{"id":"qwen3"}]}`))
	p := setUp(t, "url: %q", server.URL)
	for range 2 {
		resp, err := p.hello(t)
		rig.Check(t, err)
		rig.Equal(t, resp.Model, "qwen3")
	}
	rig.Equal(t, len(server.Requests()), 3)
}

func TestHistoryIsRepaired(t *testing.T) {
	server := modeltest.New(t)
	_, err := setUp(t, at, server.URL).Complete(t.Context(), agent.Request{System: "Be brief.", Facts: "(Background data: noon)", Entries: []tape.Entry{
		{Kind: tape.Anchor, Text: "They like tea."},
		{Kind: tape.ToolResult, Call: "orphan"},
		{Kind: tape.Message, Role: tape.Assistant, Text: "Shall I look?"},
		user("yes"),
		{Kind: tape.ToolCall, Call: "a", Name: "clock", Text: "[1]"},
		{Kind: tape.ToolCall, Call: "lost", Name: "made up!", Text: "{}"},
		{Kind: tape.ToolResult, Call: "a"},
		{Kind: tape.Message, Role: tape.Assistant, Text: "Half a", Failed: true},
		user("stop"),
		user("please"),
	}}, func(string) {})
	rig.Check(t, err)
	req := server.Requests()[0]
	rig.Equal(t, req.Messages[0].Content, "Be brief.\n\nSummary of the conversation so far:\nThey like tea.")
	rig.Equal(t, req.Transcript(), []string{
		"user: (The conversation goes on.)", "assistant: Shall I look?", "user: yes",
		"assistant: <clock {}><unknown {}>", "tool: done", "tool: error: outcome unknown", "user: stop\n\nplease",
	})
	rig.Equal(t, req.Messages[len(req.Messages)-1].Content, "stop\n\nplease\n\n(Background data: noon)")
}

func TestOverridesHoldForEachServer(t *testing.T) {
	main, spare := modeltest.New(t, modeltest.Fail(401, "no")), modeltest.New(t)
	d := setUp(t, at+`, provider: QWEN, extra: {"top_k": 4, "enable_thinking": true, "stream_options": null},
  fallback: {url: %q, tools: off, extra: '{"seed": 1}'}`, main.URL, spare.URL)
	_, err := d.turn(t, agent.Message{Text: "hello", Spoken: true})
	rig.Check(t, err)
	fields := func(r modeltest.Request) string {
		return fmt.Sprint(r.Field("top_k"), "|", r.Field("enable_thinking"), "|", r.Field("seed"), "|", r.StreamOptions != nil, len(r.Tools))
	}
	rig.Equal(t, fields(main.Requests()[0]), "4|false||false 1")
	rig.Equal(t, fields(spare.Requests()[0]), "||1|true 0")
}

func TestBadSettingsNameTheFix(t *testing.T) {
	for section, want := range map[string]string{
		"provider: olama":               "model.provider is unknown: use one of OpenAI, ",
		"api: v2":                       "use one of chat, responses",
		"extra: hot":                    "line 1: model.extra is not a JSON object",
		"extra: {a: .nan}":              "model.extra is not a JSON object",
		"fallback: {extra: [1]}":        "model.fallback.extra is not a JSON object",
		"fallback: {extra: {model: x}}": `sets "model"`,
	} {
		d := &device{store: agenttest.Tape(t)}
		rig.WantError(t, d.start(t, at+", %s", "http://127.0.0.1:1/v1", section), want)
	}
}
