package xiaoai

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"
	"unicode"
)

const (
	maxSpeakers = 16
	everything  = "*" // as a trigger
)

type config struct {
	User, Password string
	Cookie         string
	Speakers       []settings
	Trigger        []string
	FollowUp       bool          `yaml:"follow_up"`
	Poll           time.Duration `range:"500ms,10s"`
	Servers        servers
}

type servers struct{ Account, MiNA, History, MIoT string }

// settings are one speaker's.
type settings struct {
	Name           string `bare:""` // as in the Mi Home app; empty for the only one
	Child          bool
	Speak, Execute string // MIoT actions, such as 5-3
}

func defaults() config {
	return config{
		Trigger: []string{"请问", "ask peep"}, FollowUp: true, Poll: time.Second,
		Servers: servers{"https://account.xiaomi.com", "https://api2.mina.mi.com", "https://userprofile.mina.mi.com", "https://api.io.mi.com"},
	}
}

func (s settings) peer() string { return cmp.Or(strings.Join(strings.Fields(s.Name), "-"), "speaker") }

func (c *config) isEmpty() bool { return c.User+c.Password+c.Cookie == "" && len(c.Speakers) == 0 }

// check also tidies. Its errors quote nothing of the login.
func (c *config) check() error {
	if c.User = strings.TrimSpace(c.User); len(c.Speakers) == 0 {
		c.Speakers = []settings{{}}
	}
	switch {
	case (c.User == "") != (c.Password == ""), c.User+c.Cookie == "":
		return errors.New("xiaoai has no whole login: set xiaoai.cookie, or both xiaoai.user and xiaoai.password")
	case len(c.Speakers) > maxSpeakers:
		return fmt.Errorf("xiaoai.speakers has %d speakers and the limit is %d: give some to another peep", len(c.Speakers), maxSpeakers)
	case len(c.Trigger) == 0 || slices.ContainsFunc(c.Trigger, func(t string) bool { return t != everything && !strings.ContainsFunc(t, inWord) }):
		return errors.New(`xiaoai.trigger lacks a phrase: give the words that start a question for peep, or "*" for every question`)
	}
	for i, s := range c.Speakers {
		_, speaks := parseAction(s.Speak)
		_, executes := parseAction(s.Execute)
		var fault string
		switch {
		case len(s.peer()) > 100 || strings.ContainsFunc(s.peer(), unicode.IsControl) || s.peer() == "*":
			fault = "has a name that cannot be used: give the one in the Mi Home app, of up to 100 bytes"
		case slices.ContainsFunc(c.Speakers[:i], func(other settings) bool { return strings.EqualFold(other.peer(), s.peer()) }):
			fault = "has the name of an earlier one: list each speaker once"
		case s.Speak != "" && !speaks || s.Execute != "" && !executes:
			fault = "has a speak or execute that is no MIoT action: give two numbers, as in 5-3"
		default:
			continue
		}
		return fmt.Errorf("speaker %d of xiaoai.speakers %s", i+1, fault)
	}
	for key, server := range map[string]*string{"account": &c.Servers.Account, "mina": &c.Servers.MiNA, "history": &c.Servers.History, "miot": &c.Servers.MIoT} {
		*server = strings.TrimRight(strings.TrimSpace(*server), "/")
		if u, err := url.Parse(*server); err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Host == "" {
			return fmt.Errorf("xiaoai.servers.%s is not an http or https URL: leave it out to use Xiaomi's own", key)
		}
	}
	return nil
}

// parseCookie takes a Cookie header as people paste it.
func parseCookie(text string) (map[string]string, error) {
	found := map[string]string{}
	if text == "" {
		return found, nil
	}
	if header, rest, _ := strings.Cut(text, ":"); strings.EqualFold(strings.TrimSpace(header), "cookie") {
		text = rest
	}
	for pair := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == ';' || r == '\n' }) {
		if one, err := http.ParseCookie(strings.TrimSpace(pair)); err == nil { // a browser's others need not be sound
			found[strings.ToLower(one[0].Name)] = one[0].Value
		}
	}
	if found["userid"] == "" || found["passtoken"]+found["servicetoken"] == "" {
		return nil, errors.New(`xiaoai.cookie is not whole: give "userId=…; passToken=…" or "userId=…; serviceToken=…"`)
	}
	return found, nil
}
