package folotoy

import (
	"bufio"
	"bytes"
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/url"

	paho "github.com/eclipse/paho.mqtt.golang"
	"github.com/eclipse/paho.mqtt.golang/packets"
)

const (
	inputTopic  = "command/call"
	outputTopic = "command/callAck"
	noticeTopic = "event/post"

	maxPacket = 64 << 10
	refused   = 0x80 // in a SUBACK
)

// link is one connection in a toy's name.
type link struct {
	ctx    context.Context // ends when it does, with the reason
	end    context.CancelCauseFunc
	inputs chan []byte

	client paho.Client
	wire   net.Conn
	prefix string
}

func (s service) connect(ctx context.Context, toy settings, log *slog.Logger) (*link, error) {
	login, err := s.login(ctx, toy)
	if err != nil {
		return nil, err
	}
	conn, err := s.dial(ctx)
	if err != nil {
		return nil, fmt.Errorf("broker %s cannot be reached (%s): check the network and folotoy.url", s.broker.Host, gist(err))
	}
	l := &link{inputs: make(chan []byte), wire: &sieve{Conn: conn, in: bufio.NewReader(conn), log: log}, prefix: "/openapi/folotoy/" + toy.SN + "/thing/"}
	l.ctx, l.end = context.WithCancelCause(ctx)
	l.client = paho.NewClient(paho.NewClientOptions().
		AddBroker("tcp://unused").
		SetCustomOpenConnectionFn(func(*url.URL, paho.ClientOptions) (net.Conn, error) { return l.wire, nil }).
		SetProtocolVersion(4).
		SetClientID("openapi:" + login.Username).SetUsername("openapi:" + login.Username).SetPassword(login.Password).
		SetAutoReconnect(false).SetConnectTimeout(patience).SetWriteTimeout(patience).
		SetConnectionLostHandler(func(paho.Client, error) {
			l.end(fmt.Errorf("the connection to broker %s broke: check the network, and that no other agent serves this toy", s.broker.Host))
		}))
	defer context.AfterFunc(ctx, func() { conn.Close() })() // so that a stop need not wait for the broker
	if err := l.open(); err != nil {
		l.close()
		return nil, fmt.Errorf("broker %s %w", s.broker.Host, err)
	}
	return l, nil
}

func (l *link) open() error {
	switch err := await(l.client.Connect()); {
	case errors.Is(err, packets.ErrorRefusedNotAuthorised), errors.Is(err, packets.ErrorRefusedBadUsernameOrPassword):
		return errors.New("refused the login: check the toy's sn and key")
	case err != nil:
		return fmt.Errorf("did not take the connection (%s): check folotoy.url", gist(err))
	}
	token := l.client.Subscribe(l.prefix+inputTopic, 0, l.receive)
	if await(token) != nil || token.(*paho.SubscribeToken).Result()[l.prefix+inputTopic] == refused {
		return errors.New("did not grant the toy's topic: check its sn")
	}
	return nil
}

func await(token paho.Token) error {
	if !token.WaitTimeout(patience) {
		return errors.New("no answer")
	}
	return token.Error()
}

func (l *link) receive(_ paho.Client, m paho.Message) {
	if m.Retained() { // an old question
		return
	}
	select {
	case l.inputs <- m.Payload():
	case <-l.ctx.Done():
	}
}

// send reports whether the message left. If not, the link has ended.
func (l *link) send(topic string, id any, identifier string, params any) bool {
	payload, err := json.Marshal(map[string]any{"msgId": id, "identifier": identifier, "outParams": params})
	if err == nil {
		err = await(l.client.Publish(l.prefix+topic, 0, false, payload))
	}
	if err != nil {
		l.end(fmt.Errorf("the broker took no more (%s): check the network", gist(err)))
	}
	return err == nil
}

func (l *link) close() {
	l.end(nil)
	l.client.Disconnect(250)
	l.wire.Close()
}

// sieve passes over large packets, of which paho would take 256 MiB into memory.
// At QoS 0 none is missed.
type sieve struct {
	net.Conn
	in     *bufio.Reader
	packet bytes.Buffer
	log    *slog.Logger
}

func (s *sieve) Read(p []byte) (int, error) {
	for s.packet.Len() == 0 {
		kind, err := s.in.ReadByte()
		if err != nil {
			return 0, err
		}
		size, err := binary.ReadUvarint(s.in) // MQTT's "remaining length" is one
		if err != nil {
			return 0, err
		}
		to := io.Discard
		if size <= maxPacket {
			to = &s.packet
			s.packet.Write(binary.AppendUvarint([]byte{kind}, size))
		} else {
			s.log.Warn("a message is too large, and is passed over", "bytes", size, "limit", maxPacket)
		}
		if _, err := io.CopyN(to, s.in, int64(size)); err != nil {
			return 0, err
		}
	}
	return s.packet.Read(p)
}
