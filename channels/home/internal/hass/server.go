package hass

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net"
	"net/url"
	"reflect"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gorilla/websocket"

	"example.com/peep/internal/fanout"
	"example.com/peep/internal/home"
	"example.com/peep/internal/pause"
)

// Source names this bridge.
const Source = "homeassistant"

const calm = 500 * time.Millisecond // for the changes to its registries, which come in bursts

// Server mirrors one Home Assistant in the house.
type Server struct {
	House *home.House
	URL   *url.URL
	Token string

	client   atomic.Pointer[client]
	degrees  atomic.Value // the unit of its thermostats
	mu       sync.Mutex
	entities map[string]*entity // those that are exposed
}

// entity is one of the server's, with its latest state.
type entity struct {
	about      home.Device // what the registries say
	put        *home.Device
	State      string `json:"s"`
	Attributes object `json:"a"`
}

// Explain gives the cause of a fault and its fix, in the same words each time.
func (s *Server) Explain(err error) string {
	why := err.Error()
	if op, ok := errors.AsType[*net.OpError](err); ok {
		why = fmt.Sprintf("it cannot be reached (%v): check that it is running and that home.assistant.url is right", op.Err)
	} else if errors.Is(err, websocket.ErrBadHandshake) {
		why = "it has no WebSocket API at that address: check home.assistant.url"
	} else if errors.Is(err, websocket.ErrReadLimit) {
		why = fmt.Sprintf("it sent a message of more than %d MiB, which is the limit: delete entities that are not in use", mostMessage>>20)
	}
	return fmt.Sprintf("Home Assistant at %s: %s", s.URL.Host, strings.ReplaceAll(why, s.Token, "…"))
}

// Serve runs one connection, until it is lost or ctx ends. It calls settled once the house has the entities.
func (s *Server) Serve(ctx context.Context, settled func()) error {
	conn, response, err := (&websocket.Dialer{HandshakeTimeout: 10 * time.Second}).DialContext(ctx, s.URL.String(), nil)
	if err != nil {
		return err
	}
	response.Body.Close()
	var helpers sync.WaitGroup
	defer helpers.Wait()
	ctx, cut := context.WithCancelCause(ctx)
	defer cut(nil)
	context.AfterFunc(ctx, func() { conn.Close() })
	conn.SetReadLimit(mostMessage)
	c := &client{conn: conn, alive: ctx, waiting: map[int]chan message{}, events: map[int]func(json.RawMessage){}}
	if err := c.login(s.Token); err != nil {
		return err
	}
	s.client.Store(c)
	helpers.Go(c.ping)
	helpers.Go(func() { cut(s.follow(c, settled)) })
	cut(c.listen())
	return context.Cause(ctx)
}

// follow reads what is exposed, and again whenever that may have changed.
func (s *Server) follow(c *client, settled func()) error {
	stale := make(chan struct{}, 1)
	for _, event := range []string{
		"entity_registry_updated", "device_registry_updated", "area_registry_updated", "floor_registry_updated", "homeassistant_started",
	} {
		_, err := c.send(c.alive, object{"type": "subscribe_events", "event_type": event}, nil, func(json.RawMessage) { fanout.Nudge(stale) })
		if err != nil {
			return err
		}
	}
	var subscription int
	for {
		var err error
		if subscription, err = s.renew(c, subscription, settled); err != nil {
			return err
		}
		select {
		case <-stale:
		case <-c.alive.Done():
		}
		if !pause.For(c.alive, calm) {
			return nil
		}
	}
}

// renew subscribes to the entities that are exposed now, in place of the last subscription. 0 stands for none.
func (s *Server) renew(c *client, last int, settled func()) (subscription int, _ error) {
	exposed, err := s.survey(c)
	if err == nil && last != 0 {
		err = c.unsubscribe(last)
	}
	if err != nil {
		return 0, err
	}
	s.keep(exposed)
	if len(exposed) == 0 { // an empty list would subscribe to all
		settled()
		return 0, nil
	}
	return c.send(c.alive, object{"type": "subscribe_entities", "entity_ids": slices.Collect(maps.Keys(exposed))}, nil, s.follower(settled))
}

