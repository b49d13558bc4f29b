package remote

import "net/url"

// Provider is a usual home for a model, with defaults that suit a speaker:
// quick, cheap, and able to call tools.
type Provider struct {
	Name   string
	URL    string
	KeyVar string // the environment variable that its own tools read; none if it needs no key
	Model  string // none: ask the server
	STT    string // its model for speech to text, if it serves OpenAI's audio API
	TTS    string // the same for text to speech
}

// Providers lists those that `peep init` offers.
func Providers() []Provider {
	return []Provider{
		{Name: "OpenAI", URL: "https://api.openai.com/v1", KeyVar: "OPENAI_API_KEY", Model: "gpt-6-luna", STT: "gpt-transcribe", TTS: "gpt-4o-mini-tts"},
		{Name: "Anthropic", URL: "https://api.anthropic.com/v1", KeyVar: "ANTHROPIC_API_KEY", Model: "claude-haiku-5-5"},
		{Name: "Gemini", URL: "https://generativelanguage.googleapis.com/v1beta/openai", KeyVar: "GEMINI_API_KEY", Model: "gemini-3.5-flash-lite"},
		{Name: "DeepSeek", URL: "https://api.deepseek.com/v1", KeyVar: "DEEPSEEK_API_KEY", Model: "deepseek-flash"},
		{Name: "Mistral", URL: "https://api.mistral.ai/v1", KeyVar: "MISTRAL_API_KEY", Model: "mistral-small-latest", STT: "voxtral-mini-transcribe-latest"},
		{Name: "Groq", URL: "https://api.groq.com/openai/v1", KeyVar: "GROQ_API_KEY", Model: "openai/gpt-oss-20b", STT: "whisper-large-v3-turbo"},
		{Name: "OpenRouter", URL: "https://openrouter.ai/api/v1", KeyVar: "OPENROUTER_API_KEY", Model: "openai/gpt-6-luna"},
		{Name: "Qwen", URL: "https://dashscope-intl.aliyuncs.com/compatible-mode/v1", KeyVar: "DASHSCOPE_API_KEY", Model: "qwen-plus"},
		{Name: "Ollama", URL: "http://localhost:11434/v1"},
		{Name: "llama.cpp", URL: "http://localhost:8080/v1"},
	}
}

// ProviderOf knows a cloud by its host, and Ollama, on any host, by its port.
func ProviderOf(address string) (Provider, bool) {
	u, err := url.Parse(address)
	for _, p := range Providers() {
		if p.KeyVar != "" && SameOrigin(p.URL, address) || p.Name == "Ollama" && err == nil && u.Port() == "11434" {
			return p, true
		}
	}
	return Provider{}, false
}
