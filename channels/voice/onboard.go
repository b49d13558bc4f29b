package voice

import (
	"context"
	"fmt"
	"io"
	"strings"

	"example.com/peep/agent/cli"
	"example.com/peep/audio"
	"example.com/peep/internal/audio/speechapi"
	"example.com/peep/internal/audio/wake"
	"example.com/peep/internal/config"
	"example.com/peep/internal/remote"
)

// Onboard asks for the speech servers that the model's provider lacks, and
// installs a wake word.
func (p *plugin) Onboard(ctx context.Context, iv *cli.Interview) error {
	if err := toText.onboard(ctx, iv, tryRecogniser); err != nil {
		return err
	}
	if err := toSpeech.onboard(ctx, iv, trySynthesiser); err != nil {
		return err
	}
	iv.Say("Installing the wake word ...")
	path, err := wake.Install(ctx, wake.Default, wakeFolder(iv.Home), p.flags.wakeFrom)
	var model *wake.Model
	if err == nil {
		model, err = wake.Load(path)
	}
	if err != nil {
		iv.Say("No wake word for now (%v). Enter starts listening, and `peep wake get` tries again.", err)
		return nil
	}
	iv.Set("voice.sensitivity", "0.52") // docs/wake.md has the measurement
	iv.Say("Say %q to wake peep. `peep wake get --help` lists other words.", model.Phrase())
	if _, err := wake.Install(ctx, wake.Stop, wakeFolder(iv.Home), p.flags.wakeFrom); err != nil {
		iv.Say("No stop word for now (%v). The wake word interrupts peep too, and `peep wake get stop` tries again.", err)
	}
	return nil
}

func (d direction) onboard(ctx context.Context, iv *cli.Interview, try func(context.Context, speechapi.Server) error) error {
	model := remote.Server{URL: iv.Get("model.url")}
	model.Key, _ = config.Expand(iv.Get("model.key")) // the model's questions have complained already
	switch provider, known := remote.ProviderOf(model.URL); {
	case d.model(provider) != "":
		return nil
	case known:
		iv.Say("%s has no %s, so voice needs a server for it. Leave this empty to go without.", provider.Name, d.job)
	default:
		iv.Say("Voice needs %s. Leave this empty if the model's server does it, or to go without.", d.job)
	}
	return iv.Try(func() (err error) {
		s := d.ask(iv)
		if s.URL == "" {
			return nil
		}
		if s.Key, err = config.Expand(s.Key); err != nil {
			return err
		}
		resolved, _ := d.resolve(s, model, "")
		if err = try(ctx, resolved); err == nil {
			iv.Say("The server answers.")
		}
		return err
	})
}

func (d direction) ask(iv *cli.Interview) (s server) {
	s.URL = iv.Ask(fmt.Sprintf("Its address, such as wyoming://nas:%d or https://host/v1", d.port), "")
	if strings.HasPrefix(strings.ToLower(s.URL), "http") {
		provider, _ := remote.ProviderOf(s.URL)
		s.Key = iv.AskSecret("API key, or ${VARIABLE}, if it needs one", "")
		s.Name = iv.Ask("Model, if it needs one named", d.model(provider))
		if d.part == partTTS {
			s.Voice = iv.Ask("Voice", "alloy")
		}
	}
	section := "voice." + d.part
	iv.Set(section+".url", s.URL)
	iv.Set(section+".key", s.Key)
	iv.Set(section+".name", s.Name)
	iv.Set(section+".voice", s.Voice)
	return s
}

func tryRecogniser(ctx context.Context, s speechapi.Server) error {
	recogniser, err := speechapi.NewRecogniser(s)
	if err == nil {
		_, err = recogniser.Transcribe(ctx, make([]int16, audio.SpeechRate))
	}
	return err
}

func trySynthesiser(ctx context.Context, s speechapi.Server) error {
	synthesiser, err := speechapi.NewSynthesiser(s)
	if err != nil {
		return err
	}
	sound, err := synthesiser.Speak(ctx, "Hello.")
	if err != nil {
		return err
	}
	defer sound.Close()
	_, err = io.Copy(io.Discard, sound)
	return err
}
