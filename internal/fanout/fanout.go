// Package fanout sends values to many readers without ever waiting for one.
package fanout

import (
	"context"
	"slices"
	"sync"
)

// Stream is a broadcast. Its zero value is ready.
type Stream[T any] struct {
	mu      sync.Mutex
	readers []chan T
}

// Subscribe returns a channel of the values from now on, closed when ctx ends.
// A reader that is more than backlog values behind loses the oldest.
func (s *Stream[T]) Subscribe(ctx context.Context, backlog int) <-chan T {
	reader := make(chan T, backlog)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.readers = append(s.readers, reader)
	context.AfterFunc(ctx, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.readers = slices.DeleteFunc(s.readers, func(c chan T) bool { return c == reader })
		close(reader)
	})
	return reader
}

// Send gives v to every reader.
func (s *Stream[T]) Send(v T) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, reader := range s.readers {
		if len(reader) == cap(reader) {
			select {
			case <-reader:
			default: // the reader has just made room
			}
		}
		reader <- v
	}
}

// Early subscribes now for a job that starts later, which then misses nothing of those
// that start sooner. The subscription ends with the job's context.
func Early[T any](subscribe func(context.Context) <-chan T, job func(context.Context, <-chan T) error) func(context.Context) error {
	subscribed, end := context.WithCancel(context.Background())
	values := subscribe(subscribed)
	return func(ctx context.Context) error {
		context.AfterFunc(ctx, end)
		return job(ctx, values)
	}
}

// Nudge wakes the reader of a channel with room for one, unless a nudge waits there already.
func Nudge(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}
