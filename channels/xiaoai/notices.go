package xiaoai

import (
	"context"
	"slices"
	"time"
)

const (
	maxNotices  = 16
	shelfLife   = 10 * time.Minute // so that the afternoon's timer wakes nobody at night
	noticeRetry = 30 * time.Second
)

type notice struct {
	text      string
	made, due time.Time
}

func (s *speaker) queue(text string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.notices) >= maxNotices {
		s.host.Log.Warn("too many notices wait, so the oldest is dropped", "speaker", s.peer, "limit", maxNotices)
		s.notices = s.notices[1:]
	}
	s.notices = append(s.notices, notice{text: text, made: s.now()})
}

// announce begins the next notice, if one is due. It pauses no music, which would stay paused.
func (s *speaker) announce(ctx context.Context) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for len(s.notices) > 0 && s.now().Sub(s.notices[0].made) > shelfLife {
		s.host.Log.Warn("a notice has waited too long for the speaker, and is dropped", "speaker", s.peer, "limit", shelfLife)
		s.notices = s.notices[1:]
	}
	if len(s.notices) == 0 || s.now().Before(s.notices[0].due) {
		return
	}
	n := s.notices[0]
	s.notices = s.notices[1:]
	s.begin(ctx, func(ctx context.Context) error {
		err := s.recite(ctx, scriptOf(n.text))
		if err != nil && ctx.Err() == nil {
			s.mu.Lock()
			defer s.mu.Unlock()
			n.due = s.now().Add(noticeRetry)
			s.notices = slices.Insert(s.notices, 0, n)
		}
		return err
	})
}
