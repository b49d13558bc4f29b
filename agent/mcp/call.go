package mcp

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// call sends a call again only if the server turned it away unread, for its
// session had expired. After any other failure it may have run.
func (s *server) call(ctx context.Context, tool listing, args string) (string, error) {
	if !strings.HasPrefix(strings.TrimSpace(args), "{") || !json.Valid([]byte(args)) {
		return "", errors.New("the arguments must be a JSON object")
	}
	var c *client
	var r result
	var err error
	for range 2 {
		if c, err = s.client(ctx, c); err != nil {
			return "", err
		}
		params := object{"name": tool.Name, "arguments": json.RawMessage(args)}
		if err = c.ask(ctx, "tools/call", params, c.callHeader(tool, json.RawMessage(args)), &r); !errors.Is(err, errExpired) {
			break
		}
		c.end(err)
	}
	if err != nil {
		if !errors.Is(ctx.Err(), context.Canceled) {
			c.doubt()
		}
		if refused(err) || errors.Is(err, errExpired) {
			return "", fmt.Errorf("%s: %s", s.part, s.tidy(err.Error()))
		}
		return "", fmt.Errorf("outcome unknown, so check before you call it again: %s: %s", s.part, s.tidy(err.Error()))
	}
	text := s.secrets.Replace(r.String())
	switch {
	case r.ResultType == "input_required":
		return "", errors.New("the tool wants more input, of a kind that peep cannot give: use another")
	case r.IsError:
		return "", errors.New(text)
	}
	return text, nil
}

type result struct {
	ResultType        string
	Content           []content
	StructuredContent json.RawMessage
	IsError           bool
}

// String leaves out structured content beside text, which as a rule repeats it.
func (r result) String() string {
	var parts []string
	for _, c := range r.Content {
		parts = append(parts, c.String())
	}
	if r.StructuredContent != nil && !slices.ContainsFunc(r.Content, func(c content) bool { return c.Text != "" }) {
		parts = append(parts, string(encode(r.StructuredContent)))
	}
	return cmp.Or(strings.TrimSpace(strings.Join(parts, "\n")), "[no output]")
}

type content struct {
	Type, Text, MimeType   string
	Data, Blob             string // base64
	URI, Name, Description string
	Resource               *content
}

// String puts in words what is not text.
func (c content) String() string {
	switch {
	case c.Type == "text":
		return c.Text
	case c.Type == "resource_link":
		return label("link", c.URI, c.Name, c.Description)
	case c.Resource != nil && c.Resource.Blob == "":
		return label("resource", c.Resource.URI) + "\n" + c.Resource.Text
	case c.Resource != nil:
		return label("resource", c.Resource.URI, c.Resource.MimeType, unseen(c.Resource.Blob))
	}
	return label(c.Type, c.MimeType, unseen(c.Data))
}

func label(kind string, facts ...string) string {
	return fmt.Sprintf("[%s: %s]", kind, strings.Join(slices.DeleteFunc(facts, func(fact string) bool { return fact == "" }), ", "))
}

func unseen(base64 string) string {
	return fmt.Sprintf("%d bytes, not shown", len(strings.TrimRight(base64, "="))*3/4)
}
