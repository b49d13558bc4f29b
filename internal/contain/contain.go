// Package contain keeps one part's panic, hang or choice of a name from harming the others.
package contain

import (
	"context"
	"fmt"
	"path/filepath"
	"runtime"
	"strings"
	"time"
)

// Call runs do. A panic becomes an error that names who and the line at fault.
func Call(who string, do func() error) (err error) {
	defer func() {
		if r := recover(); r != nil {
			err = fmt.Errorf("%s panicked at %s: %v", who, origin(), r)
		}
	}()
	return do()
}

// Within is [Call] with a time limit. If do ignores its context, it is left behind.
func Within(ctx context.Context, who string, limit time.Duration, do func(context.Context) (string, error)) (string, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, limit, fmt.Errorf("%s took more than %s", who, limit))
	defer cancel()
	var text string
	done := make(chan error, 1)
	go func() {
		done <- Call(who, func() (err error) {
			text, err = do(ctx)
			return err
		})
	}()
	select {
	case err := <-done:
		return text, err
	case <-ctx.Done():
		return "", fmt.Errorf("outcome unknown: %w", context.Cause(ctx))
	}
}

// origin is the innermost frame of the panicking stack outside the runtime.
func origin() string {
	var pcs [16]uintptr
	frames := runtime.CallersFrames(pcs[:runtime.Callers(3, pcs[:])])
	for {
		frame, more := frames.Next()
		if !more || !strings.Contains(frame.Function, "runtime") {
			return fmt.Sprintf("%s:%d", filepath.Base(frame.File), frame.Line)
		}
	}
}
