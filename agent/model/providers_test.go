package model

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"example.com/peep/agent"
	"example.com/peep/agent/model/internal/wire"
	"example.com/peep/internal/remote"
	"example.com/peep/internal/rig"
	"example.com/peep/internal/rig/agenttest"
	"example.com/peep/internal/rig/modeltest"
	"example.com/peep/tape"
)

// recorder is a server that keeps each body as it came, whatever its form.
type recorder struct {
	url    string
	mu     sync.Mutex
	bodies []string
}

// record serves one path. A fault that check finds is refused, and fails the test.
func record(t *testing.T, path string, check func(body []byte) error, script ...modeltest.Reply) *recorder {
	r, mux := &recorder{}, http.NewServeMux()
	mux.HandleFunc("POST /v1"+path, func(w http.ResponseWriter, req *http.Request) {
		body, _ := io.ReadAll(req.Body)
		r.mu.Lock()
		defer r.mu.Unlock()
		r.bodies = append(r.bodies, string(body))
		reply := script[min(len(r.bodies), len(script))-1]
		if err := check(body); err != nil {
			t.Errorf("%v\n%s", err, body)
			reply = modeltest.Fail(400, "malformed")
		}
		reply(w, req)
	})
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	r.url = server.URL + "/v1"
	return r
}

func (r *recorder) last() string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.bodies[len(r.bodies)-1]
}

// provider is one's rules and habits, as its documents and its users' reports give them.
type provider struct {
	takes    string // the fields that it knows, of a body or a message, besides the usual ones
	id       string // the form of a call's id
	rule     func(body sent, m sentMessage, before string) bool
	thinks   []string // deltas ahead of a call
	call     string   // more fields of the call
	replayed string   // what must come back of those
	quick    string
}

type sent struct {
	Tools    *[]any
	Messages []sentMessage
}

type sentMessage struct {
	Role, Name string
	Content    any
	Reasoning  *string `json:"reasoning_content"`
	Answers    string  `json:"tool_call_id"`
	Calls      []struct {
		ID    string
		Extra any `json:"extra_content"`
	} `json:"tool_calls"`
}

func (p provider) check(data []byte) error {
	var body sent
	var top map[string]any
	var each struct{ Messages []map[string]any }
	for _, into := range []any{&body, &top, &each} {
		if err := json.Unmarshal(data, into); err != nil {
			return err
		}
	}
	known := strings.Fields("model messages stream tools role content tool_calls tool_call_id " + p.takes)
	for _, fields := range append(each.Messages, top) {
		for name := range maps.Keys(fields) {
			if !slices.Contains(known, name) {
				return fmt.Errorf("unknown field %s", name)
			}
		}
	}
	var owed, seen []string
	before := "system"
	for i, m := range body.Messages {
		if m.Role == "tool" && len(owed) > 0 && owed[0] == m.Answers {
			owed = owed[1:]
		} else if m.Role == "tool" || len(owed) > 0 || m.Role == before && i > 0 {
			return fmt.Errorf("message %d is out of order", i)
		}
		for _, call := range m.Calls {
			if !regexp.MustCompile("^"+p.id+"$").MatchString(call.ID) || slices.Contains(seen, call.ID) || call.Extra != nil && p.call == "" {
				return fmt.Errorf("call %q is malformed", call.ID)
			}
			owed, seen = append(owed, call.ID), append(seen, call.ID)
		}
		if p.rule != nil && !p.rule(body, m, before) {
			return fmt.Errorf("message %d breaks the provider's own rule", i)
		}
		before = m.Role
	}
	return nil
}

