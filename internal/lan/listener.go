package lan

import (
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"net/netip"
	"sync"
	"time"

	"example.com/peep/internal/pause"
)

const (
	maxConns     = 256
	maxConnsEach = 32 // from one address but this machine's, where a proxy may be
	firstByte    = 10 * time.Second
	tlsHandshake = 0x16 // starts neither HTTP nor MQTT
)

// listener sorts connections by their first byte, each in its own time.
type listener struct {
	net.Listener
	tls    *tls.Config
	sorted chan net.Conn

	mu   sync.Mutex
	open map[netip.Addr]int // connections by address; under none, all of them
}

func (l *listener) Accept() (net.Conn, error) {
	if conn, ok := <-l.sorted; ok {
		return conn, nil
	}
	return nil, net.ErrClosed
}

func (l *listener) accept(ctx context.Context) {
	var sorting sync.WaitGroup
	defer close(l.sorted)
	defer sorting.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	context.AfterFunc(ctx, func() { l.Close() })
	for {
		if conn, err := l.Listener.Accept(); err == nil {
			if counted := l.count(conn); counted != nil {
				sorting.Go(func() { l.sort(ctx, counted) })
			}
		} else if errors.Is(err, net.ErrClosed) || !pause.For(ctx, time.Second) { // out of descriptors, for now
			return
		}
	}
}

// count closes a connection that is one too many, so that no stranger can take every place.
func (l *listener) count(conn net.Conn) *peeked {
	remote, _ := netip.ParseAddrPort(conn.RemoteAddr().String())
	from, all := remote.Addr().Unmap(), netip.Addr{}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.open[all] >= maxConns || l.open[from] >= maxConnsEach && !from.IsLoopback() {
		conn.Close()
		return nil
	}
	l.open[all]++
	l.open[from]++
	return &peeked{Conn: conn, release: sync.OnceFunc(func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.open[all]--
		if l.open[from]--; l.open[from] == 0 {
			delete(l.open, from)
		}
	})}
}

func (l *listener) sort(ctx context.Context, raw *peeked) {
	defer context.AfterFunc(ctx, func() { raw.Close() })()
	first := make([]byte, 1)
	_ = raw.SetDeadline(time.Now().Add(firstByte)) // fails only if the read will
	if _, err := io.ReadFull(raw, first); err != nil || raw.SetDeadline(time.Time{}) != nil {
		raw.Close()
		return
	}
	var conn net.Conn = raw
	raw.ahead = first
	if first[0] == tlsHandshake {
		conn = tls.Server(conn, l.tls)
	}
	select {
	case l.sorted <- conn:
	case <-ctx.Done():
		raw.Close()
	}
}

type peeked struct {
	net.Conn
	ahead   []byte
	release func()
}

func (c *peeked) Close() error {
	c.release()
	return c.Conn.Close()
}

func (c *peeked) Read(p []byte) (int, error) {
	if n := copy(p, c.ahead); n > 0 {
		c.ahead = c.ahead[n:]
		return n, nil
	}
	return c.Conn.Read(p)
}
