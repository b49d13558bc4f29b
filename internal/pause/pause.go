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
