package remote

import (
	"context"
	"fmt"
	"time"
)

// Silence is why a watched context ends: the server sent nothing for this long.
type Silence time.Duration

func (s Silence) Error() string { return fmt.Sprintf("sent nothing for %s", time.Duration(s)) }

// Impatience is a [Silence] that was cut short because another server stood by.
type Impatience time.Duration

func (i Impatience) Error() string { return Silence(i).Error() }
func (i Impatience) Unwrap() error { return Silence(i) }

// Watch derives a context that ends, with a [Silence] as its cause, once limit
// passes with no call of alive. The caller must call stop.
func Watch(ctx context.Context, limit time.Duration) (watched context.Context, alive, stop func()) {
	watched, cancel := context.WithCancelCause(ctx)
	timer := time.AfterFunc(limit, func() { cancel(Silence(limit)) })
	return watched, func() { timer.Reset(limit) }, func() { timer.Stop(); cancel(nil) }
}
