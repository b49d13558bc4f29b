package model

import (
	"errors"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"example.com/peep/agent"
	"example.com/peep/internal/rig"
	"example.com/peep/internal/rig/modeltest"
	"example.com/peep/internal/tokens"
	"example.com/peep/tape"
)

func (d *device) context() int {
	limit, _ := agent.Lookup[tokens.Limit](d.host)
	return limit()
}

func refuse(status int, body string) modeltest.Reply {
	return modeltest.Steps(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(status) }, modeltest.Raw(body))
}

func TestOverflowIsToldAtOnce(t *testing.T) {
	const unknown = 32000
	long := agent.Request{Entries: []tape.Entry{user(strings.Repeat("long ", 3000))}}
	for _, c := range []struct {
		reply modeltest.Reply
		size  int
	}{
		{modeltest.Fail(400, "Your input exceeds the context window of this model."), unknown},
		{modeltest.Fail(400, "This endpoint's maximum context length is 16384 tokens."), 16384},
		{modeltest.Fail(400, "prompt is too long: 21000 tokens > 20000 maximum"), 20000},
		{modeltest.Fail(400, "This model's maximum prompt length is 131072"), unknown}, // more than is configured
		{modeltest.Fail(400, "Please reduce the length of the messages or completion."), unknown},
		{modeltest.Fail(400, "Range of input length should be [1, 30720]"), 30720},
		{modeltest.Fail(400, "the prompt is longer than the context length currently available to the model"), unknown},
		{modeltest.Fail(500, "prompt too long; exceeded max context length"), unknown},
		{refuse(400, `[{"error":{"message":"The input token count (9) exceeds the maximum number of tokens allowed"}}]`), unknown},
		{refuse(400, `{"error":{"message":"the request exceeds the available context size","n_prompt_tokens":9000,"n_ctx":4096}}`), 4096},
		{refuse(400, `{"error":{"message":"Provider returned error","metadata":{"raw":"Input is too long"}}}`), unknown},
		{refuse(413, "<html>"), unknown},
		{refuse(400, ""), unknown},
		{modeltest.Data(`{"error":{"message":"no","code":"context_length_exceeded"}}`), unknown},
		{modeltest.Data(`{"choices":[{"finish_reason":"length"}]}`), unknown},
	} {
		main, spare := modeltest.New(t, c.reply), modeltest.New(t)
		d := setUp(t, pair, main.URL, spare.URL)
		if _, err := d.Complete(t.Context(), long, func(string) {}); !errors.Is(err, agent.ErrOverflow) {
			t.Errorf("no overflow in %v", err)
		}
		rig.Equal(t, len(main.Requests())+len(spare.Requests()), 1)
		rig.Equal(t, d.context(), c.size)
	}
}

func TestWhatOnlyLooksLikeAnOverflow(t *testing.T) {
	for _, reply := range []modeltest.Reply{
		modeltest.Fail(429, "too many tokens"), modeltest.Fail(413, "Request too large on tokens per minute"),
		refuse(413, "<html>"), refuse(400, ""),
	} {
		resp, err := setUp(t, pair, modeltest.New(t, always(reply)...).URL, modeltest.New(t).URL).hello(t)
		rig.Check(t, err)
		rig.Equal(t, resp.Model, "spare")
	}
}

func fingerprint(name string) modeltest.Reply {
	return modeltest.Data(`{"system_fingerprint":"` + name + `"}`)
}

func TestSizeIsAskedOfServersThatTellIt(t *testing.T) {
	for path, c := range map[string]struct {
		sign modeltest.Reply
		body string
	}{
		"/props":     {modeltest.Header("Server", "llama.cpp"), `{"default_generation_settings":{"n_ctx":SIZE}}`},
		"/api/ps":    {fingerprint("fp_ollama"), `{"models":[{"name":"other","context_length":999},{"name":"m:latest","context_length":SIZE}]}`},
		"/v1/models": {fingerprint("vllm-0.30.0"), `{"data":[{"id":"m","max_model_len":SIZE}]}`},
	} {
		server := modeltest.New(t, always(modeltest.Steps(c.sign, modeltest.Say("Hi.")))...)
		var asked atomic.Int32
		server.Mux.HandleFunc("GET "+path, func(w http.ResponseWriter, r *http.Request) {
			modeltest.Raw(strings.Replace(c.body, "SIZE", []string{"4096", "65536"}[asked.Add(1)-1], 1))(w, r)
		})
		d := setUp(t, at, server.URL)
		d.say(t, "one")
		d.say(t, "two")
		rig.Equal(t, d.context(), 4096)
		wantIn(t, d.health().Detail, "its context is 4096 tokens, set by its ")

		rig.Check(t, d.start(t, at, server.URL))
		rig.Equal(t, d.context(), 4096)
		d.say(t, "it has grown")
		rig.Equal(t, d.context(), 32000)
	}
}

