package model

import (
	"fmt"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"

	"example.com/peep/agent"
	"example.com/peep/internal/rig"
	"example.com/peep/internal/rig/agenttest"
	"example.com/peep/internal/rig/modeltest"
	"example.com/peep/tape"
)

func TestMain(m *testing.M) {
	rig.Isolate()
	m.Run()
}

const key = "sk-very-secret"

func user(text string) tape.Entry { return tape.Entry{Kind: tape.Message, Role: tape.User, Text: text} }

func setUp(t *testing.T, edit func(*settings)) *plugin {
	p := New().(*plugin)
	edit(&p.config)
	agenttest.Host(t, p)
	return p
}

func at(url string) func(*settings) {
	return func(s *settings) { s.address = address{URL: url, Key: key, Name: "m"} }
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
			resp, err := setUp(t, at(modeltest.New(t, modeltest.Raw(c.body)).URL)).hello(t)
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
		"cut or garbled":           modeltest.Raw(`data: {"choices":[{"del`),
		"overloaded":               modeltest.Raw(": hm\n" + `data: {"error":{"message":"overloaded"}}` + "\n\ndata: [DONE]\n"),
		"out of memory":            modeltest.Raw(`{"error":"out of memory"}`),
		"limit of 128 KiB":         modeltest.Say(strings.Repeat("la ", 50000)),
		"where the key may not go": http.RedirectHandler(elsewhere.URL+"/chat/completions", http.StatusTemporaryRedirect).ServeHTTP,
	} {
		p := setUp(t, at(modeltest.New(t, reply).URL))
		resp, err := p.hello(t)
		rig.WantError(t, err, "model server 127.0.0.1:", want)
		rig.Equal(t, resp.Calls, nil)
		rig.Equal(t, p.host.Status().Health[0].Detail, err.Error())

		_, err = p.hello(t)
		rig.Check(t, err)
		rig.Equal(t, p.host.Status().Health[0].Condition, agent.OK)
	}
	rig.Equal(t, len(elsewhere.Requests()), 0)
}

func TestSilentServerMeetsTheDeadline(t *testing.T) {
	for _, reply := range []modeltest.Reply{modeltest.Until(nil), modeltest.Steps(modeltest.Text("Hi"), modeltest.Until(nil))} {
		_, err := setUp(t, func(s *settings) { s.URL, s.Timeout = modeltest.New(t, reply).URL, 50*time.Millisecond }).hello(t)
		rig.WantError(t, err, "sent nothing for 50ms", "model.timeout")
	}
}

func TestDeadServer(t *testing.T) {
	l, err := net.Listen("tcp", "127.0.0.1:0")
	rig.Check(t, err)
	rig.Check(t, l.Close())
	_, err = setUp(t, at("http://me:"+key+"@"+l.Addr().String()+"/v1")).hello(t)
	rig.WantError(t, err, "cannot be reached", "model.url")
	rig.Equal(t, strings.Contains(err.Error(), key), false)
}

func TestFallbackAnswersUntilSomethingIsSaid(t *testing.T) {
	main, spare := modeltest.New(t, modeltest.Fail(500, "down"), modeltest.Text("Half")), modeltest.New(t)
	p := setUp(t, func(s *settings) { at(main.URL)(s); s.Fallback = []address{{URL: spare.URL, Name: "spare"}} })
	resp, err := p.hello(t)
	rig.Check(t, err)
	rig.Equal(t, resp.Model, "spare")
	_, err = p.hello(t)
	rig.WantError(t, err, "hung up")
	rig.Equal(t, len(spare.Requests()), 1)
	rig.Equal(t, spare.Requests()[0].Header.Get("Authorization"), "")
}

func TestEnvironmentsKeyGoesOnlyToItsServer(t *testing.T) {
	own, other := modeltest.New(t), modeltest.New(t)
	t.Setenv("OPENAI_BASE_URL", own.URL+"/")
	t.Setenv("OPENAI_API_KEY", key+"\n")
	for _, url := range []string{"", other.URL} {
		_, err := setUp(t, func(s *settings) { s.URL = url }).hello(t)
		rig.Check(t, err)
	}
	rig.Equal(t, own.Requests()[0].Header.Get("Authorization"), "Bearer "+key)
	rig.Equal(t, other.Requests()[0].Header.Get("Authorization"), "")
}

func TestUnnamedModelIsLookedUp(t *testing.T) {
	server := modeltest.New(t, modeltest.Fail(404, "model not found"))
	server.Mux.Handle("GET /v1/models", modeltest.Raw(`{"data":[{"id":"nomic-embed-text"},{"id":"qwen3"}]}`))
	p := setUp(t, func(s *settings) { s.URL = server.URL })
	for range 2 {
		resp, err := p.hello(t)
		rig.Check(t, err)
		rig.Equal(t, resp.Model, "qwen3")
	}
	rig.Equal(t, len(server.Requests()), 3)
}

func TestLongHistoryLosesWholeTurns(t *testing.T) {
	server := modeltest.New(t)
	entries := []tape.Entry{{Kind: tape.Anchor, Text: "They like tea."}}
	for i := range 200 {
		entries = append(entries, user(fmt.Sprint("question ", i)),
			tape.Entry{Kind: tape.ToolCall, Call: "a", Turn: fmt.Sprint(i), Name: "clock", Text: "{}"},
			tape.Entry{Kind: tape.ToolCall, Call: "lost", Turn: fmt.Sprint(i), Name: "clock", Text: "{}"},
			tape.Entry{Kind: tape.ToolResult, Call: "a", Turn: fmt.Sprint(i)},
			tape.Entry{Kind: tape.ToolResult, Call: "orphan"})
	}
	p := setUp(t, func(s *settings) { s.URL, s.Context = server.URL, 512 })
	_, err := p.Complete(t.Context(), agent.Request{System: "Be brief.", Entries: entries}, func(string) {})
	rig.Check(t, err)
	req := server.Requests()[0]
	rig.Equal(t, req.Messages[0].Content, "Be brief.\n\nSummary of the conversation so far:\nThey like tea.")
	rig.Equal(t, req.Transcript()[:4], []string{"user: question 192", "assistant: <clock {}><clock {}>", "tool: done", "tool: error: outcome unknown"})
}
