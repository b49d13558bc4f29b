package mqtttest

import (
	"io"
	"net"
	"sync"
	"sync/atomic"

	"example.com/peep/internal/rig"
)

// Relay passes connections on to a broker, until it is told to misbehave.
type Relay struct {
	Addr string

	muted atomic.Bool

	mu    sync.Mutex
	conns []net.Conn
}

// Relay starts one that lasts as long as the test.
func (b *Broker) Relay() *Relay {
	b.t.Helper()
	l, err := net.Listen("tcp", "127.0.0.1:0")
	rig.Check(b.t, err)
	r := &Relay{Addr: l.Addr().String()}
	var running sync.WaitGroup
	running.Go(func() {
		defer r.Cut()
		for {
			near, err := l.Accept()
			if err != nil {
				return
			}
			far, err := net.Dial("tcp", b.Addr)
			if err != nil {
				near.Close()
				continue
			}
			r.mu.Lock()
			r.conns = append(r.conns, near, far)
			r.mu.Unlock()
			running.Go(func() { r.pass(near, far) })
			running.Go(func() { r.pass(far, near) })
		}
	})
	b.t.Cleanup(func() { l.Close(); running.Wait() })
	return r
}

// Mute makes the relay lose all that it is sent, or stop doing so.
func (r *Relay) Mute(muted bool) { r.muted.Store(muted) }

// Cut drops the connections of the moment, with no goodbye to either side.
func (r *Relay) Cut() {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, conn := range r.conns {
		conn.Close()
	}
	r.conns = nil
}

func (r *Relay) pass(to, from net.Conn) {
	defer to.Close()
	_, _ = io.Copy(lossy{to, &r.muted}, from) // any end is the end
}

type lossy struct {
	to    io.Writer
	muted *atomic.Bool
}

func (w lossy) Write(p []byte) (int, error) {
	if w.muted.Load() {
		return len(p), nil
	}
	return w.to.Write(p)
}
