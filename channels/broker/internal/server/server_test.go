package server

import (
	"bytes"
	"encoding/binary"
	"io"
	"log/slog"
	"math/rand/v2"
	"net"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/eclipse/paho.mqtt.golang/packets"

	"example.com/peep/channels/internal/phones"
	"example.com/peep/internal/rig"
)

// ownName admits a user whose password is its name, to topics that are too.
type ownName struct{}

func (ownName) Allows(user, topic string, _ bool) bool { return topic == user }
func (ownName) Mailbox(user string) string             { return user }
func (ownName) Listening(string, bool)                 {}
func (ownName) Received(string, []byte)                {}

func (ownName) Authenticate(_, user, password string) (string, error) {
	if user != password {
		return "", phones.ErrDenied
	}
	return user, nil
}

// bench runs a test on a fake clock, which pipes allow, with the host subscribed to everything.
func bench(t *testing.T, test func(t *testing.T, s *Server, host peer)) {
	synctest.Test(t, func(t *testing.T) {
		s, err := New("", ownName{}, slog.New(slog.DiscardHandler))
		rig.Check(t, err)
		host := peer{t, s.Host()}
		t.Cleanup(func() { host.Close(); time.Sleep(2 * lastWords) })
		host.login(connect("", "host"))
		host.subscribe("#")
		test(t, s, host)
	})
}

// peer speaks packet by packet.
type peer struct {
	t *testing.T
	net.Conn
}

func dial(t *testing.T, s *Server) peer {
	near, far := net.Pipe()
	go s.Serve(t.Context(), far)
	return peer{t, near}
}

func connect(user, id string) *packets.ConnectPacket {
	c := packets.NewControlPacket(packets.Connect).(*packets.ConnectPacket)
	c.ProtocolName, c.ProtocolVersion, c.ClientIdentifier = "MQTT", 4, id
	c.Username, c.Password, c.UsernameFlag, c.PasswordFlag = user, []byte(user), user != "", user != ""
	return c
}

func (p peer) login(c *packets.ConnectPacket) peer {
	rig.Check(p.t, c.Write(p))
	rig.Equal(p.t, p.read().(*packets.ConnackPacket).ReturnCode, packets.Accepted)
	return p
}

func (p peer) read() packets.ControlPacket {
	p.t.Helper()
	packet, err := packets.ReadPacket(p)
	rig.Check(p.t, err)
	return packet
}

func (p peer) subscribe(filter string) (granted bool) {
	s := packets.NewControlPacket(packets.Subscribe).(*packets.SubscribePacket)
	s.MessageID, s.Topics, s.Qoss = 1, []string{filter}, []byte{1}
	rig.Check(p.t, s.Write(p))
	return p.read().(*packets.SubackPacket).ReturnCodes[0] < 0x80
}

func (p peer) publish(topic, payload string, qos byte, retain bool) {
	m := packets.NewControlPacket(packets.Publish).(*packets.PublishPacket)
	m.TopicName, m.Payload, m.Qos, m.Retain, m.MessageID = topic, []byte(payload), qos, retain, 1
	rig.Check(p.t, m.Write(p))
}

func (p peer) next() string {
	p.t.Helper()
	for {
		if m, ok := p.read().(*packets.PublishPacket); ok {
			return string(m.Payload)
		}
	}
}

func (p peer) awaitHangUp() {
	_, _ = io.Copy(io.Discard, p) // on a fake clock, waiting for ever fails the test
}

func TestABadPacketCostsOnlyItsConnection(t *testing.T) {
	bench(t, func(t *testing.T, s *Server, host peer) {
		login5 := "\x10\x18\x00\x04MQTT\x05\xc2\x00\x0a\x00\x00\x01e\x00\x03eve\x00\x03eve"
		login5 = login5[:1] + string(rune(len(login5)-2)) + login5[2:]
		bad := []string{
			"\x82\x06\x00\x01\x00\x00\x01a", // a SUBSCRIBE with no options, on which the decoder panics
			"\x82\xff\xff\xff\x7f",          // 256 MiB of one
			"\x30\xff\xff\xff\xff\xff\x01", "GET / HTTP/1.1\r\n\r\n", login5,
		}
		random := rand.New(rand.NewPCG(4, 4))
		for range 3000 {
			junk := []byte{byte(random.IntN(16)<<4 | random.IntN(3)), byte(random.IntN(12))}
			for range junk[1] {
				junk = append(junk, byte(random.IntN(4)))
			}
			bad = append(bad, string(junk))
		}
		for _, packet := range bad {
			eve := dial(t, s)
			_, _ = io.WriteString(eve, login5)
			ack := make([]byte, 64)
			_, _ = eve.Read(ack)
			rig.Equal(t, []byte{ack[0], ack[3]}, []byte{0x20, packets.Accepted})
			_, _ = io.WriteString(eve, packet)
			eve.awaitHangUp()
		}
		synctest.Wait()
		rig.Equal(t, []int{s.mochi.Clients.Len(), len(s.users)}, []int{1, 0})
		dial(t, s).login(connect("ada", "a")).publish("ada", "still here", 0, false)
		rig.Equal(t, host.next(), "still here")
	})
}