func TestOthersAreAskedNothingMore(t *testing.T) {
	for _, provider := range []string{"", "OpenRouter"} {
		server := modeltest.New(t)
		server.Mux.HandleFunc("/", func(_ http.ResponseWriter, r *http.Request) { t.Errorf("asked for %s", r.URL) })
		d := setUp(t, at+", provider: %q, context: 9000", server.URL, provider)
		d.say(t, "hello")
		rig.Equal(t, d.context(), 9000)
	}
}

func TestLimitFollowsTheServerInUse(t *testing.T) {
	main := modeltest.New(t, modeltest.Fail(401, "no"))
	d := setUp(t, pair, main.URL, modeltest.New(t, modeltest.Fail(400, "maximum context length is 2048 tokens")).URL)
	_, err := d.hello(t)
	rig.Equal(t, errors.Is(err, agent.ErrOverflow), true)
	rig.Equal(t, d.context(), 2048)
	d.now = d.now.Add(time.Minute)
	rig.Equal(t, d.context(), 32000)
}

func TestOllamaCutsAPromptSilently(t *testing.T) {
	read := func(n int) modeltest.Reply { return modeltest.Steps(modeltest.Usage(n, 1), modeltest.Say("Hi.")) }
	d := setUp(t, at+", provider: Ollama", modeltest.New(t, read(6500), read(4090)).URL)
	d.say(t, strings.Repeat("word ", 6000))
	rig.Equal(t, d.health().Condition, agent.OK)
	d.say(t, "more")
	rig.Equal(t, d.health().Condition, agent.Failed)
	wantIn(t, d.health().Detail, "read only 4090 tokens of about 10", "OLLAMA_CONTEXT_LENGTH")
	rig.Equal(t, d.context(), 4090)
}

func TestServerThatRefusesToolsIsAskedWithout(t *testing.T) {
	for _, refusal := range []modeltest.Reply{
		modeltest.Fail(400, "registry.ollama.ai/library/m:latest does not support tools"),
		modeltest.Fail(500, "tools param requires --jinja flag"),
		modeltest.Fail(404, "No endpoints found that support tool use."),
		modeltest.Fail(400, "`tool calling` is not supported with this model"),
	} {
		server := modeltest.New(t, modeltest.Call("clock", "{}"), refusal, modeltest.Say("Noon."))
		d := setUp(t, at, server.URL)
		rig.Equal(t, d.say(t, "time?"), "Noon.")
		d.say(t, "remembered")
		wantIn(t, d.health().Detail, "refuses tools")
		d.now = d.now.Add(time.Hour)
		d.say(t, "mended")
		rig.Equal(t, strings.Contains(d.health().Detail, "tools"), false)

		var offered []int
		for _, r := range server.Requests() {
			offered = append(offered, len(r.Tools))
		}
		rig.Equal(t, offered, []int{1, 1, 0, 0, 1})
		rig.Equal(t, len(server.Requests()[2].Messages), 1)
		wantIn(t, server.Requests()[2].Last(), "time?", `<result tool="clock"`)
		rig.Equal(t, d.pauses, nil)
	}
}

func TestRefusedExtrasAreGivenUp(t *testing.T) {
	server := modeltest.New(t,
		modeltest.Fail(400, "Unknown field stream_options"),
		modeltest.Fail(400, "reasoning_effort does not support 'none'"),
		modeltest.Fail(400, "reasoning_effort is not supported with this model"))
	d := setUp(t, at+", provider: Groq", server.URL)
	for range 2 {
		_, err := d.turn(t, agent.Message{Text: "hello", Spoken: true})
		rig.Check(t, err)
	}
	var sent []string
	for _, r := range server.Requests() {
		sent = append(sent, r.ReasoningEffort+r.Field("stream_options"))
	}
	rig.Equal(t, sent, []string{`none{"include_usage":true}`, "none", "low", "", ""})
}
