// Package remote is how peep talks to servers that may be slow, absent or
// misconfigured: one HTTP client, a deadline on silence, and errors that name
// the cause and the fix without giving away a key.
package remote

import (
	"context"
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

// Silence is why a watched context ends: the server sent nothing for this long.
type Silence time.Duration

func (s Silence) Error() string { return fmt.Sprintf("sent nothing for %s", time.Duration(s)) }

// Impatience is a [Silence] that was cut short because another server stood by.
type Impatience time.Duration

func (i Impatience) Error() string { return Silence(i).Error() }
func (i Impatience) Unwrap() error { return Silence(i) }

// Watch derives a context that ends, with a [Silence] as its cause, once limit
// passes with no call of alive. The caller must call stop.
func Watch(ctx context.Context, limit time.Duration) (watched context.Context, alive, stop func()) {
	watched, cancel := context.WithCancelCause(ctx)
	timer := time.AfterFunc(limit, func() { cancel(Silence(limit)) })
	return watched, func() { timer.Reset(limit) }, func() { timer.Stop(); cancel(nil) }
}
