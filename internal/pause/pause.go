// Package pause waits, unless there is no more point.
package pause

import (
	"context"
	"time"
)

// For reports whether d went by before ctx ended.
func For(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}

// Reconnect calls connect until ctx ends, and tells lost why each connection ended. The pause
// between two doubles from first to longest, and starts anew after one that lasted longer than that.
func Reconnect(ctx context.Context, first, longest time.Duration, connect func() error, lost func(error)) {
	for wait := first; ; wait = min(2*wait, longest) {
		began := time.Now()
		err := connect()
		if ctx.Err() != nil {
			return
		}
		lost(err)
		if time.Since(began) > longest {
			wait = first
		}
		if !For(ctx, wait) {
			return
		}
	}
}
