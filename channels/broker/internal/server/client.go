package server

import (
	"context"
	"errors"
	"io"
	"net"
	"sync"
	"time"

	mochi "github.com/mochi-mqtt/server/v2"
	"golang.org/x/time/rate"

	"example.com/peep/channels/internal/packet"
	"example.com/peep/internal/fanout"
)

const (
	loginTimeout = 10 * time.Second
	lastWords    = time.Second // for what is unsent when a connection is closed

	maxUnsent     = 8 << 20 // bytes, past which a user is too slow to keep
	maxUnsentHost = 64 << 20

	// A user's packets are read no faster than this. One of over 4 KiB counts as several.
	packetRate, packetBurst, packetUnit = 500, 2000, 4 << 10
)

// client is a connection as mochi may safely have it. Its packets are trimmed
// to size, and a write never waits: mochi writes under a lock that publishing
// takes too, so one stalled reader would hold up everybody.
type client struct {
	net.Conn
	host bool
	in   io.Reader
	rate *rate.Limiter

	// The goroutine that reads has these.
	user, id  string
	known     bool // logged in
	listening bool // to its mailbox
	session   *mochi.Client

	open  context.Context
	close func()
	ready chan struct{}

	mu      sync.Mutex
	silence time.Duration // how long a read may wait; 0 for ever
	unsent  []byte
}

func newClient(conn net.Conn, prefix string, host bool) *client {
	c := &client{Conn: conn, host: host, known: host, rate: rate.NewLimiter(packetRate, packetBurst), ready: make(chan struct{}, 1)}
	c.open, c.close = context.WithCancel(context.Background())
	c.in = readFunc(c.readRaw)
	if !host {
		c.in = packet.NewTrimmer(c.in, prefix)
	}
	_ = conn.SetReadDeadline(time.Now().Add(loginTimeout)) // fails only if a read will
	return c
}

type readFunc func([]byte) (int, error)

func (f readFunc) Read(p []byte) (int, error) { return f(p) }

// Read gives nothing once the client is closed, not even what has arrived.
func (c *client) Read(p []byte) (int, error) {
	if err := c.open.Err(); err != nil {
		return 0, err
	}
	return c.in.Read(p)
}

func (c *client) readRaw(p []byte) (int, error) {
	c.mu.Lock()
	err := c.open.Err()
	if err == nil && c.known {
		var deadline time.Time
		if c.silence > 0 {
			deadline = time.Now().Add(c.silence)
		}
		err = c.SetReadDeadline(deadline)
	}
	c.mu.Unlock()
	if err != nil {
		return 0, err
	}
	return c.Conn.Read(p)
}

// SetDeadline is how mochi keeps the keep-alive. Taken as a limit on silence,
// it lets a photo take its time over bad Wi-Fi.
func (c *client) SetDeadline(t time.Time) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.silence = max(0, time.Until(t))
	return nil
}

func (c *client) pace(size int) {
	_ = c.rate.WaitN(c.open, min(1+size/packetUnit, packetBurst)) // once it is closed, the next read says so
}

func (c *client) Write(p []byte) (int, error) {
	c.mu.Lock()
	full := len(c.unsent) > maxUnsentHost || len(c.unsent) > maxUnsent && !c.host
	if !full && c.open.Err() == nil {
		c.unsent = append(c.unsent, p...)
	}
	c.mu.Unlock()
	if full || c.open.Err() != nil {
		return 0, errors.Join(net.ErrClosed, c.Close())
	}
	fanout.Nudge(c.ready)
	return len(p), nil
}

// drain does the writing, and at last the closing.
func (c *client) drain() {
	defer c.Conn.Close()
	defer c.Close()
	for last := false; !last; {
		select {
		case <-c.ready:
		case <-c.open.Done():
			last = true
		}
		c.mu.Lock()
		data := c.unsent
		c.unsent = nil
		c.mu.Unlock()
		if len(data) == 0 {
			continue
		}
		if _, err := c.Conn.Write(data); err != nil {
			return
		}
	}
}

// Close ends the reading at once, and the writing in a moment.
func (c *client) Close() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.open.Err() != nil {
		return nil
	}
	c.close()
	time.AfterFunc(lastWords, func() { c.Conn.Close() })
	return c.SetReadDeadline(time.Now())
}
