// Package remote is how peep talks to servers that may be slow, absent or
// misconfigured: one HTTP client, a deadline on silence, and errors that name
// the cause and the fix without giving away a key.
package remote

import (
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/sashabaranov/go-openai"

	"example.com/peep/internal/resend"
)

// Server is an OpenAI-style base URL, or another address, with its key.
type Server struct {
	URL     string
	Key     string
	Section string // where the user set it, such as "model" or "voice.stt"
}

// Host is the server's host and port, which are safe to show.
func (s Server) Host() string {
	u, err := url.Parse(s.URL)
	if err != nil {
		return ""
	}
	return u.Host
}

// SameOrigin reports whether two URLs lead to one server, so that a key set for
// the one may go to the other.
func SameOrigin(a, b string) bool {
	ua, errA := url.Parse(a)
	ub, errB := url.Parse(b)
	return errA == nil && errB == nil && ua.Scheme == ub.Scheme && strings.EqualFold(ua.Host, ub.Host)
}

// HTTP honours HTTPS_PROXY and refuses a redirect that would carry a key to
// another server. It has no deadline of its own: see [Watch].
var HTTP = &http.Client{Transport: transport(), CheckRedirect: func(req *http.Request, via []*http.Request) error {
	if len(via) > 5 {
		return fmt.Errorf("more than %d redirects", len(via)-1)
	}
	if via[0].Header.Get("Authorization") != "" && !SameOrigin(via[0].URL.String(), req.URL.String()) {
		return fmt.Errorf("it redirects to %s://%s, where the key may not go", req.URL.Scheme, req.URL.Host)
	}
	return nil
}}

func transport() *http.Transport {
	t := http.DefaultTransport.(*http.Transport).Clone()
	t.DialContext = (&net.Dialer{Timeout: 30 * time.Second, KeepAlive: 30 * time.Second, Control: resend.Soon}).DialContext
	return t
}

// OpenAI is a client for the server that sends its requests through doer.
func (s Server) OpenAI(doer openai.HTTPDoer) *openai.Client {
	config := openai.DefaultConfig(s.Key)
	config.BaseURL = strings.TrimRight(s.URL, "/")
	config.HTTPClient = doer
	config.EmptyMessagesLimit = 1 << 20 // keep-alives are not a fault; Watch bounds the wait
	return openai.NewClientWithConfig(config)
}

// Validate says why the server's URL or key cannot be used over HTTP.
func (s Server) Validate() error {
	if _, ok := WebURL(s.URL); !ok {
		return fmt.Errorf("%s.url is not a web address: give one such as http://nas:8080/v1", s.Section)
	}
	if strings.ContainsFunc(s.Key, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return fmt.Errorf("%s.key has a space or an odd character in it: paste it again", s.Section)
	}
	return nil
}

// WebURL parses an http or https URL that names its host: "http://:80" would be the
// board's own. It gives no error, which would quote what may be a secret.
func WebURL(address string) (_ *url.URL, ok bool) {
	u, err := url.Parse(address)
	return u, err == nil && u.Hostname() != "" && (u.Scheme == "http" || u.Scheme == "https")
}
