package wire

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"maps"
	"net/http"

	"github.com/sashabaranov/go-openai"

	"example.com/peep/agent"
	"example.com/peep/tape"
)

// openChat starts a chat completion. go-openai's types have no room for what
// providers add, so most of the body goes in by way of the exchange.
func openChat(ctx context.Context, client *openai.Client, body Fields, h *history, tools []agent.Tool) (stream, error) {
	body["messages"] = h.chatMessages()
	if !h.ownUsage {
		body["stream_options"] = openai.StreamOptions{IncludeUsage: true}
	}
	list := []openai.Tool{}
	for _, tool := range tools {
		function := function(tool)
		list = append(list, openai.Tool{Type: openai.ToolTypeFunction, Function: &function})
	}
	if len(list) > 0 || h.toolsKey && len(h.ids) > 0 {
		body["tools"] = list
	}
	return client.CreateChatCompletionStream(ctx, openai.ChatCompletionRequest{Model: h.Model})
}

func function(tool agent.Tool) openai.FunctionDefinition {
	if tool.Parameters == nil {
		tool.Parameters = json.RawMessage(`{"type":"object","properties":{}}`)
	}
	return openai.FunctionDefinition{Name: tool.Name, Description: tool.Description, Parameters: tool.Parameters}
}

func (h *history) chatMessages() (list []Fields) {
	if h.system != "" {
		list = append(list, Fields{"role": "system", "content": h.system})
	}
	for _, m := range h.messages {
		if m.role == tape.User {
			list = append(list, Fields{"role": m.role, "content": chatContent(m)})
			continue
		}
		list = append(list, h.chatAnswer(m))
		for _, c := range m.calls {
			result := Fields{"role": "tool", "tool_call_id": c.id, "content": c.result}
			if h.namedResult {
				result["name"] = c.name
			}
			list = append(list, result)
		}
	}
	return list
}

// chatContent is a plain string wherever it can be: some servers take nothing else.
func chatContent(m message) any {
	if len(m.images) == 0 {
		return m.text
	}
	parts := []Fields{{"type": "text", "text": m.text}}
	for _, image := range m.images {
		parts = append(parts, Fields{"type": "image_url", "image_url": Fields{"url": dataURL(image)}})
	}
	return parts
}

func dataURL(image []byte) string {
	return "data:" + http.DetectContentType(image) + ";base64," + base64.StdEncoding.EncodeToString(image)
}

func (h *history) chatAnswer(m message) Fields {
	answer := Fields{}
	if h.reasoning {
		answer["reasoning_content"] = ""
	}
	if !h.noReasoning {
		maps.Copy(answer, m.opaque.Message)
	}
	answer["role"] = m.role
	if m.text != "" || h.bridge || h.reasoning { // others mind an empty content, and these its absence
		answer["content"] = m.text
	}
	var calls []Fields
	for i, c := range m.calls {
		call := Fields{"id": c.id, "type": "function", "function": Fields{"name": c.name, "arguments": c.args}}
		if c.extra != nil {
			call["extra_content"] = c.extra
		} else if h.signature && i == 0 { // Google's word for a call that another model made
			call["extra_content"] = Fields{"google": Fields{"thought_signature": "skip_thought_signature_validator"}}
		}
		calls = append(calls, call)
	}
	if calls != nil {
		answer["tool_calls"] = calls
	}
	return answer
}
