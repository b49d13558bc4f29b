package voice

import (
	"context"
	"sync"
)

// sounds are long ones of one sort, which are stopped together.
type sounds struct {
	mu      sync.Mutex
	playing map[*context.CancelCauseFunc]bool
}

// hold counts a sound as one of them until it is released, and gives the context to play it under.
func (p *plugin) hold(ctx context.Context, s *sounds) (_ context.Context, release func()) {
	ctx, stop := p.whileAlive(ctx)
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.playing == nil {
		s.playing = map[*context.CancelCauseFunc]bool{}
	}
	s.playing[&stop] = true
	return ctx, func() {
		stop(nil)
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.playing, &stop)
	}
}

func (s *sounds) any() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.playing) > 0
}

func (s *sounds) stop(why error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for stop := range s.playing {
		(*stop)(why)
	}
}
