package model

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"example.com/peep/agent"
	"example.com/peep/internal/rig"
	"example.com/peep/internal/rig/modeltest"
	"example.com/peep/tape"
)

const (
	reasoningDone = `{"type":"response.output_item.done","item":{"type":"reasoning","id":"rs_1","summary":[],"encrypted_content":"c2VhbGVk"}}`
	callDone      = `{"type":"response.output_item.done","item":{"type":"function_call","id":"fc_1","call_id":"call_own","name":"clock","arguments":"{}"}}`
	messageDone   = `{"type":"response.output_item.done","item":{"type":"message","phase":"final_answer"}}`
	textDelta     = `{"type":"response.output_text.delta","delta":"Noon."}`
	completed     = `{"type":"response.completed","response":{"error":null,"usage":{"input_tokens":70,"output_tokens":9}}}`
)

// stateless has the rules of the Responses API for a client that stores nothing there.
func stateless(data []byte) error {
	var body struct {
		Store   *bool
		Include []string
		Tools   []struct {
			Type, Name string
			Strict     *bool
			Parameters map[string]any
		}
		Input []struct {
			ID, Type, Role string
			CallID         string `json:"call_id"`
			Summary        *[]any
		}
		Messages        any
		ReasoningEffort any `json:"reasoning_effort"`
	}
	if err := json.Unmarshal(data, &body); err != nil {
		return err
	}
	if body.Store == nil || *body.Store || !slices.Contains(body.Include, "reasoning.encrypted_content") || body.Messages != nil || body.ReasoningEffort != nil {
		return errors.New("it is not a stateless request to this API")
	}
	for _, tool := range body.Tools {
		if tool.Type != "function" || tool.Name == "" || tool.Parameters == nil || tool.Strict == nil {
			return errors.New("a tool is malformed")
		}
	}
	var owed []string
	for i, item := range body.Input {
		switch {
		case item.Type == "" || item.ID != "" || len(item.CallID) > 64 || item.Type == "reasoning" && item.Summary == nil:
			return fmt.Errorf("item %d is malformed", i)
		case item.Type == "function_call":
			owed = append(owed, item.CallID)
		case item.Type == "function_call_output" && len(owed) > 0 && owed[0] == item.CallID:
			owed = owed[1:]
		case item.Type == "function_call_output" || len(owed) > 0:
			return fmt.Errorf("item %d is out of order", i)
		}
	}
	return nil
}

func TestResponsesKeepTheirReasoningAcrossARestart(t *testing.T) {
	const section = "url: %q, provider: OpenAI" // whose preset model needs this API
	server := record(t, "/responses", stateless, modeltest.Data(reasoningDone, callDone, completed), modeltest.Data(textDelta, messageDone, completed))
	d := setUp(t, section, server.url)
	rig.Check(t, d.store.Commit(tape.Batch{Entries: foreign()}))
	rig.Equal(t, d.say(t, "and now?"), "Noon.")

	rig.Check(t, d.start(t, section, server.url))
	_, err := d.turn(t, agent.Message{Text: "this?", Spoken: true, Images: [][]byte{[]byte(png)}})
	rig.Check(t, err)
	wantIn(t, server.last(),
		`{"encrypted_content":"c2VhbGVk","summary":[],"type":"reasoning"},{"type":"function_call","call_id":"call_own","name":"clock","arguments":"{}"}`,
		`{"type":"message","role":"assistant","content":"Noon.","phase":"final_answer"}`,
		`"image_url":"data:image/png;base64,`, `"reasoning":{"effort":"none"}`)
	rig.Equal(t, strings.Contains(server.last(), "FOREIGN"), false)

	resp, err := d.hello(t)
	rig.Check(t, err)
	rig.Equal(t, resp.Usage, agent.Usage{In: 70, Out: 9})
}

func TestResponsesThatFailRunNoCall(t *testing.T) {
	for want, last := range map[string]string{
		"hung up":               "[DONE]",
		"middle of a tool call": `{"type":"response.incomplete"}`,
		"overloaded":            `{"type":"response.failed","response":{"error":{"message":"overloaded"}}}`,
		"it broke":              `{"type":"error","message":"it broke"}`,
		"too long for":          `{"type":"error","error":{"code":"context_length_exceeded","message":"no"}}`,
	} {
		resp, err := setUp(t, at+", api: responses", record(t, "/responses", stateless, modeltest.Data(callDone, last)).url).hello(t)
		rig.WantError(t, err, want)
		rig.Equal(t, resp.Calls, nil)
	}
}

func TestReasoningThatCannotBeVerifiedIsLeftOut(t *testing.T) {
	answer := modeltest.Data(reasoningDone, textDelta, completed)
	server := record(t, "/responses", stateless, answer, modeltest.Fail(400, "The encrypted content could not be verified."), answer)
	d := setUp(t, at+", api: responses", server.url)
	d.say(t, "one")
	rig.Equal(t, d.say(t, "two"), "Noon.")
	rig.Equal(t, strings.Contains(server.last(), "c2VhbGVk"), false)
}

func TestServerMayAskForResponses(t *testing.T) {
	refusal := modeltest.Fail(400, "Function tools with reasoning_effort are not supported. To use function tools, use /v1/responses.")
	server := modeltest.New(t, refusal, refusal)
	server.Mux.Handle("POST /v1/responses", modeltest.Data(textDelta, completed))
	rig.Equal(t, setUp(t, at, server.URL).say(t, "time?"), "Noon.")

	_, err := setUp(t, "url: %q, provider: OpenAI, api: chat", server.URL).turn(t, agent.Message{Text: "time?"})
	rig.WantError(t, err, "use /v1/responses")
}
