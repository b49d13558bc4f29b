package mcp

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	"example.com/peep/agent"
	"example.com/peep/internal/lazy"
)

type config struct {
	Servers []entry
	Timeout time.Duration `range:"100ms,10m"` // for a server to start, or to answer
}

// entry is checked here and not by tags, so that a bad one disables only itself.
type entry struct {
	Name    string
	Type    string // as other clients have it; command or url decides
	Command string
	Args    []string
	Env     []string `pairs:""` // KEY=value
	URL     string
	Headers []string `pairs:""` // Name=value, or Name: value
	Tools   []string // those to offer; default all
	Level   string
	Confirm []string // those that need a yes
}

var (
	validName = lazy.Regexp(`^[\w-][\w .-]{0,31}$`)
	variable  = lazy.Regexp(`(?s)^(\w+)=(.*)$`)
	header    = lazy.Regexp(`^([\w-]+) *[:=] *(\PC*)$`)
)

// check quotes no value, since it may be a secret.
func (e entry) check() error {
	u, err := url.Parse(e.URL)
	switch {
	case !validName().MatchString(e.Name):
		return errors.New("this entry of mcp.servers needs a name: give it 1 to 32 of A-Z, a-z, 0-9, _ and -")
	case (e.Command == "") == (e.URL == ""):
		return errors.New("it needs a command or a url: give one of the two")
	case e.URL != "" && (err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https"):
		return errors.New("its url is not one: write it like http://nas:3000/mcp")
	case e.URL != "" && len(e.Args)+len(e.Env) > 0:
		return errors.New("args and env go with a command: with a url, use headers")
	case e.URL == "" && len(e.Headers) > 0:
		return errors.New("headers go with a url: with a command, use env")
	case e.level() == 0:
		return errors.New("its level is unknown: use one of owner, household, guest")
	}
	return cmp.Or(checkPairs("env", e.Env, variable()), checkPairs("headers", e.Headers, header()))
}

func checkPairs(key string, pairs []string, form *regexp.Regexp) error {
	if i := slices.IndexFunc(pairs, func(pair string) bool { return !form.MatchString(pair) }); i >= 0 {
		return fmt.Errorf("item %d of its %s cannot be read: write it as NAME=value", i+1, key)
	}
	return nil
}

func (e entry) level() agent.Level {
	for level := agent.Guest; level <= agent.Owner; level++ {
		if strings.EqualFold(cmp.Or(e.Level, "owner"), level.String()) {
			return level
		}
	}
	return 0
}

func (e entry) header() http.Header {
	h := http.Header{}
	for _, pair := range e.Headers {
		m := header().FindStringSubmatch(pair)
		h.Add(m[1], m[2])
	}
	return h
}
