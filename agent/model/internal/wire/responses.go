package wire

import (
	"cmp"
	"context"

	"github.com/sashabaranov/go-openai"

	"example.com/peep/agent"
	"example.com/peep/tape"
)

// openResponses starts a response that the server does not keep: its reasoning
// comes back encrypted, and the tape holds it.
func openResponses(ctx context.Context, client *openai.Client, h *history, tools []agent.Tool) (stream, error) {
	req := openai.CreateResponseRequest{
		Model: h.Model, Instructions: h.system, Input: h.items(),
		Store: new(false), Include: []openai.ResponseInclude{openai.ResponseIncludeReasoningEncryptedContent},
	}
	for _, tool := range tools {
		t := openai.NewResponseFunctionTool(function(tool))
		t.Parameters["strict"] = false // this API's default would make every argument required
		req.Tools = append(req.Tools, t)
	}
	return client.CreateResponseStream(ctx, req)
}

func (h *history) items() (items []any) {
	for _, m := range h.messages {
		if m.role == tape.User {
			parts := []any{openai.ResponseInputText{Type: "input_text", Text: m.text}}
			for _, image := range m.images {
				parts = append(parts, openai.ResponseInputImage{Type: "input_image", Detail: "auto", ImageURL: dataURL(image)})
			}
			items = append(items, openai.ResponseInputMessage{Type: "message", Role: string(m.role), Content: parts})
			continue
		}
		for _, item := range m.opaque.Items {
			items = append(items, item)
		}
		if m.text != "" {
			items = append(items, openai.ResponseInputMessage{Type: "message", Role: string(m.role), Content: m.text, Phase: m.opaque.Phase})
		}
		for _, c := range m.calls {
			items = append(items, openai.ResponseOutputItem{Type: "function_call", CallID: c.id, Name: c.name, Arguments: c.args})
		}
		for _, c := range m.calls {
			items = append(items, openai.ResponseFunctionCallOutput{Type: "function_call_output", CallID: c.id, Output: c.result})
		}
	}
	return items
}

// event is one piece of a response. go-openai's type drops the encrypted reasoning.
type event struct {
	Type    openai.ResponseStreamEventType
	Delta   string
	Message string
	Error   any
	Item    struct {
		Type, Name, Arguments, Phase string
		CallID                       string `json:"call_id"`
		Encrypted                    string `json:"encrypted_content"`
		Summary                      []any
	}
	Response struct {
		Error any
		Usage openai.ResponseUsage
	}
}

func (a *answer) addEvent(data []byte) error {
	var e event
	if err := decode(data, &e); err != nil {
		return err
	}
	if u := e.Response.Usage; u.InputTokens > 0 {
		a.usage = agent.Usage{In: u.InputTokens, Out: max(0, u.OutputTokens)}
	}
	switch e.Type {
	case openai.ResponseStreamEventOutputTextDelta, openai.ResponseStreamEventRefusalDelta:
		return a.write(e.Delta)
	case openai.ResponseStreamEventOutputItemDone:
		a.addItem(e)
		return a.write("") // for its limits
	case openai.ResponseStreamEventCompleted:
		a.finish = "stop"
	case openai.ResponseStreamEventIncomplete:
		a.finish = "incomplete"
	case openai.ResponseStreamEventFailed, openai.ResponseStreamEventError, "":
		return a.fail(data, cmp.Or(e.Error, e.Response.Error, any(e.Message)))
	}
	return nil
}

func (a *answer) addItem(e event) {
	switch item := e.Item; {
	case item.Type == "function_call":
		a.calls = append(a.calls, call{id: item.CallID, name: item.Name, args: item.Arguments})
		a.size += len(item.Arguments)
	case item.Type == "message":
		a.opaque.Phase = item.Phase
	case item.Type == "reasoning" && item.Encrypted != "":
		// Without its id, which would tie it to items that the server did not keep.
		kept := Fields{"type": item.Type, "summary": append([]any{}, item.Summary...), "encrypted_content": item.Encrypted}
		a.opaque.Items = append(a.opaque.Items, kept)
	}
}
