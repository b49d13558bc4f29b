package hass

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/gorilla/websocket"

	"example.com/peep/internal/home"
	"example.com/peep/internal/rig"
)

// script is what a server says: the result of each type of command, and the events that follow the subscription to entities.
type script struct {
	results map[string]json.RawMessage
	events  []string
}

// play runs a server by the script until it has sent its events and hung up, and gives what the client made of it.
func (sc script) play(t *testing.T) (*Server, error) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		conn, err := new(websocket.Upgrader).Upgrade(w, r, nil)
		if err != nil {
			t.Error(err)
			return
		}
		defer conn.Close()
		sc.talk(conn)
	}))
	defer server.Close()
	address, err := Address(server.URL)
	rig.Check(t, err)
	s := &Server{House: &home.House{}, URL: address, Token: "secret"}
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	return s, s.Serve(ctx, func() {
		if len(s.entities) == 0 { // so no subscription will come
			stop()
		}
	})
}

func (sc script) talk(conn *websocket.Conn) {
	say := func(parts ...string) { // a client that has left shows at the next read
		_ = conn.WriteMessage(websocket.TextMessage, []byte(strings.Join(parts, "")))
	}
	say(`{"type":"auth_required"}`)
	for {
		var asked message
		if conn.ReadJSON(&asked) != nil {
			return
		} else if asked.Type == "auth" {
			say(`{"type":"auth_ok"}`)
			continue
		}
		id := fmt.Sprintf(`{"id":%d,`, asked.ID)
		say(id, `"type":"result","success":true,"result":`, cmp.Or(string(sc.results[asked.Type]), "null"), "}")
		if asked.Type == "subscribe_entities" {
			for _, event := range sc.events {
				say(id, `"type":"event","event":`, event, "}")
			}
			return
		}
	}
}
