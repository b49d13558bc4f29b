// Package wire puts one request to one server, in that server's dialect.
//
// [Quirks] is a row of the table of providers, and a [Dialect] is a row with
// what the user set and what the server has refused so far.
package wire

import (
	"net/url"
	"regexp"
	"strings"
)

// Fields are members of a JSON object.
type Fields = map[string]any

// Quirks are where a provider departs from what most servers take.
type Quirks struct {
	Provider string
	// Quick has the ways to switch thinking off, best first. Which one a model
	// takes changes with each release, so they are tried and not listed by model.
	Quick []Fields
	Grow  string // for a server in the house, how to give it a larger context

	host        string // how its host and port end
	responses   string // matches the models that call tools only through the Responses API
	size        func(probe) int
	shortIDs    bool // a call's id is nine letters and digits
	namedResult bool // a result carries its tool's name
	bridge      bool // a user may not follow a result
	noReasoning bool // it refuses its own reasoning back
	reasoning   bool // each assistant message needs reasoning_content, if only ""
	signature   bool // a step's first call needs a thought signature
	toolsKey    bool // a history with calls needs "tools", if only []
	ownUsage    bool // it counts tokens unasked, and refuses stream_options
}

// The providers that are also known by their answers.
const (
	Ollama   = "Ollama"
	llamaCPP = "llama.cpp"
	vLLM     = "vLLM"
)

// Table lists the providers.
func Table() []Quirks {
	effort := func(level string) Fields { return Fields{"reasoning_effort": level} }
	nested := func(level string) Fields { return Fields{"reasoning": Fields{"effort": level}} }
	disabled := []Fields{{"thinking": Fields{"type": "disabled"}}}
	template := []Fields{{"chat_template_kwargs": Fields{"enable_thinking": false}}}
	return []Quirks{
		{Provider: "OpenAI", host: "api.openai.com", Quick: []Fields{effort("none"), effort("low")}, responses: `^gpt-(5\.[4-9]|[6-9])|-(codex|pro)`},
		{Provider: "Anthropic", host: "api.anthropic.com", Quick: disabled, toolsKey: true},
		{Provider: "Gemini", host: "generativelanguage.googleapis.com", Quick: []Fields{effort("minimal"), effort("low")}, signature: true},
		{Provider: "DeepSeek", host: "api.deepseek.com", Quick: disabled, reasoning: true},
		{Provider: "Mistral", host: ".mistral.ai", Quick: []Fields{effort("none")}, shortIDs: true, namedResult: true, bridge: true, noReasoning: true, ownUsage: true},
		{Provider: "Groq", host: "api.groq.com", Quick: []Fields{effort("none"), effort("low")}, noReasoning: true},
		{Provider: "OpenRouter", host: "openrouter.ai", Quick: []Fields{nested("none"), nested("low")}},
		{Provider: "Qwen", host: ".aliyuncs.com", Quick: []Fields{{"enable_thinking": false}}},
		{Provider: Ollama, host: ":11434", Quick: []Fields{effort("none")}, size: ollamaSize, Grow: "OLLAMA_CONTEXT_LENGTH"},
		{Provider: llamaCPP, host: ":8080", Quick: template, size: llamaSize, Grow: "--ctx-size"},
		{Provider: vLLM, Quick: template, size: listedSize, Grow: "--max-model-len"},
	}
}

// Named finds a provider's row, in any letter case.
func Named(provider string) (Quirks, bool) {
	return find(func(q Quirks) bool { return strings.EqualFold(q.Provider, provider) })
}

// At finds the row for a base URL. For an unknown server it is the zero row.
func At(address string) Quirks {
	u, err := url.Parse(strings.ToLower(address))
	q, _ := find(func(q Quirks) bool {
		return err == nil && q.host != "" && strings.HasSuffix(strings.TrimSuffix(u.Host, ":443"), q.host)
	})
	return q
}

func find(match func(Quirks) bool) (Quirks, bool) {
	for _, q := range Table() {
		if match(q) {
			return q, true
		}
	}
	return Quirks{}, false
}

// The values of [Dialect.API].
const (
	chatAPI      = "chat"
	responsesAPI = "responses"
)

// Dialect is how to speak to one model. It is a value: a change makes a copy.
type Dialect struct {
	Quirks
	Model   string
	Unnamed bool   // Model is a guess, which the server may be ignoring
	API     string // "chat" or "responses"; empty leaves it to the table
	Extra   Fields // more for each request's body; a nil value takes a field out
	NoTools bool
	// Unopened holds the text back up to a </think>: the model's template writes the opening tag.
	Unopened bool

	noOpaque bool // it could not verify its own opaque fields
}

// label names the model on the tape.
func (d Dialect) label() string {
	if d.Unnamed {
		return "unnamed"
	}
	return d.Model
}

// forModel adds what follows from the model's name.
func (d Dialect) forModel() Dialect {
	if d.API == "" && d.responses != "" && matches(d.responses, d.Model) {
		d.API = responsesAPI
	}
	// Mistral's rules are in its models' templates, wherever they run.
	if strings.Contains(strings.ToLower(d.Model), "stral") {
		d.shortIDs, d.bridge = true, true
	}
	return d
}

// matches compiles its pattern at each use, which is rare, and not at each start.
func matches(pattern, text string) bool {
	return regexp.MustCompile("(?i)" + pattern).MatchString(text)
}
