package speechapi

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"iter"
	"net/http"
	"slices"
	"strings"

	"github.com/sashabaranov/go-openai"

	"example.com/peep/audio"
	"example.com/peep/internal/remote"
)

// openAI speaks OpenAI's audio API.
type openAI struct {
	Server
	remote remote.Server
}

func (o openAI) transcribe(ctx context.Context, pieces iter.Seq[[]int16], _ func()) (string, error) {
	var samples []int16 // an upload states its length
	for piece := range pieces {
		samples = append(samples, piece...)
	}
	if err := ctx.Err(); err != nil {
		return "", err
	}
	var body bytes.Buffer
	var through openai.HTTPDoer = doer{maxTranscript, &body}
	if strings.HasPrefix(o.Name, "gpt-transcribe") && o.Language != "" {
		through = languageList{through}
	}
	answer, err := o.remote.OpenAI(through).CreateTranscription(ctx, openai.AudioRequest{
		Model:    cmp.Or(o.Name, openai.Whisper1),
		Language: o.Language,
		FilePath: "speech.wav", // servers tell the format by the name
		Reader:   bytes.NewReader(audio.EncodeWAV(samples, audio.SpeechRate)),
		Format:   openai.AudioResponseFormatJSON,
	})
	if err != nil {
		return "", err
	}
	// go-openai takes an error sent with status 200 for an empty transcript.
	var has struct{ Text *string }
	if answer.Text == "" && (json.Unmarshal(body.Bytes(), &has) != nil || has.Text == nil) {
		return "", fmt.Errorf("no transcript in its answer: %s", &body)
	}
	return answer.Text, nil
}

func (o openAI) speak(ctx context.Context, text string) (audio.Source, error) {
	body, err := o.remote.OpenAI(doer{maxSpeech, io.Discard}).CreateSpeech(ctx, openai.CreateSpeechRequest{
		Model: cmp.Or(openai.SpeechModel(o.Name), openai.TTSModel1),
		Voice: cmp.Or(openai.SpeechVoice(o.Voice), openai.VoiceAlloy),
		Speed: o.Speed,
		Input: text,
		// The one format that every server offers and that states its rate.
		ResponseFormat: openai.SpeechResponseFormatWav,
	})
	if err != nil {
		return nil, err
	}
	return audio.DecodeWAV(body)
}

// languageList sends the language as gpt-transcribe takes it, for which go-openai has no field.
type languageList struct{ openai.HTTPDoer }

func (l languageList) Do(req *http.Request) (*http.Response, error) {
	const one, list = `name="language"`, `name="languages[]"`
	form, err := io.ReadAll(req.Body)
	if err != nil {
		return nil, err
	}
	if at := bytes.LastIndex(form, []byte(one)); at >= 0 { // the sound comes first
		form = slices.Replace(form, at, at+len(one), []byte(list)...)
	}
	amended, err := http.NewRequestWithContext(req.Context(), req.Method, req.URL.String(), bytes.NewReader(form))
	if err != nil {
		return nil, err
	}
	amended.Header = req.Header
	return l.HTTPDoer.Do(amended)
}

// doer bounds a response, which go-openai does not, and copies what is read of it.
type doer struct {
	limit int
	copy  io.Writer
}

func (d doer) Do(req *http.Request) (*http.Response, error) {
	resp, err := remote.HTTP.Do(req)
	if err != nil {
		return nil, err
	}
	if resp.StatusCode != http.StatusOK {
		d.limit = maxTranscript // an error is read into memory whole
	}
	resp.Body = struct {
		io.Reader
		io.Closer
	}{io.TeeReader(&capped{ReadCloser: resp.Body, limit: d.limit}, d.copy), resp.Body}
	return resp, nil
}
