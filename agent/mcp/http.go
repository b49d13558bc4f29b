package mcp

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"strings"
	"sync"

	"example.com/peep/internal/remote"
)

const (
	sessionHeader  = "Mcp-Session-Id"
	revisionHeader = "Mcp-Protocol-Version"
	eventStream    = "text/event-stream"
)

// web follows no redirect to another server, since any header may be a key.
var web = &http.Client{CheckRedirect: func(req *http.Request, via []*http.Request) error {
	if len(via) > 5 || !remote.SameOrigin(via[0].URL.String(), req.URL.String()) {
		return fmt.Errorf("it redirects to %s://%s", req.URL.Scheme, req.URL.Host)
	}
	return nil
}}

// endpoint is the streamable HTTP transport.
type endpoint struct {
	url  string
	hear func(message)

	mu     sync.Mutex
	header http.Header // the user's, then also the session and the revision
}

func (e *endpoint) send(ctx context.Context, m message) (answer message, err error) {
	resp, err := e.do(ctx, http.MethodPost, m.header, encode(m))
	if err != nil {
		return answer, err
	}
	defer resp.Body.Close()
	if !m.isRequest() {
		return answer, nil
	}
	if isStream(resp) {
		answer, err = e.readStream(resp.Body, m.ID)
	} else {
		answer, err = readJSON(resp.Body)
	}
	if err != nil {
		err = cmp.Or(context.Cause(ctx), err)
	}
	return answer, err
}

func (e *endpoint) listen(ctx context.Context) error {
	resp, err := e.do(ctx, http.MethodGet, nil, nil)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	if !isStream(resp) {
		return errors.ErrUnsupported
	}
	e.hear(message{Method: toolsChanged}) // they may have, while no stream was open
	_, err = e.readStream(resp.Body, nil)
	return err
}

func (e *endpoint) close() {
	e.mu.Lock()
	session := e.header.Get(sessionHeader)
	e.mu.Unlock()
	if session == "" {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), farewell)
	defer cancel()
	if resp, err := e.do(ctx, http.MethodDelete, nil, nil); err == nil {
		resp.Body.Close()
	}
}

// do returns only a response that went well.
func (e *endpoint) do(ctx context.Context, method string, header http.Header, body []byte) (*http.Response, error) {
	req, err := http.NewRequestWithContext(ctx, method, e.url, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	e.keep(header, revisionHeader)
	e.mu.Lock()
	req.Header = e.header.Clone()
	e.mu.Unlock()
	maps.Copy(req.Header, header)
	req.Header.Set("Accept", "application/json, "+eventStream)
	req.Header.Set("Content-Type", "application/json")

	resp, err := web.Do(req)
	if err != nil {
		if cause, fix, ok := remote.Untimely(err); ok {
			return nil, fmt.Errorf("%s %s: %s", req.URL.Host, cause, fix)
		}
		if outer, ok := errors.AsType[*url.Error](err); ok {
			err = outer.Err // without the URL, which may hold a key
		}
		return nil, cmp.Or(context.Cause(ctx), fmt.Errorf("the request to %s failed (%w): check that it is running, its url and the network", req.URL.Host, err))
	}
	if resp.StatusCode >= http.StatusMultipleChoices {
		defer resp.Body.Close()
		return nil, explain(resp, req.Header.Get(sessionHeader) != "")
	}
	e.keep(resp.Header, sessionHeader)
	return resp, nil
}

// keep has a header, once seen, go with every later request.
func (e *endpoint) keep(from http.Header, name string) {
	if value := from.Get(name); value != "" {
		e.mu.Lock()
		defer e.mu.Unlock()
		e.header.Set(name, value)
	}
}

func explain(resp *http.Response, inSession bool) error {
	said := http.StatusText(resp.StatusCode)
	body, _ := io.ReadAll(io.LimitReader(resp.Body, 64<<10)) // the status says enough
	if m, ok := parse(body); ok && m.Error != nil {
		said = m.Error.Message
	}
	fix := "check that its url is that of a streamable HTTP endpoint, which often ends in /mcp"
	switch status := resp.StatusCode; {
	case inSession && status == http.StatusNotFound,
		inSession && status == http.StatusBadRequest && bytes.Contains(bytes.ToLower(body), []byte("session")): // as many servers say it
		return errExpired
	case status >= http.StatusInternalServerError: // perhaps from a gateway, with the call under way
		return fmt.Errorf("it failed (HTTP %d: %s): look at its log", status, said)
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		fix = "check the key in its headers"
	case status == http.StatusTooManyRequests:
		fix = "wait a little"
	}
	return &refusal{Message: fmt.Sprintf("it refused the request (HTTP %d: %s): %s", resp.StatusCode, said, fix)}
}

func isStream(resp *http.Response) bool {
	return strings.HasPrefix(strings.ToLower(resp.Header.Get("Content-Type")), eventStream)
}

func readJSON(body io.Reader) (message, error) {
	data, err := io.ReadAll(io.LimitReader(body, maxMessage+1))
	switch m, ok := parse(data); {
	case len(data) > maxMessage:
		return m, errTooLong
	case err != nil:
		return m, errHungUp
	case !ok:
		return m, errors.New("its answer is not MCP: check its url, which often ends in /mcp")
	default:
		return m, nil
	}
}

// readStream reads server-sent events up to the answer with that id.
func (e *endpoint) readStream(body io.Reader, id []byte) (message, error) {
	lines := bufio.NewScanner(body)
	lines.Buffer(nil, maxMessage)
	var data []byte
	for lines.Scan() && len(data) <= maxMessage {
		if more, ok := bytes.CutPrefix(lines.Bytes(), []byte("data:")); ok {
			data = append(append(data, more...), '\n')
		}
		if len(lines.Bytes()) > 0 {
			continue
		}
		m, ok := parse(data)
		data = nil
		if ok && m.Method != "" {
			e.hear(m)
		} else if ok && id != nil && bytes.Equal(m.ID, id) {
			return m, nil
		}
	}
	if len(data) > maxMessage || errors.Is(lines.Err(), bufio.ErrTooLong) {
		return message{}, errTooLong
	}
	return message{}, errHungUp
}
