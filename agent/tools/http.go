package tools

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"time"

	"example.com/peep/agent"
	"example.com/peep/internal/brief"
	"example.com/peep/internal/pause"
	"example.com/peep/internal/remote"
)

const (
	maxBody      = 2 << 20 // bytes of an answer, once it is unpacked
	maxRedirects = 5
	maxTries     = 4
	apiTimeout   = 15 * time.Second
)

func isWebURL(address string) bool {
	_, ok := remote.WebURL(address)
	return ok
}

func userAgent(host *agent.Host) string { return "peep/" + cmp.Or(host.Device.Version, "dev") }

// reply is a response that has been read.
type reply struct {
	code   int
	from   *url.URL // after any redirects
	header http.Header
	body   []byte // up to one byte past maxBody, so that a cut shows
}

// status leaves out the server's own words for it.
func (r reply) status() string {
	return brief.Line(fmt.Sprint("HTTP ", r.code, " ", http.StatusText(r.code)))
}

func fewRedirects(_ *http.Request, via []*http.Request) error {
	if len(via) > maxRedirects {
		return fmt.Errorf("more than %d redirects", maxRedirects)
	}
	return nil
}

func get(ctx context.Context, client *http.Client, address string, header http.Header) (reply, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return reply{}, err
	}
	req.Header = header
	resp, err := client.Do(req)
	if err != nil {
		return reply{}, err
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(io.LimitReader(resp.Body, maxBody+1))
	return reply{resp.StatusCode, resp.Request.URL, resp.Header, body}, err
}

// api is a JSON service that the owner chose, so it may be in the house.
type api struct {
	remote.Server
	header http.Header
	fixes  map[int]string // for the statuses that mean something particular here
	// throttled, if set, reports whether an answer only asks for a short wait.
	throttled func(reply) (wait time.Duration, ok bool)
}

// get puts a query to the service. The key reaches neither the answer nor an error.
func (a api) get(ctx context.Context, host *agent.Host, query url.Values, answer any) error {
	u, err := url.Parse(a.URL)
	if err != nil {
		return a.Explain(ctx, err)
	}
	all := u.Query()
	maps.Copy(all, query)
	u.RawQuery = all.Encode()
	header := http.Header{"Accept": {"application/json"}, "User-Agent": {userAgent(host)}}
	maps.Copy(header, a.header)

	ctx, cancel := context.WithTimeoutCause(ctx, apiTimeout, a.failed(fmt.Sprint("took more than ", apiTimeout), "try again later"))
	defer cancel()
	r, err := a.try(ctx, u.String(), header)
	if err != nil {
		return a.Explain(ctx, err)
	}
	if a.Key != "" {
		r.body = bytes.ReplaceAll(r.body, []byte(a.Key), []byte("[key]"))
	}
	checkURL := "check " + a.Section + ".url"
	switch code := r.code; {
	case code == http.StatusTooManyRequests || code >= http.StatusInternalServerError:
		return a.failed("answered "+r.status(), cmp.Or(a.fixes[code], "try again later"))
	case code != http.StatusOK:
		return a.failed("answered "+r.status(), cmp.Or(a.fixes[code], checkURL))
	case len(r.body) > maxBody:
		return a.failed(fmt.Sprintf("sent more than %d MiB", maxBody>>20), checkURL)
	case json.Unmarshal(r.body, answer) != nil:
		return a.failed("did not send the JSON that was asked for", checkURL)
	}
	return nil
}

func (a api) try(ctx context.Context, address string, header http.Header) (reply, error) {
	for tries := 1; ; tries++ {
		r, err := get(ctx, &http.Client{CheckRedirect: a.redirect}, address, header)
		if err != nil || a.throttled == nil || tries == maxTries {
			return r, err
		}
		if wait, ok := a.throttled(r); !ok || !pause.For(ctx, wait) {
			return r, nil
		}
	}
}

// redirect is needed as net/http would pass on a key in any header but Authorization.
func (a api) redirect(req *http.Request, via []*http.Request) error {
	if a.Key != "" && !remote.SameOrigin(a.URL, req.URL.String()) {
		return fmt.Errorf("it redirects to %s, where the key may not go", req.URL.Host)
	}
	return fewRedirects(req, via)
}

func (a api) failed(cause, fix string) error {
	return fmt.Errorf("%s server %s %s: %s", a.Section, a.Host(), cause, fix)
}
