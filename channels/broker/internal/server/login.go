package server

import (
	"crypto/rand"
	"errors"
	"slices"

	mochi "github.com/mochi-mqtt/server/v2"
	"github.com/mochi-mqtt/server/v2/packets"

	"example.com/peep/channels/internal/phones"
)

// OnConnect refuses with a code that tells "try later" from "not you".
func (h *hooks) OnConnect(cl *mochi.Client, pk packets.Packet) error {
	s, c := h.server, clientOf(cl)
	if !c.host {
		if err := s.admit(c, pk.Connect); err != nil {
			code := packets.ErrServerUnavailable
			if errors.Is(err, phones.ErrDenied) {
				code = packets.ErrBadUsernameOrPassword
			}
			return errors.Join(err, s.mochi.SendConnack(cl, code, false, nil))
		}
		cl.Properties.Will = mochi.Will{} // mochi would publish it past the access list
	}
	c.session = cl
	cl.ID = rand.Text() // mochi lets anyone take over any id, so admit does the taking over
	cl.Properties.Clean = true
	cl.State.TopicAliases.Outbound, cl.Properties.Props.TopicAliasMaximum = nil, 0 // a receipt is known by its topic
	// mochi's flow control loses count under a backlog, and then sends no more.
	cl.State.Inflight.ResetSendQuota(0)
	// It also keeps both sides' packet ids in one table, and refuses a
	// subscription whose id is one of its own. Clients count from 1.
	for range 1 << 10 {
		_, _ = cl.NextPacketID() // none is in use yet
	}
	return nil
}

func (*hooks) OnConnectAuthenticate(cl *mochi.Client, _ packets.Packet) bool {
	return clientOf(cl).session == cl
}

// admit checks the login under the lock, so that no Kick can come between that and the list.
func (s *Server) admit(c *client, login packets.ConnectParams) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	user, err := s.policy.Authenticate(c.RemoteAddr().String(), string(login.Username), string(login.Password))
	if err != nil {
		return err
	}
	c.user, c.id = user, login.ClientIdentifier
	displaced := s.displacedBy(c)
	s.removeLocked(func(other *client) bool { return other == displaced })
	if len(s.users) >= maxClients {
		return errors.New("too many clients")
	}
	s.users = append(s.users, c)
	c.known = true
	return nil
}

// displacedBy is the user's connection with c's id, or else the oldest of a user who is at the limit, or nil.
func (s *Server) displacedBy(c *client) *client {
	own := slices.DeleteFunc(slices.Clone(s.users), func(other *client) bool { return other.user != c.user })
	if i := slices.IndexFunc(own, func(other *client) bool { return other.id == c.id }); i >= 0 && c.id != "" {
		return own[i]
	}
	if len(own) >= maxClientsEach {
		return own[0]
	}
	return nil
}

func (s *Server) remove(pick func(*client) bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.removeLocked(pick)
}

func (s *Server) removeLocked(pick func(*client) bool) {
	s.users = slices.DeleteFunc(s.users, func(c *client) bool {
		if pick(c) {
			c.Close()
			return true
		}
		return false
	})
}
