package model

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"example.com/peep/agent/model/internal/wire"
	"example.com/peep/internal/remote"
)

type settings struct {
	address
	Context  int           `range:"512,10000000"` // tokens
	Timeout  time.Duration `range:"10ms,1h"`      // the longest that a server may be silent
	Patience time.Duration `range:"10ms,1h"`      // the same for a spoken turn, while a fallback stands by
	Retries  int           `range:"0,5"`
	Fallback []address
}

func defaults() settings {
	// The timeout is long because a local server may first have to load the model.
	return settings{Context: 32000, Timeout: time.Minute, Patience: 8 * time.Second, Retries: 2}
}

// address is a model on a server, and whatever the user knows better than the table of quirks.
type address struct {
	URL, Key, Name string
	Provider       string
	API            string `oneof:"chat,responses"`
	Tools          string `oneof:"on,off,true,false"`
	Extra          any    // a *yaml.Node

	section string
}

// addresses lists the chain, with what each leaves out filled in.
func (s settings) addresses() []address {
	main := s.withEnvironment()
	main.section = "model"
	if main.URL == "" {
		return nil
	}
	list := []address{main}
	for _, a := range s.Fallback {
		if a.URL = cmp.Or(a.URL, main.URL); remote.SameOrigin(a.URL, main.URL) {
			a.Key, a.Provider = cmp.Or(a.Key, main.Key), cmp.Or(a.Provider, main.Provider)
		}
		a.section = "model.fallback"
		list = append(list, a)
	}
	return list
}

// withEnvironment fills in what the config leaves out. The environment's key
// goes only to the environment's server.
func (a address) withEnvironment() address {
	base, key := strings.TrimSpace(os.Getenv("OPENAI_BASE_URL")), os.Getenv("OPENAI_API_KEY")
	usual := cmp.Or(base, remote.Providers()[0].URL)
	if a.URL == "" && base+key+a.Key != "" {
		a.URL = usual
	}
	if a.Key == "" && remote.SameOrigin(a.URL, usual) {
		a.Key = key
	}
	return a
}

// dialect has no Model if neither the user nor a preset names one.
func (a address) dialect() (d wire.Dialect, err error) {
	d = wire.Dialect{Quirks: wire.At(a.URL), Model: a.Name, API: a.API, NoTools: a.Tools == "off" || a.Tools == "false"}
	if a.Provider != "" {
		var known bool
		if d.Quirks, known = wire.Named(a.Provider); !known {
			var names []string
			for _, q := range wire.Table() {
				names = append(names, q.Provider)
			}
			return d, fmt.Errorf("%s.provider is unknown: use one of %s, or leave it out", a.section, strings.Join(names, ", "))
		}
	}
	for _, preset := range remote.Providers() {
		if preset.Name == d.Provider {
			d.Model = cmp.Or(d.Model, preset.Model)
		}
	}
	d.Extra, err = a.extra()
	return d, err
}

// extra reads an object, be it written as JSON, as YAML or in quotes.
func (a address) extra() (fields wire.Fields, err error) {
	node, set := a.Extra.(*yaml.Node)
	if !set {
		return nil, nil
	}
	if node.Kind == yaml.ScalarNode {
		err = json.Unmarshal([]byte(node.Value), &fields)
	} else if err = node.Decode(&fields); err == nil {
		_, err = json.Marshal(fields)
	}
	if err != nil {
		return nil, fmt.Errorf(`line %d: %s.extra is not a JSON object: give one such as {"temperature": 0.3}`, node.Line, a.section)
	}
	for _, own := range []string{"model", "messages", "input", "tools", "stream"} {
		if _, set := fields[own]; set {
			return nil, fmt.Errorf("line %d: %s.extra sets %q, which is peep's to set: take it out", node.Line, a.section, own)
		}
	}
	return fields, nil
}
