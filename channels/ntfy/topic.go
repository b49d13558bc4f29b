package ntfy

import (
	"context"
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"example.com/peep/internal/remote"
	"example.com/peep/tape"
)

// topic is where one session's pushes go.
type topic struct {
	session tape.Session
	url     *url.URL
	token   string
	queue   chan string
	fault   error // of the last try
}

// serves takes a phone's name in any letter case, as pairing does.
func (t *topic) serves(session tape.Session) bool {
	return t.session == session || strings.HasPrefix(string(session), phones) && strings.EqualFold(string(t.session), string(session))
}

// add reports whether text fitted without the loss of the oldest. Only one caller at a time may add.
func (t *topic) add(text string) (fitted bool) {
	fitted = true
	if len(t.queue) == cap(t.queue) {
		select {
		case <-t.queue:
			fitted = false
		default: // the sender has just made room
		}
	}
	t.queue <- text
	return fitted
}

func (t *topic) publish(ctx context.Context, client *http.Client, title, text string) error {
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, t.url.String(), strings.NewReader(text))
	if err != nil {
		return errors.New("its URL cannot be used: check ntfy.topics")
	}
	req.Header.Set("Title", mime.BEncoding.Encode("utf-8", title))
	if t.token != "" {
		req.Header.Set("Authorization", "Bearer "+t.token)
	}
	resp, err := client.Do(req)
	if err != nil {
		why := remote.Server{URL: t.url.String(), Section: name}.Explain(ctx, err)
		return errors.New(strings.ReplaceAll(why.Error(), "ntfy.url", "ntfy.topics"))
	}
	defer resp.Body.Close()
	_, _ = io.CopyN(io.Discard, resp.Body, 64<<10) // only so that the connection can be used again
	if resp.StatusCode == http.StatusOK {
		return nil
	}
	seconds, _ := strconv.Atoi(resp.Header.Get("Retry-After"))
	return refusal{t.url.Host, resp.StatusCode, time.Duration(min(max(seconds, 0), 3600)) * time.Second}
}

// refusal leaves out the server's own words, since a proxy's page may quote the topic.
type refusal struct {
	host   string
	status int
	wait   time.Duration
}

func (r refusal) Error() string {
	cause, fix := "refused the message", "check that the URL in ntfy.topics is a topic's"
	switch {
	case r.status == http.StatusUnauthorized || r.status == http.StatusForbidden:
		cause, fix = "wants another login", "set ntfy.token to one that may write to the topic"
	case r.status == http.StatusTooManyRequests:
		cause, fix = "is limiting messages", "peep tries again; check the account's quota"
	case r.status >= http.StatusInternalServerError:
		cause, fix = "failed", "peep tries again; look at its log"
	case r.status/100 == 3:
		cause, fix = "has moved", "put the new URL, which may only need https, in ntfy.topics"
	}
	return fmt.Sprintf("ntfy server %s %s (HTTP %d): %s", r.host, cause, r.status, fix)
}

func worthRetrying(err error) (atLeast time.Duration, again bool) {
	if r, ok := errors.AsType[refusal](err); ok {
		return r.wait, r.status == http.StatusTooManyRequests || r.status == http.StatusRequestTimeout || r.status >= http.StatusInternalServerError
	}
	return 0, err != nil
}
