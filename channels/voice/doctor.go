package voice

import (
	"context"
	"errors"
	"io"
	"slices"
	"strings"
	"time"
	"unicode"

	"example.com/peep/agent"
	"example.com/peep/agent/cli"
	"example.com/peep/audio"
	"example.com/peep/internal/audio/backend"
	"example.com/peep/internal/phrase"
)

// The Chinese is written alike in both scripts, since a recogniser may answer in either.
var testPhrase = phrase.Phrase{EN: "The yellow bird sings in the garden.", ZH: "你好，今天的月亮很大。"}

// Checks implements [cli.Checker].
func (p *plugin) Checks() []cli.Check {
	var said []int16
	return []cli.Check{
		{Part: "speech", Run: func(ctx context.Context, e *cli.Exam) { said = p.checkSynthesiser(ctx, e) }},
		{Part: "speech", Run: func(ctx context.Context, e *cli.Exam) { p.checkRecogniser(ctx, e, said) }},
		{Part: "sound", Run: p.checkSound},
	}
}

// checkSynthesiser gives the test phrase as sound, or nil.
func (p *plugin) checkSynthesiser(ctx context.Context, e *cli.Exam) []int16 {
	began := time.Now()
	said, err := p.synthesiseTest(ctx)
	_, speaker := p.askedFor()
	switch {
	case err != nil:
		serverFailed(e, partTTS, err, p.config.TTS, speaker)
	case len(said) == 0 || slices.Min(said) == slices.Max(said):
		e.Fail(partTTS, "the server gave only silence: check voice.tts.voice, and look at its log")
	default:
		e.OK(partTTS, "made %.1f s of speech in %s", float64(len(said))/audio.SpeechRate, time.Since(began).Round(time.Millisecond))
		return said
	}
	return nil
}

func (p *plugin) synthesiseTest(ctx context.Context) ([]int16, error) {
	sound, err := p.mouth.synthesiser.Speak(ctx, testPhrase.In(p.host.Device.Language))
	if err != nil {
		return nil, err
	}
	defer sound.Close()
	samples, err := audio.NewReader(sound, audio.SpeechRate, audio.Downmix)
	if err != nil {
		return nil, err
	}
	said := make([]int16, 10*audio.SpeechRate)
	n, err := samples.Read(said)
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return said[:n], err
}

func (p *plugin) checkRecogniser(ctx context.Context, e *cli.Exam, said []int16) {
	sound := said
	if said == nil {
		sound = make([]int16, audio.SpeechRate)
	}
	language, began := p.host.Device.Language, time.Now()
	text, err := p.recogniser.Transcribe(ctx, sound)
	// In another language the phrase is foreign to both servers, and any words will do.
	shipped := strings.HasPrefix(language, "en") || strings.HasPrefix(language, "zh")
	mic, _ := p.askedFor()
	switch want := testPhrase.In(language); {
	case err != nil:
		serverFailed(e, partSTT, err, p.config.STT, mic)
	case said == nil:
		e.OK(partSTT, "the server answers, but there was no speech to try it on")
	case text == "" || shipped && !alike(want, text):
		e.Fail(partSTT, "heard %.80q for %q: check that voice.stt.name and voice.tts.voice suit the language %q, or use a larger model", text, want, language)
	default:
		e.OK(partSTT, "heard %.80q in %s", text, time.Since(began).Round(time.Millisecond))
	}
}

// alike reports whether half of the words, or in Chinese the characters, came back.
func alike(want, got string) bool {
	parts := strings.FieldsFunc(strings.ToLower(want), func(r rune) bool { return !unicode.IsLetter(r) })
	if !strings.Contains(want, " ") {
		parts = strings.Split(strings.Join(parts, ""), "")
	}
	lost := slices.DeleteFunc(slices.Clone(parts), func(part string) bool { return strings.Contains(strings.ToLower(got), part) })
	return 2*len(lost) <= len(parts)
}

// serverFailed finds no fault in a server that nobody set, and that no device needs.
func serverFailed(e *cli.Exam, part string, err error, s server, d device) {
	if s.URL == "" && !d.present() {
		e.Off(part, "there is no %s to need it, and %v", d.part, err)
		return
	}
	e.Fail(part, "%v", err)
}

func (d device) present() bool {
	if d.spec != "" {
		return !d.off()
	}
	cards, _ := backend.List() // the check of sound says why not
	return slices.ContainsFunc(cards, func(c backend.Card) bool { return d.part == partMic && c.Mic || d.part == partSpeaker && c.Speaker })
}

// health is a part's line in the list, for which a peep that has just started gets a moment.
func (p *plugin) health(ctx context.Context, part string) agent.Health {
	ctx, cancel := context.WithTimeout(ctx, 3*time.Second)
	defer cancel()
	for events := p.host.Subscribe(ctx); ctx.Err() == nil; <-events {
		for _, h := range p.host.Status().Health {
			if h.Part == part {
				return h
			}
		}
	}
	return agent.Health{Condition: agent.Failed, Detail: "it is still opening: try again, or reconnect it"}
}
