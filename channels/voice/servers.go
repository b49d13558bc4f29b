package voice

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"example.com/peep/agent"
	"example.com/peep/audio"
	"example.com/peep/internal/audio/speechapi"
	"example.com/peep/internal/remote"
)

// server is the config of either direction of speech.
type server struct {
	URL, Key, Name string
	Voice          string
	Speed          float64       `range:"0.25,4"`
	Timeout        time.Duration `range:"10ms,1h"`
}

// direction is what differs between recognition and synthesis.
type direction struct {
	part, job string
	port      int // Wyoming's usual one
	model     func(remote.Provider) string
}

var (
	toText   = direction{partSTT, "speech to text", 10300, func(p remote.Provider) string { return p.STT }}
	toSpeech = direction{partTTS, "text to speech", 10200, func(p remote.Provider) string { return p.TTS }}
)

// resolve fills in the defaults: the model's server, and there alone its key.
// With nowhere to go, it says why in lacking.
func (d direction) resolve(s server, model remote.Server, language string) (_ speechapi.Server, lacking error) {
	address := cmp.Or(s.URL, model.URL)
	provider, known := remote.ProviderOf(address)
	if s.URL == "" && (address == "" || known && d.model(provider) == "" && s.Name == "") {
		lacking = fmt.Errorf("there is no server for %s: set voice.%s.url, such as wyoming://nas:%d", d.job, d.part, d.port)
	}
	if remote.SameOrigin(address, model.URL) {
		s.Key = cmp.Or(s.Key, model.Key)
	}
	return speechapi.Server{
		URL: address, Key: strings.TrimSpace(s.Key), Name: cmp.Or(s.Name, d.model(provider)),
		Voice: s.Voice, Speed: s.Speed, Language: language, Timeout: s.Timeout, Setting: "voice." + d.part,
	}, lacking
}

func (p *plugin) connectServers() (err error) {
	model, _ := agent.Lookup[remote.Server](p.host)
	language := p.host.Device.Language
	stt, lacking := toText.resolve(p.config.STT, model, language)
	if lacking != nil {
		p.recogniser = nowhere{lacking}
	} else if p.recogniser, err = speechapi.NewRecogniser(stt); err != nil {
		return err
	}
	tts, lacking := toSpeech.resolve(p.config.TTS, model, language)
	p.servers, p.mouth.phrases = []string{stt.URL, model.URL, tts.URL}, newPhrases(p.host.Device.Home, tts)
	if lacking != nil {
		p.mouth.synthesiser = nowhere{lacking}
	} else if p.mouth.synthesiser, err = speechapi.NewSynthesiser(tts); err != nil {
		return err
	}
	return nil
}

// reportServers warns of a missing server before anyone speaks to it.
func (p *plugin) reportServers() {
	condition := agent.Failed
	if _, handlers := p.list(); len(handlers) > 0 { // which may do without
		condition = agent.Off
	}
	if n, missing := p.recogniser.(nowhere); missing {
		p.host.Report(partSTT, condition, n.why.Error())
	}
	if n, missing := p.mouth.synthesiser.(nowhere); missing {
		p.host.Report(partTTS, condition, n.why.Error())
	}
}

// nowhere stands in for a server that is not set.
type nowhere struct{ why error }

func (n nowhere) Transcribe(context.Context, []int16) (string, error) { return "", n.why }
func (n nowhere) Speak(context.Context, string) (audio.Source, error) { return nil, n.why }