// keep takes out of the house what is no longer exposed.
func (s *Server) keep(exposed map[string]*entity) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for id, old := range s.entities {
		if exposed[id] == nil || exposed[id].about.ID != old.about.ID {
			s.House.Remove(old.about.ID)
		}
	}
	s.entities = exposed
}

// follower handles a subscription's events: first the whole of each entity, then what changes.
func (s *Server) follower(settled func()) func(json.RawMessage) {
	settled = sync.OnceFunc(settled)
	return func(event json.RawMessage) {
		var news struct {
			Added   map[string]entity `json:"a"`
			Removed []string          `json:"r"`
			Changed map[string]struct {
				New  entity               `json:"+"`
				Gone struct{ A []string } `json:"-"`
			} `json:"c"`
		}
		_ = json.Unmarshal(event, &news) // what fits is used
		s.mu.Lock()
		defer s.mu.Unlock()
		for id, added := range news.Added {
			if e := s.entities[id]; e != nil {
				e.State, e.Attributes = added.State, object{}
				maps.Copy(e.Attributes, added.Attributes)
				s.mirror(id, e, home.Replayed, false)
			}
		}
		for id, change := range news.Changed {
			if e := s.entities[id]; e != nil && e.Attributes != nil {
				back := e.State == "unavailable" // what it missed meanwhile did not happen just now
				if change.New.State != "" {
					e.State = change.New.State
				}
				maps.Copy(e.Attributes, change.New.Attributes)
				maps.DeleteFunc(e.Attributes, func(key string, _ any) bool { return slices.Contains(change.Gone.A, key) })
				s.House.SetOnline(e.about.ID, e.State != "unavailable", home.Live)
				if back {
					s.mirror(id, e, home.Replayed, false)
				} else {
					s.mirror(id, e, home.Live, change.New.State != "")
				}
			}
		}
		for _, id := range news.Removed {
			if e := s.entities[id]; e != nil {
				e.put = nil
				s.House.Remove(e.about.ID)
			}
		}
		settled()
	}
}

// mirror brings the house up to date with an entity, whose attributes also say what it can do. It needs the lock.
func (s *Server) mirror(id string, e *entity, origin home.Origin, fired bool) {
	m := s.read(id, e, fired)
	if e.put == nil || e.State != "unavailable" && !reflect.DeepEqual(*e.put, m.Device) {
		d := m.Device
		for i, member := range m.Members {
			if other := s.entities[member]; other != nil {
				d.Members = slices.Clone(d.Members)
				d.Members[i] = other.about.ID
			}
			d.Confirm = d.Confirm || d.Kind == home.Scene && s.entities[member] == nil && guarded(member)
		}
		e.put, d.Send = &m.Device, func(ctx context.Context, want home.State) error { return s.set(ctx, id, want) }
		s.House.Put(d)
	}
	s.House.SetOnline(m.ID, e.State != "unavailable", origin)
	if e.State != "unavailable" {
		s.House.Report(m.ID, m.values, origin)
	}
}

// guarded reports whether an entity that peep cannot see may be one that keeps the house shut.
func guarded(id string) bool {
	domain, _, _ := strings.Cut(id, ".")
	return slices.Contains([]string{"lock", "valve", "cover", "alarm_control_panel"}, domain)
}

func (s *Server) set(ctx context.Context, id string, want home.State) error {
	s.mu.Lock()
	e, c := s.entities[id], s.client.Load()
	if e == nil {
		s.mu.Unlock()
		return home.ErrGone
	}
	calls := s.read(id, e, false).calls(want)
	s.mu.Unlock()
	for _, call := range calls {
		call["type"], call["target"] = "call_service", object{"entity_id": id}
		if _, err := c.send(ctx, call, nil, nil); err != nil {
			return err
		}
	}
	// The server tells of no change to an entity that was that way already.
	s.mu.Lock()
	defer s.mu.Unlock()
	if e = s.entities[id]; e != nil && e.Attributes != nil {
		s.mirror(id, e, home.Replayed, false)
	}
	return nil
}
