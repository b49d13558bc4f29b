// Package clockstep is for those who sleep until a time of day, on a board whose clock may be wrong.
package clockstep

import (
	"context"
	"time"
)

// Clock is what a system knows of time besides the wall clock. A kernel whose
// time is simulated provides one as a service, in place of the machine's.
type Clock interface {
	// Uptime names this boot and says how long it has lasted. It never steps.
	Uptime() (boot string, up time.Duration)
	// Watch does as the function [Watch].
	Watch(ctx context.Context, stepped func()) error
}

// Watch calls stepped whenever the wall clock may have been set, until ctx ends.
func Watch(ctx context.Context, stepped func()) error { return watch(ctx, stepped) }

// Unset reports whether t is from a clock that cannot be right. One that passes may still be behind.
func Unset(t time.Time) bool { return t.Year() < 2025 }
