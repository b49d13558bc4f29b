// Package hass is the bridge to a Home Assistant server, over its WebSocket API.
// It takes only the entities that the server exposes to its own assistant.
package hass

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/gorilla/websocket"

	"example.com/peep/internal/home"
	"example.com/peep/internal/pause"
)

const (
	mostMessage = 32 << 20 // bytes
	keepalive   = 30 * time.Second
	patience    = time.Minute
)

var (
	errDown  = errors.New("the Home Assistant server is not connected: see `peep status`")
	errToken = errors.New("it refused the token: set home.assistant.token to a long-lived access token from an administrator's profile")
)

// Address gives the API's URL for a server's. Its error quotes nothing, since a URL may hold a password.
func Address(server string) (*url.URL, error) {
	if server = strings.TrimSpace(server); !strings.Contains(server, "://") {
		server = "http://" + server
	}
	u, err := url.Parse(server)
	if err == nil {
		u.Scheme = strings.Replace(u.Scheme, "http", "ws", 1)
	}
	if err != nil || u.Hostname() == "" || u.User != nil || u.Scheme != "ws" && u.Scheme != "wss" {
		return nil, errors.New("home.assistant.url is not a server's address: give one such as http://homeassistant.local:8123")
	}
	base, _, _ := strings.Cut(u.Path, "/api")
	return &url.URL{Scheme: u.Scheme, Host: u.Host, Path: strings.TrimSuffix(base, "/") + "/api/websocket"}, nil
}

type object = map[string]any

// client is one connection.
type client struct {
	conn  *websocket.Conn
	alive context.Context

	mu      sync.Mutex // also over writing, since ids must go out in rising order
	last    int
	waiting map[int]chan message
	events  map[int]func(json.RawMessage)
}

type message struct {
	ID            int
	Type          string
	Success       bool
	Result, Event json.RawMessage
	Error         struct{ Code, Message string }
}

func (c *client) login(token string) error {
	var m message
	err := c.receive(&m)
	if err != nil || m.Type != "auth_required" { // the token goes to nothing else
		return errors.New("it does not answer as Home Assistant does: check home.assistant.url")
	}
	if err = c.conn.WriteJSON(object{"type": "auth", "access_token": token}); err == nil {
		err = c.receive(&m)
	}
	if err == nil && m.Type != "auth_ok" {
		return errToken
	}
	return err
}

func (c *client) receive(m *message) error {
	_ = c.conn.SetReadDeadline(time.Now().Add(keepalive + patience)) // fails only if the read will
	_, r, err := c.conn.NextReader()
	if err != nil {
		return err
	}
	data, err := io.ReadAll(r)
	if err != nil {
		return err
	}
	return json.Unmarshal(data, m)
}

// listen hands on events in their order, and ahead of any answer that follows them.
func (c *client) listen() error {
	for {
		var m message
		if err := c.receive(&m); err != nil {
			return err
		}
		c.mu.Lock()
		answer, handle := c.waiting[m.ID], c.events[m.ID]
		c.mu.Unlock()
		if m.Type == "event" && handle != nil {
			handle(m.Event)
		} else if m.Type != "event" {
			select {
			case answer <- m:
			default:
			}
		}
	}
}

func (c *client) ping() {
	for pause.For(c.alive, keepalive) {
		_, _ = c.send(c.alive, object{"type": "ping"}, nil, nil) // silence ends the connection
	}
}

// send runs a command, whose events, if it is a subscription, go to handle.
func (c *client) send(ctx context.Context, command object, result any, handle func(json.RawMessage)) (id int, err error) {
	answer := make(chan message, 1)
	c.mu.Lock()
	c.last++
	id, command = c.last, maps.Clone(command)
	command["id"], c.waiting[id] = id, answer
	if handle != nil {
		c.events[id] = handle
	}
	_ = c.conn.SetWriteDeadline(time.Now().Add(10 * time.Second))
	err = c.conn.WriteJSON(command)
	c.mu.Unlock()
	defer func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		delete(c.waiting, id)
	}()
	if err != nil {
		c.conn.Close()
		return id, errDown
	}
	select {
	case <-ctx.Done():
		return id, ctx.Err()
	case <-c.alive.Done():
		return id, errDown
	case m := <-answer:
		switch {
		case m.Error.Code == "unauthorized":
			return id, errToken
		case m.Type == "result" && !m.Success:
			return id, fmt.Errorf("the server refused %s: %q", command["type"], home.Tidy(m.Error.Message))
		case result == nil:
			return id, nil
		}
		if err = json.Unmarshal(m.Result, result); errors.As(err, new(*json.UnmarshalTypeError)) {
			err = nil // one odd entry spoils no other
		}
		return id, err
	}
}

func (c *client) unsubscribe(id int) error {
	c.mu.Lock()
	delete(c.events, id)
	c.mu.Unlock()
	_, err := c.send(c.alive, object{"type": "unsubscribe_events", "subscription": id}, nil, nil)
	return err
}
