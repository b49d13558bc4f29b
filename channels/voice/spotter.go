package voice

import (
	"slices"

	"example.com/peep/internal/audio/vad"
	"example.com/peep/internal/audio/wake"
)

// In frames.
const (
	history   = 100 // that bring the stop word's model up to date
	echoReach = 80  // by which an echo, and a model firing on it, may trail the sound
	ownTail   = 50  // after a sound, in which a model may still fire on it
)

// spotter finds the wake words and the stop word in the microphone's sound, and
// tells them from peep's own. For that the same models hear what the speaker plays.
type spotter struct {
	mouth *mouth
	words *wakeWords // that the rest is about

	now      int64 // frames so far
	past     [history][vad.Frame]int16
	armed    bool
	sounding int64            // until which the speaker's sound is listened to
	own      map[string]int64 // a model's name → until when a hit may be the speaker's
}

// recent is the sound of the last few frames.
func (s *spotter) recent(frames int) (samples []int16) {
	for i := max(s.now-int64(frames), 0); i < s.now; i++ {
		samples = append(samples, s.past[i%history][:]...)
	}
	return samples
}

// hear takes a frame of the microphone and of the speaker, and allocates nothing.
func (s *spotter) hear(words *wakeWords, frame, played []int16, armed bool) (hit wake.Hit, woken, stopped bool) {
	if words != s.words {
		s.words, s.own, s.armed = words, map[string]int64{}, false
	}
	if words != nil {
		s.overhear(played)
		hit, woken = words.detector.Feed(frame)
		woken, stopped = woken && !s.isOwn(hit.Word), s.stops(frame, armed)
	}
	copy(s.past[s.now%history][:], frame)
	s.now++
	return hit, woken, stopped
}

// stops runs the stop word's model only while it is armed. It has a detector to
// itself, since it fires easily and a hit leaves a detector deaf for a moment.
func (s *spotter) stops(frame []int16, armed bool) bool {
	stop, was := s.words.stop, s.armed
	if s.armed = armed; !armed || stop == nil {
		return false
	}
	if !was {
		stop.Reset()
		for i := range int64(history) {
			stop.Feed(s.past[(s.now+i)%history][:])
		}
	}
	hit, ok := stop.Feed(frame)
	return ok && !s.isOwn(hit.Word)
}

func (s *spotter) overhear(played []int16) {
	if !silent(played) {
		s.sounding = s.now + ownTail
	}
	if s.now >= s.sounding {
		return
	}
	s.words.own.Feed(played)
	s.words.own.Scores(func(word string, score, cutoff float64) {
		if score <= cutoff {
			return
		}
		if s.now >= s.own[word] {
			s.mouth.placed(s.words.names[word])
		}
		s.own[word] = s.now + echoReach
	})
}

// isOwn also goes by the text, in case a model knows a word's echo and not the word.
func (s *spotter) isOwn(word string) bool {
	return s.now < s.own[word] || s.mouth.justSaid(s.words.names[word])
}

func silent(samples []int16) bool {
	return !slices.ContainsFunc(samples, func(v int16) bool { return v != 0 })
}
