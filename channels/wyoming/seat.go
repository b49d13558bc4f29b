package wyoming

import (
	"context"
	"errors"
	"fmt"
	"net/netip"
	"sync"
	"time"

	"example.com/peep/agent"
)

var errReplaced = errors.New("another connection took its place")

// seat is the place of the one link that hears the room. It keeps the health line.
type seat struct {
	host  *agent.Host
	child bool

	mu      sync.Mutex
	changed chan struct{} // closed at the next change
	holder  *link
	paused  bool
	back    time.Time // until when a peer that peep hung up on is expected
	fault   error     // of the last turn, or how the last holder was lost

	port     int
	stranger netip.Addr
	refused  time.Time
}

func (s *seat) update(change func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change()
	close(s.changed)
	s.changed = make(chan struct{})
	condition, detail := s.health()
	s.host.Report(name, condition, detail)
}

func (s *seat) health() (agent.Condition, string) {
	switch {
	case s.holder == nil:
		condition, detail := agent.Off, fmt.Sprintf("waiting for Home Assistant on port %d; meanwhile peep answers by itself", s.port)
		if s.fault != nil {
			condition, detail = agent.Failed, fmt.Sprintf("%v; %s", s.fault, detail)
		}
		if s.stranger.IsValid() {
			detail += fmt.Sprintf("; refused %s, which is not in wyoming.allow", s.stranger)
		}
		return condition, detail
	case s.paused:
		return agent.Off, fmt.Sprintf("muted by Home Assistant at %s", s.holder.from)
	case s.child:
		return agent.OK, fmt.Sprintf("Home Assistant at %s may only announce, since child mode is on", s.holder.from)
	case s.fault != nil:
		return agent.Failed, s.fault.Error()
	}
	return agent.OK, fmt.Sprintf("Home Assistant at %s answers", s.holder.from)
}

// open starts afresh, as the supervisor may run the channel again.
func (s *seat) open(port int) {
	s.update(func() { s.port, s.holder, s.paused = port, nil, false })
}

// refuse tells of one stranger a minute.
func (s *seat) refuse(stranger netip.Addr) {
	s.update(func() {
		if time.Since(s.refused) > time.Minute {
			s.stranger, s.refused = stranger, time.Now()
			s.host.Log.Warn("refused a connection: if it is Home Assistant's, add it to wyoming.allow", "from", stranger)
		}
	})
}

// take prefers the newer link: after a break in the Wi-Fi, the old one still looks open.
func (s *seat) take(l *link) {
	s.update(func() {
		if s.holder != nil && s.holder != l {
			s.holder.close(errReplaced)
		}
		s.holder, s.paused, s.back, s.fault, s.stranger = l, false, time.Time{}, nil, netip.Addr{}
	})
}

// change does nothing unless l has the seat.
func (s *seat) change(l *link, change func()) {
	s.update(func() {
		if s.holder == l {
			change()
		}
	})
}

func (s *seat) pause(l *link)               { s.change(l, func() { s.paused = true }) }
func (s *seat) report(l *link, fault error) { s.change(l, func() { s.fault = fault }) }

// leave counts it no fault after a pause, which is how Home Assistant says goodbye.
func (s *seat) leave(l *link, why error) {
	s.change(l, func() {
		if s.fault = why; s.paused {
			s.fault = nil
		}
		s.holder, s.paused = nil, false
	})
}

// dismiss keeps the seat for a redial. A paused link stays: it would not dial again, and peep would be unmuted.
func (s *seat) dismiss(l *link, wait time.Duration) (dismissed bool) {
	s.change(l, func() {
		if dismissed = !s.paused; dismissed {
			s.holder, s.back = nil, time.Now().Add(wait)
		}
	})
	return dismissed
}

func (s *seat) isPaused() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.paused
}

// await gives the link that is to hear the room, or nil. It waits only for one that peep dismissed.
func (s *seat) await(ctx context.Context) *link {
	for {
		s.mu.Lock()
		l, paused, left, changed := s.holder, s.paused, time.Until(s.back), s.changed
		s.mu.Unlock()
		if l != nil && !paused {
			return l
		} else if left <= 0 || ctx.Err() != nil {
			return nil
		}
		select {
		case <-changed:
		case <-time.After(left):
		case <-ctx.Done():
		}
	}
}
