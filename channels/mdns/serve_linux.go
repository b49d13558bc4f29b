package mdns

import (
	"context"
	"fmt"
	"sync"
	"time"

	"example.com/peep/agent"
	"example.com/peep/internal/contain"
	"example.com/peep/internal/lan"
)

func (p *plugin) serve(ctx context.Context) error {
	var readers sync.WaitGroup
	defer readers.Wait()
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	start := func(read func() error) { readers.Go(func() { fail(contain.Call(name, read)) }) }

	news, err := watch()
	if err != nil {
		return fmt.Errorf("cannot follow the network's addresses (%w): let peep open netlink sockets, or set mdns: off", err)
	}
	defer news.Close()
	changed := make(chan struct{}, 1)
	start(func() error { return follow(news, changed) })

	sockets, err := listen()
	if err != nil {
		return fmt.Errorf("cannot share UDP port %d (%w): see what holds it with `ss -ulpn`, or set mdns: off", port, err)
	}
	defer sockets.close()
	packets := make(chan packet)
	for _, s := range sockets {
		start(func() error { return s.read(ctx, packets) })
	}

	r := &responder{host: lan.Hostname(p.host.Device.Name), wire: sockets}
	r.service, _ = agent.Lookup[lan.Service](p.host)
	defer r.update(time.Now(), network{}) // which says goodbye on every link
	return p.run(ctx, r, changed, packets)
}

func (p *plugin) run(ctx context.Context, r *responder, changed <-chan struct{}, packets <-chan packet) error {
	var alarm <-chan time.Time
	for {
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-changed:
			now, err := scan()
			if err != nil {
				return fmt.Errorf("cannot list the network's addresses: %w", err)
			}
			r.update(time.Now(), now)
		case in := <-packets:
			if !r.receive(time.Now(), in) {
				continue // as for most: they are about other names
			}
		case <-alarm:
		}
		if due := r.tick(time.Now()); !due.IsZero() {
			alarm = time.After(time.Until(due))
		}
		if condition, detail := r.health(); condition != "" {
			p.host.Report(name, condition, detail)
		}
	}
}
