package mcp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"example.com/peep/internal/fanout"
	"example.com/peep/internal/pause"
)

const (
	farewell     = time.Second // for a last word that the server may not hear
	toolsChanged = "notifications/tools/list_changed"
)

type client struct {
	transport transport
	timeout   time.Duration
	self      object
	revision  string // set by open

	life  context.Context // its cause says why the connection ended
	end   context.CancelCauseFunc
	stale chan struct{} // the tools are to be listed again
	asked chan message  // the server's requests
	ids   atomic.Int64
	busy  sync.WaitGroup
}

func newClient(ctx context.Context, timeout time.Duration, version string) *client {
	c := &client{
		timeout: timeout, self: object{"name": "peep", "version": version},
		stale: make(chan struct{}, 1), asked: make(chan message, 8),
	}
	c.life, c.end = context.WithCancelCause(ctx)
	return c
}

func (c *client) close() {
	c.end(nil)
	c.busy.Wait()
	c.transport.close()
}

// ask is a request with a time limit.
func (c *client) ask(ctx context.Context, method string, params object, header http.Header, result any) error {
	ctx, cancel := context.WithTimeoutCause(ctx, c.timeout,
		fmt.Errorf("it did not answer within %s: check that it is well and speaks MCP, or raise mcp.timeout", c.timeout))
	defer cancel()
	return c.request(ctx, method, params, header, result)
}

func (c *client) request(ctx context.Context, method string, params object, header http.Header, result any) error {
	m := c.compose(method, params)
	m.ID = encode(c.ids.Add(1))
	maps.Copy(m.header, header)
	answer, err := c.transport.send(ctx, m)
	switch {
	case err != nil && ctx.Err() != nil && method == "tools/call":
		c.cancel(m.ID)
		return err
	case err != nil:
		return err
	case answer.Error != nil:
		return fmt.Errorf("it refused %s: %w (error %d)", method, answer.Error, answer.Error.Code)
	case json.Unmarshal(answer.Result, result) != nil:
		return fmt.Errorf("its answer to %s is not what MCP lays down: update the server", method)
	}
	return nil
}

func (c *client) cancel(id json.RawMessage) {
	if _, overHTTP := c.transport.(*endpoint); overHTTP && c.revision == stateless {
		return // hanging up has said it
	}
	ctx, cancel := context.WithTimeout(c.life, farewell)
	defer cancel()
	_, _ = c.transport.send(ctx, c.compose("notifications/cancelled", object{"requestId": id})) // the call is given up either way
}

// hear takes what the server sends unasked. It never blocks the transport.
func (c *client) hear(m message) {
	if m.Method == toolsChanged || m.Method == "notifications/subscriptions/acknowledged" { // a change may have come before that
		c.doubt()
	} else if m.isRequest() {
		select {
		case c.asked <- m:
		default:
		}
	}
}

// doubt has the tools listed again, which also shows whether the server is alive.
func (c *client) doubt() {
	fanout.Nudge(c.stale)
}

// answer serves pings. peep offers nothing else, such as its model or its files.
func (c *client) answer() {
	for {
		select {
		case <-c.life.Done():
			return
		case m := <-c.asked:
			reply := message{JSONRPC: "2.0", ID: m.ID, Result: encode(object{})}
			if m.Method != "ping" {
				reply.Result, reply.Error = nil, &refusal{-32601, "Method not found"}
			}
			ctx, cancel := context.WithTimeout(c.life, c.timeout)
			_, _ = c.transport.send(ctx, reply) // a broken connection shows at the next request
			cancel()
		}
	}
}

// follow keeps a stream of changes open, if the server offers one. When it breaks,
// listing the tools shows whether the server or the session has gone too.
func (c *client) follow(listen func(context.Context) error) {
	for wait := time.Second; ; wait = min(2*wait, 5*time.Minute) {
		began := time.Now()
		if err := listen(c.life); refused(err) || errors.Is(err, errExpired) || errors.Is(err, errors.ErrUnsupported) {
			return
		}
		if time.Since(began) > time.Minute {
			wait = time.Second
		}
		if !pause.For(c.life, wait) {
			return
		}
		c.doubt()
	}
}
