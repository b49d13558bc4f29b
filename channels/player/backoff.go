package player

import (
	"context"
	"time"

	"example.com/peep/internal/pause"
)

// outage is how long a fault is waited out. After that, music would startle.
const outage = 10 * time.Minute

// backoff doubles its waits from a quarter of a second to 16.
type backoff struct{ last, sum time.Duration }

func (b *backoff) wait(ctx context.Context) bool {
	b.last = min(max(2*b.last, time.Second/4), 16*time.Second)
	b.sum += b.last
	return b.sum < outage && pause.For(ctx, b.last)
}
