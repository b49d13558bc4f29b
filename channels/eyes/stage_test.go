package eyes

import (
	"bytes"
	"context"
	"encoding/json"
	"image"
	"image/png"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"rsc.io/qr"

	"example.com/peep/agent"
	"example.com/peep/agent/schedule"
	"example.com/peep/channels"
	"example.com/peep/internal/command"
	"example.com/peep/internal/display"
	"example.com/peep/internal/face"
	"example.com/peep/internal/lan"
	"example.com/peep/internal/layer"
	"example.com/peep/internal/rig"
)

// steady is a screen whose face neither blinks nor wanders, so that its frames can be foretold.
func steady(width, height int, glass display.Glass) *screen {
	s := newScreen(width, height, glass)
	s.config.Style.Blink, s.config.Style.Wander = false, false
	return s
}

// after waits, and gives the panel's frame, count of draws and brightness.
func (s *screen) after(d time.Duration) (frame *image.RGBA, draws int, light float64) {
	time.Sleep(d)
	synctest.Wait()
	s.mu.Lock()
	defer s.mu.Unlock()
	copied := *s.frame
	copied.Pix = slices.Clone(copied.Pix)
	return &copied, s.draws, s.light
}

// shows waits, and checks that the panel has a mood at rest with those signs.
func (s *screen) shows(t *testing.T, wait time.Duration, mood face.Mood, signs face.Signs) {
	t.Helper()
	got, _, _ := s.after(wait)
	f, screen, want := face.New(0, s.config.Style), face.NewScreen(s.glass), image.NewRGBA(s.Bounds())
	f.Show(mood, 0, 0)
	f.Sign(signs, 0)
	picture, _ := f.Picture(nil, screen.View(want.Rect), time.Second)
	if screen.Draw(want, picture); !bytes.Equal(got.Pix, want.Pix) {
		t.Errorf("the panel does not show %s with %+v", mood, signs)
	}
}

func TestAMoodLastsThroughItsReplyAndThenFades(t *testing.T) {
	steady(128, 64, display.Glass{}).run(t, func(t *testing.T, s *screen) {
		leave := s.host.Enter(agent.Thinking)
		s.host.Publish(agent.Mood("happy"))
		s.shows(t, time.Minute, "happy", face.Signs{})
		leave()
		s.host.Publish(agent.Mood("wink"))
		s.shows(t, 9*time.Second, "happy", face.Signs{})
		s.shows(t, 2*time.Second, face.Neutral, face.Signs{})
		rig.Equal(t, s.host.Status().Mood, "neutral")

		rig.Check(t, s.setMood(" Angry"))
		s.shows(t, time.Second, "angry", face.Signs{})
		s.host.Enter(agent.Thinking) // a new request
		s.shows(t, time.Second, face.Thinking, face.Signs{})
		rig.WantError(t, s.setMood("hangry"), `no mood "hangry"`, "happy, sad")
	})
}

func TestMovesWithTheVoice(t *testing.T) {
	steady(128, 64, display.Glass{}).run(t, func(t *testing.T, s *screen) {
		var loudness atomic.Int32
		s.stage.tell(func(time.Duration) bool {
			s.stage.loudness = func() float64 { return float64(loudness.Load()) }
			return false
		})
		s.host.Enter(agent.Speaking)
		s.shows(t, time.Second, face.Speaking, face.Signs{})
		quiet, _, _ := s.after(0)
		loudness.Store(1)
		loud, _, _ := s.after(frameTime)
		rig.Equal(t, bytes.Equal(quiet.Pix, loud.Pix), false)
	})
}

func TestSleepsWhenLeftAloneAndWakesAtATouch(t *testing.T) {
	steady(128, 64, display.Glass{}).run(t, func(t *testing.T, s *screen) {
		s.shows(t, 8*time.Minute, face.Neutral, face.Signs{})
		s.shows(t, 90*time.Second, face.Sleepy, face.Signs{})
		s.shows(t, time.Minute, face.Asleep, face.Signs{})
		_, before, light := s.after(0)
		_, draws, _ := s.after(10 * time.Hour)
		rig.Equal(t, []any{draws, light}, []any{before, .2})

		s.host.Publish(channels.Signal{Type: "touch"})
		s.shows(t, time.Second, face.Neutral, face.Signs{})
		_, _, atNight := s.after(0)
		time.Sleep(9 * time.Hour)
		s.host.Publish(channels.Signal{Type: "motion"})
		_, _, byDay := s.after(time.Second)
		rig.Equal(t, []float64{atNight, byDay}, []float64{.2, 1})
	})
}

func TestTheEndOfAHoldDoesNotWakeTheFace(t *testing.T) {
	s := steady(128, 64, display.Glass{})
	s.config.Hold = time.Hour
	s.run(t, func(t *testing.T, s *screen) {
		rig.Check(t, s.setMood("wink"))
		s.shows(t, time.Hour+time.Minute, face.Asleep, face.Signs{})
	})
}

func TestAFaceThatNeverMovesOrSleepsStillKnowsTheNight(t *testing.T) {
	s := steady(128, 64, display.Glass{})
	s.config.Sleep, s.config.Dim = 0, 0
	s.run(t, func(t *testing.T, s *screen) {
		_, _, evening := s.after(10*time.Hour - time.Second)
		_, _, night := s.after(2 * time.Second)
		_, _, morning := s.after(9 * time.Hour)
		rig.Equal(t, []float64{evening, night, morning}, []float64{1, 0, 1})
	})
}

