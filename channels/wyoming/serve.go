package wyoming

import (
	"context"
	"fmt"
	"net"
	"sync"
	"time"

	"example.com/peep/internal/contain"
)

// Home Assistant needs two: it asks for the info every 30 s on a connection of its own.
const maxLinks = 8

func (p *plugin) serve(ctx context.Context) error {
	// A muted Home Assistant sends no pings, so only TCP can tell that it has gone.
	const probe = 5 * time.Second
	config := net.ListenConfig{KeepAliveConfig: net.KeepAliveConfig{Enable: true, Idle: 3 * probe, Interval: probe, Count: 3}}
	listener, err := config.Listen(ctx, "tcp", p.door.address())
	if err != nil {
		return fmt.Errorf("%w: end whatever has that port, or choose another in wyoming.listen", err)
	}
	defer listener.Close()
	var running sync.WaitGroup
	defer running.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	context.AfterFunc(ctx, func() { listener.Close() })
	running.Go(func() { p.timers.ring(ctx, p.voice) })
	p.seat.open(listener.Addr().(*net.TCPAddr).Port)

	for places := make(chan struct{}, maxLinks); ; {
		conn, err := listener.(*net.TCPListener).AcceptTCP()
		if ctx.Err() != nil && err != nil {
			return nil
		} else if err != nil {
			return err
		}
		from := conn.RemoteAddr().(*net.TCPAddr).AddrPort().Addr().Unmap()
		if !p.door.admits(from) {
			p.seat.refuse(from)
			conn.Close()
			continue
		}
		select {
		case places <- struct{}{}:
		default:
			conn.Close()
			continue
		}
		running.Go(func() {
			defer func() { <-places }()
			l := p.newLink(ctx, conn, from)
			var playing sync.WaitGroup
			playing.Go(l.speaker.run)
			l.close(contain.Call(name, l.read))
			l.finish()
			playing.Wait() // a peer may send a sound and leave
		})
	}
}