func providers() map[string]provider {
	const reasoned = `"reasoning_content":"Let me see."`
	reasons := []string{`{"reasoning_content":"Let me"}`, `{"reasoning_content":" see."}`}
	local := provider{
		takes: "stream_options reasoning_content chat_template_kwargs", id: ".+", thinks: reasons, replayed: reasoned,
		quick: `"chat_template_kwargs":{"enable_thinking":false}`,
	}
	return map[string]provider{
		"OpenAI": {takes: "stream_options reasoning_effort", id: ".{1,40}", quick: `"reasoning_effort":"none"`},
		"Anthropic": {
			takes: "stream_options thinking", id: `[\w-]{1,64}`, quick: `"thinking":{"type":"disabled"}`,
			rule: func(body sent, m sentMessage, _ string) bool {
				return m.Content != "" && (m.Calls == nil || body.Tools != nil)
			},
		},
		"Gemini": {
			takes: "stream_options reasoning_effort", id: ".+", quick: `"reasoning_effort":"minimal"`,
			rule: func(_ sent, m sentMessage, _ string) bool { return m.Calls == nil || m.Calls[0].Extra != nil },
			call: `"extra_content":{"google":{"thought_signature":"c2ln"}},`, replayed: `"extra_content":{"google":{"thought_signature":"c2ln"}}`,
		},
		"DeepSeek": {
			takes: "stream_options thinking reasoning_content", id: ".+", quick: `"thinking":{"type":"disabled"}`, thinks: reasons, replayed: reasoned,
			rule: func(_ sent, m sentMessage, _ string) bool { return m.Role != "assistant" || m.Reasoning != nil },
		},
		"Mistral": {
			takes: "name reasoning_effort", id: "[[:alnum:]]{9}", quick: `"reasoning_effort":"none"`,
			thinks: append(reasons, `{"content":[{"type":"thinking","thinking":[{"type":"text","text":"Hm."}]}]}`),
			rule: func(_ sent, m sentMessage, before string) bool {
				return m.Content != nil && (m.Role != "user" || before != "tool") && (m.Role != "tool" || m.Name != "")
			},
		},
		"Groq": {takes: "stream_options reasoning_effort", id: ".+", quick: `"reasoning_effort":"none"`, thinks: []string{`{"reasoning":"Hm."}`}},
		"OpenRouter": {
			takes: "stream_options reasoning reasoning_details", id: `[\w-]{1,40}`, quick: `"reasoning":{"effort":"none"}`,
			thinks: []string{
				`{"reasoning":"Let","reasoning_details":[{"type":"reasoning.text","index":0,"text":"Let","signature":null}]}`,
				`{"reasoning_details":[{"type":"reasoning.text","index":0,"text":" me"},{"type":"reasoning.text","index":0,"signature":"c2ln"}]}`,
				`{"reasoning_details":[{"type":"reasoning.encrypted","data":"a"},{"type":"reasoning.encrypted","data":"b"}]}`,
			},
			replayed: `"reasoning_details":[{"index":0,"signature":"c2ln","text":"Let me","type":"reasoning.text"},` +
				`{"data":"a","type":"reasoning.encrypted"},{"data":"b","type":"reasoning.encrypted"}]`,
		},
		"Qwen": {takes: "stream_options enable_thinking reasoning_content", id: ".+", quick: `"enable_thinking":false`, thinks: reasons, replayed: reasoned},
		"Ollama": {
			takes: "stream_options reasoning reasoning_effort", id: ".+", quick: `"reasoning_effort":"none"`,
			thinks: []string{`{"reasoning":"Hm."}`}, replayed: `"reasoning":"Hm."`,
		},
		"llama.cpp": local,
		"vLLM":      local,
	}
}

// foreign is what another model left: odd and repeated ids, its own opaque
// fields, and a user who steered straight after a result.
func foreign() (entries []tape.Entry) {
	opaque := json.RawMessage(`{"message":{"secret":"FOREIGN"},"calls":{"call_0":"FOREIGN"},"items":[{"secret":"FOREIGN"}]}`)
	for turn, id := range []string{"call_0", "call_0", "functions.clock:" + strings.Repeat("0", 70)} {
		for _, e := range []tape.Entry{
			user("time?"),
			{Kind: tape.ToolCall, Name: "clock", Call: id, Text: "{}", Model: "other", Opaque: opaque},
			{Kind: tape.ToolResult, Name: "clock", Call: id, Text: "noon"},
		} {
			e.Session, e.Turn, e.Time = "test:", fmt.Sprint(turn), agenttest.Noon()
			entries = append(entries, e)
		}
	}
	return entries
}

