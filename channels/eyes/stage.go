package eyes

import (
	"math/rand/v2"
	"sync"
	"time"

	"example.com/peep/agent"
	"example.com/peep/internal/face"
	"example.com/peep/internal/face/shape"
	"example.com/peep/internal/fanout"
)

const (
	nodOff   = 1500 * time.Millisecond // the time to grow drowsy, and to shut the eyes
	fadeTime = 600 * time.Millisecond  // and to come back to neutral
	lastLook = 10 * time.Second        // after which a sleeping OLED goes dark
)

// stage decides what the face does. It has no timers: what comes with time is
// worked out when a scene is asked for.
type stage struct {
	host    *agent.Host
	habits  *habits
	start   time.Time
	changed fanout.Stream[struct{}]
	over    chan struct{} // closed when the last event is in

	mu       sync.Mutex
	face     *face.Face
	loudness face.Loudness // nil in a build with no voice
	known    agent.Status
	phases   queue
	mood     face.Mood // asked for since peep last began to listen or think, if any
	signs    face.Signs
	code     [][]bool

	// Times since the start.
	stirred          time.Duration // when anything last happened
	cardEnd, codeEnd time.Duration
	timerEnd         time.Duration
}

func newStage(host *agent.Host, h *habits) *stage {
	return &stage{
		host: host, habits: h, start: time.Now(), over: make(chan struct{}),
		face: face.New(rand.Uint64(), h.Style), phases: queue{shown: agent.Idle},
	}
}

// A scene is all that there is to show at one moment.
type scene struct {
	picture shape.Picture
	code    [][]bool // for pairing; a panel that has room shows it in place of the picture
	light   float64  // the brightness
	dark    bool     // nothing is lost if the panel is off
	owed    bool     // a phase has not yet been seen for long enough

	at, until time.Duration // its time, and when it changes by itself
}

// scene overwrites one with the present, and allocates nothing.
func (s *stage) scene(sc *scene, view face.View) {
	s.mu.Lock()
	defer s.mu.Unlock()
	t := time.Since(s.start)
	*sc = scene{picture: sc.picture, light: s.habits.Brightness, owed: s.phases.owed(t), at: t, until: face.Forever}
	if sc.before(s.codeEnd) && s.phases.at(t) == agent.Idle {
		sc.code = s.code
	}
	now, asleep := s.host.Now(), s.direct(sc) == face.Asleep
	if sc.code == nil && (asleep || s.habits.night.Has(now)) {
		sc.light *= s.habits.Dim
	}
	if !asleep {
		sc.before(t + s.habits.night.Next(now))
	}
	var still time.Duration
	if sc.picture, still = s.face.Picture(sc.picture, view, t); still < sc.until-t {
		sc.until = t + still
	}
}

// before reports whether a time is yet to come. If so, the scene ends by then.
func (sc *scene) before(t time.Duration) bool {
	if sc.at < t {
		sc.until = min(sc.until, t)
	}
	return sc.at < t
}

// direct tells the face its mood, voice and signs at the scene's time.
func (s *stage) direct(sc *scene) face.Mood {
	t, phase := sc.at, s.phases.at(sc.at)
	sc.before(s.phases.until)
	if !sc.before(s.cardEnd) {
		s.signs.Card = face.NoCard
	}
	if s.signs.Timer = max(s.timerEnd-t, 0); s.signs.Timer > 0 {
		tick := time.Second
		if s.signs.Timer > time.Hour {
			tick = time.Minute
		}
		sc.before(t + (s.signs.Timer-1)%tick + 1)
	}
	s.face.Sign(s.signs, t)

	s.face.Voice = 0
	if phase == agent.Speaking {
		s.face.Voice, sc.until = face.Babble(t), t
		if s.loudness != nil {
			s.face.Voice = s.loudness()
		}
	}
	mood, ease := face.Mood(phase), face.Quick
	switch bedtime := max(s.stirred, s.codeEnd) + s.habits.Sleep; {
	case s.mood != "" && phase != agent.Listening:
		mood = s.mood
	case phase != agent.Idle:
	case s.habits.Sleep == 0 || sc.before(bedtime-min(s.habits.Sleep/5, time.Minute)):
		mood, ease = face.Neutral, fadeTime
	case sc.before(bedtime):
		mood, ease = face.Sleepy, nodOff
	default:
		mood, ease = face.Asleep, nodOff
		sc.dark = !sc.before(bedtime+lastLook) && !s.signs.Muted && !s.signs.Fault && s.signs.Timer == 0
	}
	s.face.Show(mood, t, ease)
	return mood
}
