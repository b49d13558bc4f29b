package mqtt

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"io"
	"math"
	"net"
	"sync/atomic"
	"time"

	"github.com/eclipse/paho.mqtt.golang/packets"

	"example.com/peep/agent"
)

const (
	maxTopic = math.MaxUint16
	// maxPacket leaves, after the longest topic, a payload that is still over the limit.
	maxPacket = 2 + maxTopic + 2 + agent.MaxMessage + 1
	skipStep  = 64 << 10
)

// wire is a connection that cuts incoming packets down to maxPacket.
//
// MQTT 3.1.1 cannot ask a broker to hold large messages back. paho would
// either take all 256 MiB into memory or drop the link, which a retained
// message would make it do for ever. Cut short, it is one more bad request.
type wire struct {
	net.Conn
	in       *bufio.Reader
	packet   bytes.Buffer // what paho has yet to read
	skipping atomic.Bool  // the broker's answers are stuck behind a large packet
}

func newWire(conn net.Conn, patience time.Duration) *wire {
	return &wire{Conn: conn, in: bufio.NewReader(impatient{conn, patience})}
}

func (w *wire) Read(p []byte) (int, error) {
	if w.packet.Len() == 0 {
		if err := w.next(); err != nil {
			return 0, err
		}
	}
	return w.packet.Read(p)
}

func (w *wire) next() error {
	kind, err := w.in.ReadByte()
	if err != nil {
		return err
	}
	size, err := binary.ReadUvarint(w.in) // MQTT's "remaining length" is one
	if err != nil {
		return err
	}
	kept := min(size, maxPacket)
	w.packet.Write(binary.AppendUvarint([]byte{kind}, kept))
	if _, err := io.CopyN(&w.packet, w.in, int64(kept)); err != nil || kept == size {
		return err
	}
	return w.skip(size - kept)
}

// skip discards bytes. On a slow network that takes minutes, in which paho
// sends no second ping, so skip pings for it.
func (w *wire) skip(left uint64) error {
	w.skipping.Store(true)
	defer w.skipping.Store(false)
	for left > 0 {
		if err := packets.NewControlPacket(packets.Pingreq).Write(w.Conn); err != nil {
			return err
		}
		n, err := w.in.Discard(int(min(left, skipStep)))
		if err != nil {
			return err
		}
		left -= uint64(n)
	}
	return nil
}

// impatient fails a read that gets not one byte in time.
type impatient struct {
	conn  net.Conn
	limit time.Duration
}

func (r impatient) Read(p []byte) (int, error) {
	if err := r.conn.SetReadDeadline(time.Now().Add(r.limit)); err != nil {
		return 0, err
	}
	return r.conn.Read(p)
}