func TestEachProviderTakesAWholeConversation(t *testing.T) {
	for _, row := range wire.Table() {
		t.Run(row.Provider, func(t *testing.T) {
			p := providers()[row.Provider]
			var steps []modeltest.Reply
			for _, delta := range append(p.thinks, `{"tool_calls":[{`+p.call+`"id":"call_own","function":{"name":"clock","arguments":"{}"}}]}`) {
				steps = append(steps, modeltest.Data(`{"choices":[{"delta":`+delta+`}]}`))
			}
			server := record(t, "/chat/completions", p.check, modeltest.Steps(append(steps, modeltest.Say())...), modeltest.Say("Noon."))
			d := setUp(t, at+", provider: %s", server.url, row.Provider)
			rig.Check(t, d.store.Commit(tape.Batch{Entries: foreign()}))
			rig.Equal(t, d.say(t, "and now?"), "Noon.")
			rig.Equal(t, strings.Contains(server.last(), p.quick), false)

			rig.Check(t, d.start(t, at+", provider: %s", server.url, row.Provider))
			_, err := d.turn(t, agent.Message{Text: "this?", Spoken: true, Images: [][]byte{[]byte(png)}})
			rig.Check(t, err)
			wantIn(t, server.last(), p.replayed, p.quick, `{"text":"this?","type":"text"},{"image_url":{"url":"data:image/png;base64,iVBORw0KGgo="},"type":"image_url"}`)
			rig.Equal(t, strings.Contains(server.last(), "FOREIGN"), false)

			_, err = d.Complete(t.Context(), agent.Request{Purpose: "summary", Entries: foreign()}, func(string) {}) // with no tools
			rig.Check(t, err)
		})
	}
}

func TestRowsAreChosenByURL(t *testing.T) {
	want := map[string]string{
		"https://dashscope.aliyuncs.com/compatible-mode/v1": "Qwen", "https://API.deepseek.com:443": "DeepSeek",
		"http://nas:11434/v1": "Ollama", "http://nas:1234/v1": "", "https://proxy.example/api.openai.com": "",
	}
	for _, preset := range remote.Providers() {
		want[preset.URL] = preset.Name
	}
	for url, provider := range want {
		rig.Equal(t, wire.At(url).Provider, provider)
	}
}

func TestMistralsRulesFollowItsModels(t *testing.T) {
	p := provider{takes: "stream_options", id: "[[:alnum:]]{9}", rule: func(_ sent, m sentMessage, before string) bool { return m.Role != "user" || before != "tool" }}
	d := setUp(t, "url: %q, name: Devstral-Small", record(t, "/chat/completions", p.check, modeltest.Say("Oui.")).url)
	rig.Check(t, d.store.Commit(tape.Batch{Entries: foreign()}))
	rig.Equal(t, d.say(t, "and now?"), "Oui.")
}

func TestUsageAsServersSendIt(t *testing.T) {
	for _, last := range []string{
		`{"choices":[],"usage":{"prompt_tokens":70,"completion_tokens":9}}`,
		`{"choices":[],"usage":{"prompt_tokens":70,"completion_tokens":2,"total_tokens":79}}`,
		`{"choices":[{"usage":{"prompt_tokens":70,"completion_tokens":9}}]}`,
		`{"x_groq":{"usage":{"prompt_tokens":70,"completion_tokens":9}}}`,
	} {
		reply := modeltest.Data(`{"choices":[{"delta":{"content":"Hi"},"finish_reason":"stop"}],"usage":null}`, last, "[DONE]")
		resp, err := setUp(t, at, modeltest.New(t, reply).URL).hello(t)
		rig.Check(t, err)
		rig.Equal(t, resp.Usage, agent.Usage{In: 70, Out: 9})
	}
}
