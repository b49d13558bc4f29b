package mcp

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"example.com/peep/internal/lazy"
)

// stateless is the revision that did away with the handshake and the session:
// each request says what they used to.
const stateless = "2026-07-28"

// withHandshake are the revisions before it, newest first.
var withHandshake = []string{"2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"}

// open agrees on a revision. The handshake goes first, since a server that lacks
// it must say so, while an older one may meet server/discover with silence.
func (c *client) open() error {
	c.busy.Go(c.answer)
	err := c.handshake()
	if refused(err) && c.discover() {
		return nil
	}
	return err
}

func (c *client) handshake() error {
	var result struct{ ProtocolVersion string }
	params := object{"protocolVersion": withHandshake[0], "capabilities": object{}, "clientInfo": c.self}
	if err := c.ask(c.life, "initialize", params, nil, &result); err != nil {
		return err
	}
	if c.revision = result.ProtocolVersion; !slices.Contains(withHandshake, c.revision) {
		return fmt.Errorf("it speaks revision %q of MCP, and peep does not: update the older of the two", c.revision)
	}
	ctx, cancel := context.WithTimeout(c.life, c.timeout)
	defer cancel()
	if _, err := c.transport.send(ctx, c.compose("notifications/initialized", object{})); err != nil {
		return err
	}
	c.busy.Go(func() { c.follow(c.transport.listen) })
	return nil
}

func (c *client) discover() (ok bool) {
	var result struct {
		SupportedVersions []string
		Capabilities      struct{ Tools struct{ ListChanged bool } }
	}
	c.revision = stateless
	if c.ask(c.life, "server/discover", object{}, nil, &result) != nil || !slices.Contains(result.SupportedVersions, stateless) {
		return false
	}
	if result.Capabilities.Tools.ListChanged {
		c.busy.Go(func() { c.follow(c.subscribe) })
	}
	return true
}

func (c *client) subscribe(ctx context.Context) error {
	return c.request(ctx, "subscriptions/listen", object{"notifications": object{"toolsListChanged": true}}, nil, &struct{}{})
}

// compose makes a notification, or with an ID a request, in the agreed revision.
func (c *client) compose(method string, params object) message {
	header := http.Header{}
	if c.revision != "" {
		header.Set(revisionHeader, c.revision)
	}
	if c.revision == stateless {
		const ns = "io.modelcontextprotocol/"
		params["_meta"] = object{ns + "protocolVersion": stateless, ns + "clientInfo": c.self, ns + "clientCapabilities": object{}}
		header.Set("Mcp-Method", method)
	}
	return message{JSONRPC: "2.0", Method: method, Params: encode(params), header: header}
}

// property is as much of a schema as says which arguments are also sent as headers.
type property struct {
	Header     string `json:"x-mcp-header"`
	Properties map[string]property
}

// callHeader repeats parts of a call for gateways to route by, as the stateless revision demands.
func (c *client) callHeader(tool listing, args json.RawMessage) http.Header {
	if c.revision != stateless {
		return nil
	}
	var root property
	_ = json.Unmarshal(tool.InputSchema, &root) // a property of another shape names no header
	header := http.Header{"Mcp-Name": {headerValue(tool.Name)}}
	root.mirror(args, header)
	return header
}

func (p property) mirror(value json.RawMessage, header http.Header) {
	if value == nil || string(value) == "null" {
		return
	}
	if p.Header != "" {
		text := string(value)
		_ = json.Unmarshal(value, &text) // a number or a bool stays as it is written
		header.Set("Mcp-Param-"+p.Header, headerValue(text))
	}
	var fields map[string]json.RawMessage
	_ = json.Unmarshal(value, &fields) // what is no object has none
	for name, inner := range p.Properties {
		inner.mirror(fields[name], header)
	}
}

var plain = lazy.Regexp(`^[ -~]*$`)

func headerValue(text string) string {
	if plain().MatchString(text) && text == strings.TrimSpace(text) && !strings.HasPrefix(text, "=?base64?") {
		return text
	}
	return "=?base64?" + base64.StdEncoding.EncodeToString([]byte(text)) + "?="
}
