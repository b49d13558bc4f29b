package eyes

import (
	"context"
	"encoding/json"
	"slices"
	"time"

	"example.com/peep/agent"
	"example.com/peep/channels"
	"example.com/peep/internal/command"
	"example.com/peep/internal/face"
	"example.com/peep/internal/fanout"
	"example.com/peep/internal/lan"
)

const (
	clockTime  = 5 * time.Second
	volumeTime = 1500 * time.Millisecond
)

// follower gives the channel that follows the events from now on.
func (s *stage) follower() func(context.Context) error {
	run := fanout.Early(s.host.Subscribe, func(ctx context.Context, events <-chan agent.Event) error {
		s.follow(ctx, events)
		close(s.over)
		return nil
	})
	s.tell(func(t time.Duration) bool {
		s.loudness, _ = agent.Lookup[face.Loudness](s.host)
		s.known.Volume = s.host.Status().Volume
		return s.catchUp(t)
	})
	return run
}

func (s *stage) follow(ctx context.Context, events <-chan agent.Event) {
	s.readTimers(ctx)
	fade := time.NewTimer(face.Forever)
	defer fade.Stop()
	for {
		select {
		case e, ok := <-events:
			if !ok {
				return
			}
			switch e := e.(type) {
			case command.Changed:
				if e == "timers" {
					s.readTimers(ctx)
				}
			case agent.Mood, agent.Phase:
				fade.Stop()
				if s.fading() {
					fade.Reset(s.habits.Hold)
				}
			}
			s.tell(func(t time.Duration) bool {
				news := s.take(e, t)
				return len(events) == 0 && s.catchUp(t) || news
			})
		case <-fade.C:
			if s.fading() {
				s.host.Publish(agent.Mood(face.Neutral))
			}
		}
	}
}

func (s *stage) fading() bool {
	status := s.host.Status()
	return status.Phase == agent.Idle && status.Mood != agent.Mood(face.Neutral)
}

// tell changes the stage, and wakes those who draw it if that is news.
func (s *stage) tell(change func(t time.Duration) (news bool)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if change(time.Since(s.start)) {
		s.changed.Send(struct{}{})
	}
}

// take acts on an event, and reports whether the face cares for it.
func (s *stage) take(e agent.Event, t time.Duration) bool {
	switch e := e.(type) {
	case agent.Phase:
		if e != s.known.Phase && (e == agent.Listening || e == agent.Thinking) {
			s.mood, s.cardEnd = "", 0
		}
		s.known.Phase = e
		s.phases.add(e, t)
	case agent.Wake:
		s.mood, s.cardEnd = "", 0
		s.phases.add(agent.Listening, t)
		s.phases.add(s.known.Phase, t)
		s.face.Play(face.Startle, t)
	case agent.Mood:
		s.known.Mood = e
		if face.Mood(e) == face.Neutral && s.mood == "" {
			return false // or the fading of a gesture long over would wake the face
		}
		s.perform(string(e), t)
	case agent.Volume:
		if e == s.known.Volume {
			return false
		}
		s.known.Volume = e
		s.signs.Card, s.signs.Value, s.cardEnd = face.Volume, int(e), t+volumeTime
	case agent.Muted:
		s.signs.Muted = bool(e)
	case lan.Pairing:
		s.code, s.codeEnd = e.Modules, t
		if len(e.Modules) > 0 {
			s.codeEnd += e.Until.Sub(s.host.Now())
		}
	case channels.Signal:
		if e.Type == "timer" || e.Type == "alarm" || e.Type == "reminder" {
			s.face.Play(face.Ring, t)
		} else if s.phases.at(t) == agent.Idle {
			s.face.Play(face.Startle, t)
		}
	default:
		return false
	}
	s.stirred = t
	return true
}

// perform takes a name that a mood tag may have. One that is unknown is neutral.
func (s *stage) perform(name string, t time.Duration) {
	switch mood, gesture := face.Mood(name), face.Gesture(name); {
	case name == clock:
		s.signs.Card, s.signs.Value, s.cardEnd = face.Clock, s.habits.dial(s.host.Now()), t+clockTime
	case gesture.Length() > 0:
		s.face.Play(gesture, t)
	case mood != face.Neutral && slices.Contains(face.Moods(), mood):
		s.mood = mood
	default:
		s.mood = ""
	}
}

// catchUp makes up for any events that were lost, and looks for faults.
func (s *stage) catchUp(t time.Duration) (news bool) {
	status := s.host.Status()
	if status.Phase != s.known.Phase {
		news = s.take(status.Phase, t)
	}
	if status.Mood != s.known.Mood {
		news = s.take(status.Mood, t)
	}
	if status.Muted != s.signs.Muted {
		news = s.take(agent.Muted(status.Muted), t)
	}
	// A fault does not wake the face, or a bad link would keep it up all night.
	fault := slices.ContainsFunc(status.Health, func(h agent.Health) bool { return h.Condition == agent.Failed && h.Part != "eyes" })
	if fault != s.signs.Fault {
		s.signs.Fault, news = fault, true
		if fault {
			s.face.Play(face.Sweat, t)
		}
	}
	return news
}

// readTimers finds the timer that will ring first. A build with no schedule has none.
func (s *stage) readTimers(ctx context.Context) {
	var jobs []struct {
		Kind   string
		Due    time.Time
		Paused bool
	}
	if list, err := command.Do(ctx, s.host, "timers", nil); err == nil {
		encoded, _ := json.Marshal(list)
		_ = json.Unmarshal(encoded, &jobs)
	}
	s.tell(func(t time.Duration) bool {
		s.timerEnd = 0
		for _, j := range jobs {
			if end := t + j.Due.Sub(s.host.Now()); j.Kind == "timer" && !j.Paused && end > t && (s.timerEnd == 0 || end < s.timerEnd) {
				s.timerEnd = end
			}
		}
		return true
	})
}
