package wire

import (
	"cmp"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"example.com/peep/agent"
)

// chunk is one piece of a chat stream. go-openai's own type is stricter than servers are.
type chunk struct {
	Error       any
	Usage       *chatUsage
	Groq        struct{ Usage *chatUsage } `json:"x_groq"`
	Fingerprint string                     `json:"system_fingerprint"`
	Choices     []struct {
		Delta        delta
		Message      *delta // in place of Delta, from a server that does not stream
		Usage        *chatUsage
		FinishReason string `json:"finish_reason"`
	}
}

type chatUsage struct {
	In    int `json:"prompt_tokens"`
	Out   int `json:"completion_tokens"`
	Total int `json:"total_tokens"` // Gemini counts its thinking only here
}

type delta struct {
	Content          content
	Refusal          content
	ToolCalls        []callDelta `json:"tool_calls"`
	ReasoningContent content     `json:"reasoning_content"`
	Reasoning        content
	ReasoningText    content  `json:"reasoning_text"`
	Details          []Fields `json:"reasoning_details"`
}

type callDelta struct {
	Index    int
	ID       string
	Extra    any `json:"extra_content"`
	Function struct {
		Name      string
		Arguments arguments
	}
}

// follows reports whether the piece starts the next call, though it has the
// index of this one: some servers give none, or the same to all.
func (piece callDelta) follows(c call) bool {
	if piece.ID != "" {
		return piece.ID != c.id
	}
	return piece.Function.Name != "" && json.Valid([]byte(c.args))
}

// content is a string, or a list of parts of which only the text counts.
type content string

func (c *content) UnmarshalJSON(data []byte) error {
	var parts []struct{ Text string }
	if json.Unmarshal(data, &parts) != nil {
		return json.Unmarshal(data, (*string)(c))
	}
	for _, part := range parts {
		*c += content(part.Text)
	}
	return nil
}

// arguments are JSON in a string, or else the JSON itself.
type arguments string

func (a *arguments) UnmarshalJSON(data []byte) error {
	if json.Unmarshal(data, (*string)(a)) != nil {
		*a = arguments(data)
	}
	return nil
}

func (a *answer) addChunk(data []byte) error {
	var c chunk
	if err := decode(data, &c); err != nil {
		return err
	}
	if c.Error != nil {
		return a.fail(data, c.Error)
	}
	if c.Fingerprint == "fp_ollama" {
		a.provider = Ollama
	} else if strings.HasPrefix(c.Fingerprint, "vllm") {
		a.provider = vLLM
	}
	a.count(cmp.Or(c.Usage, c.Groq.Usage))
	if len(c.Choices) == 0 {
		return nil
	}
	choice := c.Choices[0]
	if choice.FinishReason == "error" {
		return errors.New("it gave up in mid-answer")
	}
	a.count(choice.Usage)
	a.finish = cmp.Or(choice.FinishReason, a.finish)
	d := &choice.Delta
	if choice.Message != nil && d.Content == "" && d.ToolCalls == nil {
		d = choice.Message
	}
	for _, piece := range d.ToolCalls {
		a.addCall(piece)
	}
	a.think(d)
	return a.write(string(d.Content + d.Refusal))
}

func (a *answer) count(u *chatUsage) {
	if u != nil && u.In > 0 {
		a.usage = agent.Usage{In: u.In, Out: max(0, u.Out, u.Total-u.In)}
	}
}

func (a *answer) addCall(piece callDelta) {
	at, known := a.byIndex[piece.Index]
	if !known || piece.follows(a.calls[at]) {
		at, a.calls = len(a.calls), append(a.calls, call{id: piece.ID})
		a.byIndex[piece.Index] = at
	}
	c := &a.calls[at]
	c.name = cmp.Or(c.name, piece.Function.Name)
	c.args += string(piece.Function.Arguments)
	if piece.Extra != nil {
		c.extra = piece.Extra
	}
	a.size += len(piece.ID) + len(piece.Function.Name) + len(piece.Function.Arguments)
}

// think keeps the reasoning, and the key that it came under and must go back under.
func (a *answer) think(d *delta) {
	texts := []content{d.ReasoningContent, d.Reasoning, d.ReasoningText}
	if i := slices.IndexFunc(texts, func(c content) bool { return c != "" }); i >= 0 {
		a.thoughtKey = []string{"reasoning_content", "reasoning", "reasoning_text"}[i]
		a.thought.WriteString(string(texts[i]))
	}
	for _, piece := range d.Details {
		if n := len(a.details); n > 0 && continues(a.details[n-1], piece) {
			mend(a.details[n-1], piece)
		} else if piece != nil {
			a.details = append(a.details, piece)
		}
	}
}

// OpenRouter streams a detail in pieces, but its signature is of the whole.
func continues(detail, piece Fields) bool {
	kind, _ := piece["type"].(string)
	index, _ := piece["index"].(float64)
	before, _ := detail["index"].(float64)
	return kind != "reasoning.encrypted" && detail["type"] == kind && index == before
}

func mend(detail, piece Fields) {
	for key, value := range piece {
		before, _ := detail[key].(string)
		if more, ok := value.(string); ok && (key == "text" || key == "summary") {
			detail[key] = before + more
		} else if value != nil && value != "" {
			detail[key] = value
		}
	}
}
