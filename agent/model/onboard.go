package model

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"example.com/peep/agent"
	"example.com/peep/agent/cli"
	"example.com/peep/internal/config"
	"example.com/peep/internal/remote"
	"example.com/peep/tape"
)

// Onboard asks where the model is, and says hello to it.
func (*plugin) Onboard(ctx context.Context, iv *cli.Interview) error {
	providers := append(remote.Providers(), remote.Provider{Name: "other", URL: os.Getenv("OPENAI_BASE_URL"), KeyVar: "OPENAI_API_KEY"})
	iv.Say("Where is the model?")
	for i, p := range providers {
		iv.Say("%4d  %s", i+1, p.Name)
	}
	last := likeliest(providers)
	return iv.Try(func() error {
		provider, err := choose(providers, iv.Ask("Provider", last.Name))
		if err != nil {
			return err
		}
		suggested := provider.URL
		if provider.Name == last.Name {
			suggested = cmp.Or(iv.Get("model.url"), suggested)
		}
		last = provider
		s, err := askAddress(ctx, iv, provider, suggested)
		if err != nil {
			return err
		}
		iv.Say("Trying %s ...", s.Host())
		hello := agent.Request{Entries: []tape.Entry{{Kind: tape.Message, Role: tape.User, Text: "Say hello in two words."}}}
		if _, err := s.ask(ctx, hello, func(string) {}, forever); err != nil {
			return err
		}
		iv.Say("The model answers.")
		return nil
	})
}

// likeliest is the provider that the environment points to.
func likeliest(providers []remote.Provider) remote.Provider {
	if other := providers[len(providers)-1]; other.URL != "" {
		return other
	}
	return providers[max(0, slices.IndexFunc(providers, func(p remote.Provider) bool { return os.Getenv(p.KeyVar) != "" }))]
}

func choose(providers []remote.Provider, answer string) (remote.Provider, error) {
	for i, p := range providers {
		if strings.EqualFold(answer, p.Name) || answer == strconv.Itoa(i+1) {
			return p, nil
		}
	}
	return remote.Provider{}, fmt.Errorf("that is not in the list: give a name, or a number from 1 to %d", len(providers))
}

func askAddress(ctx context.Context, iv *cli.Interview, p remote.Provider, suggested string) (*server, error) {
	a := address{URL: p.URL, section: "model"}
	if p.Model == "" {
		a.URL = iv.Ask("Its address, such as http://nas:8080/v1", suggested)
	}
	if p.KeyVar != "" {
		if os.Getenv(p.KeyVar) != "" && remote.SameOrigin(a.URL, p.URL) {
			a.Key = "${" + p.KeyVar + "}"
		}
		a.Key = iv.AskSecret("API key, or ${VARIABLE}", a.Key)
	}
	iv.Set("model.url", a.URL)
	iv.Set("model.key", a.Key)
	iv.Set("model.name", p.Model)
	if a.Key == "" && p.Model != "" {
		return nil, errors.New(p.Name + " needs a key: type it, or export " + p.KeyVar)
	}

	var err error
	if a.Key, err = config.Expand(a.Key); err != nil {
		return nil, err
	}
	s, err := newServer(a, defaults().Timeout, time.Now)
	if err != nil {
		return nil, err
	}
	if p.Model == "" {
		p.Model = s.firstModel(ctx)
	}
	a.Name = iv.Ask("Model", p.Model)
	iv.Set("model.name", a.Name)
	return newServer(a, s.timeout, s.now)
}