func TestAWillIsNeverPublished(t *testing.T) {
	bench(t, func(t *testing.T, s *Server, host peer) {
		c := connect("eve", "e")
		c.WillFlag, c.WillTopic, c.WillMessage, c.WillRetain = true, "ada", []byte("forged"), true
		dial(t, s).login(c).Close()
		synctest.Wait()
		host.publish("ada", "true", 0, false)
		rig.Equal(t, host.next(), "true")
	})
}

func TestAClientIDIsItsUsersOwn(t *testing.T) {
	bench(t, func(t *testing.T, s *Server, host peer) {
		ada := dial(t, s).login(connect("ada", "phone"))
		ada.subscribe("ada")
		dial(t, s).login(connect("eve", "phone"))
		dial(t, s).login(connect("eve", "host"))
		host.publish("ada", "for ada", 0, false)
		rig.Equal(t, []string{ada.next(), host.next()}, []string{"for ada", "for ada"})

		again := dial(t, s).login(connect("ada", "phone"))
		ada.awaitHangUp()
		for i := range maxClientsEach {
			dial(t, s).login(connect("ada", strings.Repeat("x", 1+i)))
		}
		again.awaitHangUp()
	})
}

func TestOnlyTheHostRetainsAndForGood(t *testing.T) {
	bench(t, func(t *testing.T, s *Server, host peer) {
		host.publish("ada", "state", 1, true)
		dial(t, s).login(connect("ada", "a")).publish("ada", "request", 0, true)
		time.Sleep(48 * time.Hour)
		late := dial(t, s).login(connect("ada", "b"))
		late.subscribe("#")
		rig.Equal(t, late.next(), "state")
		rig.Equal(t, late.subscribe("ada"), true) // though that message, unacknowledged, has an id too
	})
}

func TestSilentConnectionsEnd(t *testing.T) {
	bench(t, func(t *testing.T, s *Server, host peer) {
		dial(t, s).awaitHangUp()
		c := connect("ada", "a")
		c.Keepalive = 10
		ada, packet := dial(t, s).login(c), append(binary.AppendUvarint([]byte{0x30}, 105), "\x00\x03ada"...)
		for _, b := range append(packet, bytes.Repeat([]byte("x"), 100)...) { // slow, but never silent
			time.Sleep(time.Second)
			_, _ = ada.Write([]byte{b})
		}
		rig.Equal(t, len(host.next()), 100)
		ada.awaitHangUp()
	})
}

// A bare pipe would stall here, as would the host behind a user who does not read.
func TestNobodyWaitsForAReader(t *testing.T) {
	bench(t, func(t *testing.T, s *Server, host peer) {
		stalled := dial(t, s).login(connect("eve", "e"))
		stalled.subscribe("eve")
		payload, began := strings.Repeat("x", 10<<10), time.Now()
		for range 2000 {
			host.publish("eve", payload, 1, false)
			synctest.Wait()
		}
		for range 2000 {
			rig.Equal(t, len(host.next()), len(payload))
		}
		rig.Equal(t, time.Since(began), 0)
	})
}

func TestClientsAreLimitedAndNoSessionIsKept(t *testing.T) {
	bench(t, func(t *testing.T, s *Server, _ peer) {
		var last peer
		for i := range maxClients {
			last = dial(t, s).login(connect(strings.Repeat("x", 1+i), "id")) // each asks for a kept session
		}
		late := dial(t, s)
		rig.Check(t, connect("late", "id").Write(late))
		rig.Equal(t, late.read().(*packets.ConnackPacket).ReturnCode, packets.ErrRefusedServerUnavailable)
		last.Close()
		synctest.Wait()
		rig.Equal(t, s.mochi.Clients.Len(), maxClients) // the host among them
	})
}
