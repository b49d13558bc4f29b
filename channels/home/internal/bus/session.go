package bus

import (
	"bufio"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"
	"sync"
	"time"

	"github.com/eclipse/paho.mqtt.golang/packets"

	"example.com/peep/internal/home"
	"example.com/peep/internal/pause"
)

const (
	batch      = 100 // filters in a subscription: a broker drops retained messages that queue up by the thousand
	asksASec   = 10
	asksAtOnce = 30
	lull       = 300 * time.Millisecond // after which those who were asked have answered
	handshake  = 10 * time.Second
	refused    = 0x80
)

// Stages are told how far a connection has come.
type Stages struct {
	Settled  func() // all that is retained has been handled
	Answered func() // and the devices have been asked for the rest
}

// session is one stay on the broker.
type session struct {
	*Bus
	conn     net.Conn
	in       *bufio.Reader
	patience time.Duration // 0 for no end
	turn     chan struct{} // holds the right to write
	acks     chan []byte
	payload  []byte
}

// Serve runs one connection, until it is lost or ctx ends.
func (b *Bus) Serve(ctx context.Context, broker home.Broker, clientID string, stages Stages) error {
	conn, err := broker.Dial(ctx)
	if err != nil {
		return err
	}
	var helpers sync.WaitGroup
	defer helpers.Wait()
	ctx, cut := context.WithCancelCause(ctx)
	defer cut(nil)
	context.AfterFunc(ctx, func() { conn.Close() })

	s := &session{Bus: b, conn: conn, patience: handshake, turn: make(chan struct{}, 1), acks: make(chan []byte, 1)}
	s.in = bufio.NewReaderSize(s, 2048)
	if err := s.login(ctx, broker, clientID); err != nil {
		return err
	}
	s.patience = 2 * broker.Keepalive
	b.begin(s)
	defer b.begin(nil)
	helpers.Go(func() { cut(s.tend(ctx, stages)) })
	if broker.Keepalive > 0 {
		helpers.Go(func() { s.ping(ctx, broker.Keepalive) })
	}
	for err == nil {
		err = s.receive()
	}
	cut(err)
	return context.Cause(ctx)
}

// begin makes s the session, with every subscription yet to be made.
func (b *Bus) begin(s *session) {
	b.writing.Lock()
	b.session = s
	b.writing.Unlock()
	b.calls.Lock()
	defer b.calls.Unlock()
	b.stay, b.asks, b.fresh = b.stay+1, nil, map[string]bool{}
	for filter := range b.route {
		b.fresh[filter] = true
	}
}

// Read gives up on a broker that is silent, but not on a long packet.
func (s *session) Read(p []byte) (int, error) {
	var deadline time.Time
	if s.patience > 0 {
		deadline = time.Now().Add(s.patience)
	}
	_ = s.conn.SetReadDeadline(deadline) // fails only if the read will
	return s.conn.Read(p)
}

func (s *session) login(ctx context.Context, broker home.Broker, clientID string) error {
	hello := packets.NewControlPacket(packets.Connect).(*packets.ConnectPacket)
	hello.ProtocolName, hello.ProtocolVersion, hello.CleanSession = "MQTT", 4, true
	hello.ClientIdentifier, hello.Keepalive = clientID, uint16(broker.Keepalive/time.Second)
	hello.Username, hello.UsernameFlag = broker.Username, broker.Username != ""
	hello.Password, hello.PasswordFlag = []byte(broker.Password), broker.Password != ""
	if err := s.write(ctx, hello); err != nil {
		return err
	}
	var answer [4]byte
	if _, err := io.ReadFull(s.in, answer[:]); err != nil {
		return err
	}
	if answer[0]>>4 != packets.Connack || answer[3] > packets.ErrRefusedNotAuthorised {
		return errors.New("it speaks no MQTT")
	}
	return packets.ConnErrors[answer[3]]
}

func (s *session) ping(ctx context.Context, every time.Duration) {
	for pause.For(ctx, every) {
		if s.write(ctx, packets.NewControlPacket(packets.Pingreq)) != nil {
			return
		}
	}
}

// write hangs up if ctx ends while it is stuck, so that no command arrives long after it was given up.
func (s *session) write(ctx context.Context, packet packets.ControlPacket) error {
	select {
	case s.turn <- struct{}{}:
		defer func() { <-s.turn }()
	case <-ctx.Done():
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	defer context.AfterFunc(ctx, func() { s.conn.Close() })()
	return packet.Write(s.conn)
}

func (s *session) publish(ctx context.Context, topic, payload string) error {
	m := packets.NewControlPacket(packets.Publish).(*packets.PublishPacket)
	m.TopicName, m.Payload = topic, []byte(payload)
	if err := s.write(ctx, m); err != nil {
		return ErrDown
	}
	return nil
}

// receive handles one packet. It never writes, so it cannot deadlock with a broker at the other end of a pipe.
func (s *session) receive() error {
	header, err := s.in.ReadByte()
	if err != nil {
		return err
	}
	size, err := binary.ReadUvarint(s.in) // MQTT's "remaining length" is one
	if err != nil {
		return err
	}
	body := &io.LimitedReader{R: s.in, N: int64(min(size, 1<<28))}
	switch header >> 4 {
	case packets.Publish:
		err = s.message(header, body)
	case packets.Suback, packets.Unsuback:
		codes, _ := io.ReadAll(io.LimitReader(body, 2+batch)) // a fault shows at the next read
		select {
		case s.acks <- codes[min(2, len(codes)):]:
		default:
		}
	}
	if err == nil && body.N > 0 {
		_, err = s.in.Discard(int(body.N))
	}
	return err
}

func (s *session) message(header byte, body *io.LimitedReader) error {
	length, err := s.take(body, 2)
	if err != nil {
		return err
	}
	topic, err := s.take(body, int(binary.BigEndian.Uint16(length)))
	if err != nil {
		return err
	}
	m := Message{Topic: string(topic), Origin: home.Live}
	if header&1 != 0 {
		m.Origin = home.Retained
	}
	s.calls.Lock()
	defer s.calls.Unlock()
	handlers, limit := s.handlers(m.Topic, m.Origin == home.Retained), int64(MostPayload)
	if len(handlers) > 0 && handlers[0].stream {
		handlers, limit, m.Body = handlers[:1], MostStream, body
	}
	switch {
	case len(handlers) == 0:
	case body.N > limit:
		s.House.Complain("size "+m.Topic, home.Problem{Source: "mqtt", What: m.Topic,
			Why: fmt.Sprintf("a message of %d bytes was skipped, as the limit is %d", body.N, limit)})
		return nil
	case m.Body == nil:
		if m.Payload, err = s.take(body, int(body.N)); err != nil {
			return err
		}
	}
	for _, h := range handlers {
		s.deliver(h, m)
	}
	return nil
}

// take reads n bytes, into a buffer that is kept if it is small.
func (s *session) take(body io.Reader, n int) ([]byte, error) {
	buffer := s.payload
	if n > len(buffer) {
		buffer = make([]byte, n)
		if n <= 4096 {
			s.payload = buffer
		}
	}
	_, err := io.ReadFull(body, buffer[:n])
	return buffer[:n], err
}
