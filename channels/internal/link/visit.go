package link

import (
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"time"

	paho "github.com/eclipse/paho.mqtt.golang"
)

// Visit logs in and subscribes, for `peep doctor`. It publishes nothing, and has an id of
// its own and no will, so that neither a peep of this name nor its status is disturbed.
func (l *Link) Visit(ctx context.Context) error {
	const patience = 10 * time.Second
	conn, err := l.opts.Dial(ctx)
	if err != nil {
		return fmt.Errorf("%w: %w", ErrHandshake, err)
	}
	defer conn.Close()
	_ = conn.SetDeadline(time.Now().Add(patience)) // which ends paho's waits; fails only if the next write will
	client := paho.NewClient(l.login(conn).SetClientID("peep-doctor-" + rand.Text()[:8]))
	if token := client.Connect(); token.Wait() && token.Error() != nil {
		return fmt.Errorf("%w: %w", ErrHandshake, token.Error())
	}
	defer client.Disconnect(100)
	for _, filter := range vitalFilters {
		filter = l.prefix + filter
		switch token := client.Subscribe(filter, 0, nil); {
		case !token.WaitTimeout(patience):
			return os.ErrDeadlineExceeded
		case token.Error() != nil:
			return token.Error()
		case token.(*paho.SubscribeToken).Result()[filter] >= subRefused:
			return RefusedFilter(filter)
		}
	}
	return nil
}