func TestTheClockOfTwelveHours(t *testing.T) {
	for hour, want := range map[int]int{0: 12, 1: 1, 12: 12, 13: 1, 23: 11} {
		rig.Equal(t, (&habits{Clock: "12h"}).dial(time.Date(2030, 6, 14, hour, 5, 0, 0, time.UTC)), want*60+5)
	}
}

func TestAnOLEDIsShiftedAndSleepsDarkUnlessMuted(t *testing.T) {
	steady(128, 64, display.Glass{OneBit: true}).run(t, func(t *testing.T, s *screen) {
		_, before, light := s.after(11 * time.Minute)
		_, draws, _ := s.after(time.Hour)
		rig.Equal(t, []any{draws, light}, []any{before, 0.0})

		s.host.Publish(agent.Muted(true))
		_, _, light = s.after(time.Hour)
		places := map[string]bool{}
		for range 30 {
			frame, _, _ := s.after(shiftTime)
			places[string(frame.Pix)] = true
		}
		rig.Equal(t, []any{len(places), light}, []any{15, .2})
	})
}

func TestSigns(t *testing.T) {
	steady(128, 64, display.Glass{}).run(t, func(t *testing.T, s *screen) {
		s.host.Publish(agent.Volume(35))
		s.shows(t, time.Second, face.Neutral, face.Signs{Card: face.Volume, Value: 35})
		s.shows(t, time.Second, face.Neutral, face.Signs{})
		rig.Check(t, s.setMood("clock"))
		s.shows(t, time.Second, face.Neutral, face.Signs{Card: face.Clock, Value: 12 * 60})
		s.host.Publish(agent.Muted(true))
		s.host.Report("model", agent.Failed, "no route")
		s.shows(t, 5*time.Second, face.Neutral, face.Signs{Muted: true, Fault: true})
		s.host.Report("model", agent.OK, "")
		s.shows(t, time.Second, face.Neutral, face.Signs{Muted: true})
	})
}

func TestCountsDownTheNextTimer(t *testing.T) {
	steady(256, 128, display.Glass{}).run(t, func(t *testing.T, s *screen) {
		for _, length := range []string{"2 hours", "90 seconds"} {
			_, err := command.Do(t.Context(), s.host, "timers.start", map[string]string{"duration": length})
			rig.Check(t, err)
		}
		s.shows(t, 1500*time.Millisecond, face.Neutral, face.Signs{Timer: 89 * time.Second})
		s.shows(t, time.Minute, face.Neutral, face.Signs{Timer: 29 * time.Second})
	}, schedule.New())
}

func TestThePairingCodeScans(t *testing.T) {
	zbar := rig.Program(t, "zbarimg", "zbar-tools")
	const link = "http://192.168.100.123:8080/#ABCDEFGHIJKLMNOP"
	code, err := qr.Encode(link, qr.L)
	rig.Check(t, err)
	modules := make([][]bool, code.Size)
	for y := range modules {
		for x := range code.Size {
			modules[y] = append(modules[y], code.Black(x, y))
		}
	}
	for _, s := range []*screen{
		steady(128, 64, display.Glass{OneBit: true}), steady(240, 240, display.Glass{}), steady(480, 240, display.Glass{Pair: true, Round: true}),
	} {
		var shown bytes.Buffer
		s.run(t, func(t *testing.T, s *screen) {
			s.host.Publish(lan.Pairing{Modules: modules, Until: time.Now().Add(time.Minute)})
			frame, _, _ := s.after(59 * time.Second)
			rig.Check(t, png.Encode(&shown, frame))
			s.shows(t, 2*time.Second, face.Neutral, face.Signs{})
			s.host.Publish(lan.Pairing{Modules: modules, Until: time.Now().Add(time.Minute)})
			s.host.Publish(lan.Pairing{})
			s.shows(t, time.Second, face.Neutral, face.Signs{})
		})
		path := filepath.Join(t.TempDir(), "frame.png")
		rig.Check(t, os.WriteFile(path, shown.Bytes(), 0o600))
		rig.Equal(t, strings.TrimSpace(rig.Run(t, zbar, "--quiet", "--raw", "--nodbus", path)), link)
	}
}

func TestWatchersGetLittleAndOnlyNews(t *testing.T) {
	onScreen(t, func(t *testing.T, s *screen) {
		watch := func() (values, size int) {
			table, _ := agent.Lookup[command.Table](s.host)
			_, err := table.Run(context.Background(), "eyes.watch", nil, func(v any) {
				var shapes [][]int
				rig.Check(t, json.Unmarshal(v.(json.RawMessage), &shapes))
				values, size = values+1, size+len(v.(json.RawMessage))
			})
			rig.Check(t, err)
			t.Log(values, "values of", size, "bytes in all")
			return values, size
		}
		s.set(time.Minute, nil) // a panel that hangs is no matter to them
		if values, size := watch(); values < 30 || size > 15_000 {
			t.Error("idle should be lively and cheap")
		}
		leave := s.host.Enter(agent.Speaking)
		if values, size := watch(); values < 500 || size > 90_000 {
			t.Error("speech should be smooth and cheap")
		}
		leave()
		time.Sleep(time.Hour)
		values, _ := watch()
		rig.Equal(t, values, 1)
	})
}

func TestTheModelIsToldOnlyNamesThatWork(t *testing.T) {
	onScreen(t, func(t *testing.T, s *screen) {
		told, _ := agent.Lookup[layer.Moods](s.host)
		_, list, _ := strings.Cut(string(told), "Others: ")
		list, _, _ = strings.Cut(list, ",")
		for name := range strings.SplitSeq(list, " ") {
			rig.Check(t, s.setMood(name))
		}
	})
}
