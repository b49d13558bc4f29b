package eyes

import (
	"context"
	"fmt"
	"image"
	"image/color"
	"os"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"go.uber.org/goleak"

	"example.com/peep/agent"
	"example.com/peep/internal/command"
	"example.com/peep/internal/display"
	"example.com/peep/internal/rig"
	"example.com/peep/internal/rig/agenttest"
)

func TestMain(m *testing.M) {
	rig.Isolate()
	goleak.VerifyTestMain(m)
}

// see adds to seen the phase whose colour a frame has, if that is news. A frame
// between two phases has neither's.
func see(seen []agent.Phase, frame *image.RGBA) []agent.Phase {
	phases := map[color.RGBA]agent.Phase{
		{0, 214, 255, 255}: agent.Idle, {94, 255, 176, 255}: agent.Listening,
		{255, 184, 26, 255}: agent.Thinking, {255, 135, 184, 255}: agent.Speaking,
	}
	for p := range slices.Chunk(frame.Pix, 4) {
		if max(p[0], p[1], p[2]) < 255 {
			continue
		}
		if phase, ok := phases[color.RGBA{p[0], p[1], p[2], p[3]}]; ok {
			return slices.Compact(append(seen, phase))
		}
	}
	return seen
}

// screen is a panel that notes what the plugin draws on it.
type screen struct {
	*plugin
	size  image.Point
	glass display.Glass
	stop  func() error

	mu    sync.Mutex
	seen  []agent.Phase
	frame *image.RGBA
	light float64
	draws int
	slow  time.Duration
	err   error
}

func (s *screen) Bounds() image.Rectangle { return image.Rectangle{Max: s.size} }
func (s *screen) Glass() display.Glass    { return s.glass }
func (*screen) Close() error              { return nil }

func (s *screen) Dim(level float64) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.light = level
	return nil
}

func (s *screen) Draw(frame *image.RGBA) error {
	s.mu.Lock()
	s.seen, s.draws = see(s.seen, frame), s.draws+1
	copy(s.frame.Pix, frame.Pix)
	slow, err := s.slow, s.err
	s.mu.Unlock()
	time.Sleep(slow)
	return err
}

func (s *screen) set(slow time.Duration, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.slow, s.err = slow, err
}

// saw stops the plugin, and checks the phases that it showed.
func (s *screen) saw(t *testing.T, want ...agent.Phase) {
	t.Helper()
	rig.Check(t, s.stop())
	rig.Equal(t, s.seen, want)
}

func onScreen(t *testing.T, test func(*testing.T, *screen)) {
	newScreen(64, 32, display.Glass{}).run(t, test)
}

func newScreen(width, height int, glass display.Glass) *screen {
	return &screen{plugin: New().(*plugin), size: image.Pt(width, height), glass: glass, light: 1}
}

// run starts at noon, on a fake clock.
func (s *screen) run(t *testing.T, test func(*testing.T, *screen), others ...agent.Plugin) {
	synctest.Test(t, func(t *testing.T) {
		time.Sleep(12 * time.Hour)
		p := s.plugin
		s.frame = image.NewRGBA(s.Bounds())
		k := agenttest.Start(t, agent.Options{Device: agenttest.Device(t), Plugins: append(others, p), Store: agenttest.Tape(t)})
		commands, err := k.Commands()
		rig.Check(t, err)
		agent.Provide(p.host, command.Table(commands))
		ctx, cancel := context.WithCancel(t.Context())
		done := make(chan error, 1)
		go p.stage.follower()(ctx) //nolint:errcheck // it has none
		go func() { done <- p.animate(ctx, s, "here") }()
		s.stop = sync.OnceValue(func() error { cancel(); return <-done })
		synctest.Wait()
		defer s.stop() //nolint:errcheck // a test that cares has asked
		test(t, s)
	})
}

func TestFollowsAVoiceTurn(t *testing.T) {
	onScreen(t, func(t *testing.T, s *screen) {
		s.host.Publish(agent.Wake{Word: "okay_nabu"})
		for _, phase := range []agent.Phase{agent.Listening, agent.Thinking, agent.Speaking} {
			leave := s.host.Enter(phase)
			time.Sleep(250 * time.Millisecond)
			s.mu.Lock()
			rig.Equal(t, s.seen[len(s.seen)-1], phase)
			s.mu.Unlock()
			time.Sleep(2 * time.Second)
			leave()
		}
		time.Sleep(time.Second)
		s.saw(t, agent.Idle, agent.Listening, agent.Thinking, agent.Speaking, agent.Idle)
	})
}

func TestAWakeAloneWidensTheEyesForAMoment(t *testing.T) {
	onScreen(t, func(t *testing.T, s *screen) {
		s.host.Publish(agent.Wake{})
		time.Sleep(time.Second)
		s.saw(t, agent.Idle, agent.Listening, agent.Idle)
	})
}

func TestInstantPhasesAreSeenEvenAtTheEnd(t *testing.T) {
	onScreen(t, func(t *testing.T, s *screen) {
		start := time.Now()
		for range 500 {
			for _, phase := range []agent.Phase{agent.Listening, agent.Thinking, agent.Speaking} {
				s.host.Enter(phase)()
			}
			synctest.Wait()
		}
		s.saw(t, agent.Idle, agent.Listening, agent.Thinking, agent.Speaking)
		rig.Equal(t, time.Since(start).Truncate(glimpse), 4*glimpse)
	})
}

func TestCatchesUpAfterLosingEvents(t *testing.T) {
	onScreen(t, func(t *testing.T, s *screen) {
		s.set(10*time.Second, nil)
		time.Sleep(5 * time.Second)
		s.host.Enter(agent.Thinking)
		for range 1000 {
			s.host.Publish(agent.Text{Delta: "word"})
		}
		s.set(0, nil)
		time.Sleep(15 * time.Second)
		s.saw(t, agent.Idle, agent.Thinking)
	})
}

func TestAStillFaceIsNotDrawn(t *testing.T) {
	onScreen(t, func(t *testing.T, s *screen) {
		for range time.Minute / frameTime {
			s.host.Publish(agent.Text{Delta: "word"})
			time.Sleep(frameTime)
		}
		s.saw(t, agent.Idle)
		// 15 blinks and 20 glances, of 7 or 8 frames each.
		if s.draws < 15*6 || s.draws > 35*8 {
			t.Errorf("%d frames in an idle minute", s.draws)
		}
	})
}

func TestHealthFollowsThePanel(t *testing.T) {
	onScreen(t, func(t *testing.T, s *screen) {
		after := func(err error) string {
			s.set(0, err)
			time.Sleep(4 * time.Second)
			h := s.host.Status().Health[0]
			return fmt.Sprint(h.Part, " ", h.Condition, ": ", h.Detail)
		}
		rig.Equal(t, after(fmt.Errorf("%w: too small", display.ErrNoRoom)), "eyes off: no room to draw: too small")
		rig.Equal(t, after(nil), "eyes ok: here")
		after(os.ErrClosed)
		rig.WantError(t, s.stop(), os.ErrClosed.Error())
	})
}
