package model

import (
	"cmp"
	"encoding/json"
	"slices"

	"github.com/sashabaranov/go-openai"

	"example.com/peep/agent"
	"example.com/peep/tape"
)

// fit leaves out the oldest turns until the request, by a rough count, fills at
// most three quarters of the context. An anchor and the newest turn always stay.
func fit(req agent.Request, tokens int) agent.Request {
	const bytesPerToken, bytesPerEntry = 3, 24
	room := tokens*bytesPerToken*3/4 - len(req.System)
	for _, tool := range req.Tools {
		room -= len(tool.Name) + len(tool.Description) + len(tool.Parameters) + 4*bytesPerEntry
	}
	var anchor []tape.Entry
	entries := req.Entries
	if len(entries) > 0 && entries[0].Kind == tape.Anchor {
		anchor, entries, room = entries[:1], entries[1:], room-len(entries[0].Text)
	}
	start := len(entries)
	for i, e := range slices.Backward(entries) {
		room -= len(e.Text) + bytesPerEntry
		if e.Role == tape.User && (room >= 0 || start == len(entries)) {
			start = i
		}
	}
	req.Entries = slices.Concat(anchor, entries[start:])
	return req
}

func chatRequest(model string, req agent.Request) openai.ChatCompletionRequest {
	chat := openai.ChatCompletionRequest{Model: model, Messages: messages(req)}
	for _, tool := range req.Tools {
		if tool.Parameters == nil {
			tool.Parameters = json.RawMessage(`{"type":"object","properties":{}}`)
		}
		chat.Tools = append(chat.Tools, openai.Tool{
			Type:     openai.ToolTypeFunction,
			Function: &openai.FunctionDefinition{Name: tool.Name, Description: tool.Description, Parameters: tool.Parameters},
		})
	}
	return chat
}

// messages turns entries into a history that strict servers accept: the sides
// take turns, and each call is followed by exactly one result.
func messages(req agent.Request) []openai.ChatCompletionMessage {
	h := history{{Role: openai.ChatMessageRoleSystem, Content: req.System}}
	for i, e := range req.Entries {
		switch {
		case e.Kind == tape.Anchor && e.Text != "":
			h[0].Content += "\n\nSummary of the conversation so far:\n" + e.Text
		case e.Kind == tape.Message && e.Text != "" && !e.Failed:
			m := h.side(string(e.Role))
			if m.Content != "" {
				m.Content += "\n\n"
			}
			m.Content += e.Text
		case e.Kind == tape.ToolCall && (i == 0 || req.Entries[i-1].Kind != tape.ToolCall):
			h.addStep(req.Entries[i:])
		}
	}
	for i, m := range slices.Backward(h) {
		if m.Role == openai.ChatMessageRoleUser && req.Facts != "" {
			h[i].Content += "\n\n" + req.Facts
			break
		}
	}
	if h[0].Content == "" {
		return h[1:]
	}
	return h
}

type history []openai.ChatCompletionMessage

// side is the last message, if it has that role, or else a new one.
func (h *history) side(role string) *openai.ChatCompletionMessage {
	if (*h)[len(*h)-1].Role != role {
		*h = append(*h, openai.ChatCompletionMessage{Role: role})
	}
	return &(*h)[len(*h)-1]
}

// addStep adds the calls at the start of entries, and their results.
func (h *history) addStep(entries []tape.Entry) {
	asker := h.side(openai.ChatMessageRoleAssistant)
	var results history
	for _, call := range entries {
		if call.Kind != tape.ToolCall {
			break
		}
		if !json.Valid([]byte(call.Text)) {
			call.Text = "{}" // some servers parse past arguments, and would fail on every later turn
		}
		asker.ToolCalls = append(asker.ToolCalls, openai.ToolCall{
			ID: call.Call, Type: openai.ToolTypeFunction,
			Function: openai.FunctionCall{Name: cmp.Or(call.Name, "unnamed"), Arguments: call.Text},
		})
		results = append(results, openai.ChatCompletionMessage{Role: openai.ChatMessageRoleTool, ToolCallID: call.Call, Content: resultOf(call, entries)})
	}
	*h = append(*h, results...)
}

func resultOf(call tape.Entry, later []tape.Entry) string {
	i := slices.IndexFunc(later, func(e tape.Entry) bool {
		return e.Kind == tape.ToolResult && e.Call == call.Call && e.Turn == call.Turn
	})
	switch {
	case i < 0:
		return "error: outcome unknown"
	case later[i].Failed:
		return "error: " + later[i].Text
	}
	return cmp.Or(later[i].Text, "done") // go-openai would leave out an empty content
}
