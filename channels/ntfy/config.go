package ntfy

import (
	"errors"
	"fmt"
	"path"
	"strings"
	"unicode"

	"example.com/peep/internal/lazy"
	"example.com/peep/internal/remote"
	"example.com/peep/tape"
)

type config struct {
	Topics []string `pairs:""` // "phone or session=URL"
	Token  string   // for the topics whose URL has no login
}

var topicName = lazy.Regexp(`^[-_A-Za-z0-9]{1,64}$`)

func (c config) parse() (topics []*topic, _ error) {
	token := strings.TrimSpace(c.Token)
	if strings.ContainsFunc(token, unicode.IsControl) {
		return nil, errors.New("ntfy.token has more than one line: copy only the token")
	}
	for _, pair := range c.Topics {
		t, err := parseTopic(pair, token)
		if err != nil {
			return nil, fmt.Errorf("ntfy.topics: %w", err)
		}
		for _, other := range topics {
			if err := t.clash(other); err != nil {
				return nil, fmt.Errorf("ntfy.topics: %w", err)
			}
		}
		topics = append(topics, t)
	}
	return topics, nil
}

// parseTopic quotes nothing of the URL, which is a secret.
func parseTopic(pair, token string) (*topic, error) {
	who, address, paired := strings.Cut(pair, "=")
	if !paired || who == "" || strings.Contains(who, "://") {
		return nil, errors.New(`say whose each topic is, as in "ada: https://ntfy.example/TOPIC"`)
	}
	u, ok := remote.WebURL(strings.TrimRight(strings.TrimSpace(address), "/"))
	if !ok || !topicName().MatchString(path.Base(u.Path)) {
		return nil, fmt.Errorf("%.64q needs a URL such as https://ntfy.example/TOPIC, where TOPIC is up to 64 of a-z, A-Z, 0-9, - and _", who)
	}
	if !strings.Contains(who, ":") {
		who = phones + who
	}
	if u.User != nil || u.Query().Has("auth") {
		token = ""
	}
	return &topic{session: tape.Session(who), url: u, token: token, queue: make(chan string, maxWaiting)}, nil
}

func (t *topic) clash(other *topic) error {
	sameServer := remote.SameOrigin(t.url.String(), other.url.String())
	bothPhones := strings.HasPrefix(string(t.session), phones) && strings.HasPrefix(string(other.session), phones)
	switch {
	case t.serves(other.session):
		return fmt.Errorf("%s is listed twice: keep one", t.session)
	case bothPhones && sameServer && t.url.Path == other.url.Path:
		return fmt.Errorf("%s and %s would read each other's conversation: give each a topic of its own", other.session, t.session)
	case !sameServer && t.token != "" && other.token != "":
		return fmt.Errorf("ntfy.token would go to both %s and %s: put it in its own server's URLs, as in https://:TOKEN@ntfy.example/TOPIC", other.url.Host, t.url.Host)
	}
	return nil
}
