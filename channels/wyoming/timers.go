package wyoming

import (
	"context"
	"errors"
	"maps"
	"sync"
	"time"

	"example.com/peep/agent"
	"example.com/peep/channels"
	"example.com/peep/internal/aloud"
	"example.com/peep/internal/fanout"
	"example.com/peep/internal/wyoming"
)

// Past these, a timer rings only on Home Assistant's word.
const (
	maxTimers    = 64
	maxTimerID   = 128
	longestTimer = 7 * 24 * time.Hour
)

// timers shadows Home Assistant's, since it drops the end of one that finds the link down.
type timers struct {
	host  *agent.Host
	grace time.Duration
	due   chan struct{}

	mu      sync.Mutex
	running map[string]*time.Timer // nil for one that rang with no word
}

func (s *timers) follow(event string, t wyoming.Timer) {
	s.mu.Lock()
	defer s.mu.Unlock()
	shadow, known := s.running[t.ID]
	if delete(s.running, t.ID); shadow != nil {
		shadow.Stop()
	}
	switch rang := known && shadow == nil; {
	case event == wyoming.TimerFinished && !rang:
		s.finish()
	case event == wyoming.TimerStarted, event == wyoming.TimerUpdated && t.Active:
		s.start(t)
	}
}

func (s *timers) start(t wyoming.Timer) {
	if len(s.running) >= maxTimers {
		maps.DeleteFunc(s.running, func(_ string, shadow *time.Timer) bool { return shadow == nil })
	}
	if len(s.running) >= maxTimers || len(t.ID) > maxTimerID || t.Seconds < 0 || t.Seconds > longestTimer.Seconds() {
		return
	}
	var shadow *time.Timer
	shadow = time.AfterFunc(time.Duration(t.Seconds*float64(time.Second))+s.grace, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		if s.running[t.ID] == shadow {
			s.running[t.ID] = nil
			s.finish()
		}
	})
	s.running[t.ID] = shadow
}

func (s *timers) finish() {
	s.host.Publish(channels.Signal{Type: "timer"})
	fanout.Nudge(s.due)
}

// ring sounds one alarm for all the timers that finish before it is stopped.
func (s *timers) ring(ctx context.Context, voice aloud.Service) {
	for {
		select {
		case <-s.due:
		case <-ctx.Done():
			return
		}
		err := voice.Ring(ctx)
		if errors.Is(err, aloud.ErrStopped) {
			select {
			case <-s.due:
			default:
			}
		} else if err != nil && ctx.Err() == nil {
			s.host.Log.Warn("a timer of Home Assistant's did not ring", "err", err)
		}
	}
}
