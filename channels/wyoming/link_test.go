package wyoming

import (
	"errors"
	"fmt"
	"io"
	"net/netip"
	"strings"
	"testing"
	"time"

	"example.com/peep/internal/aloud"
	"example.com/peep/internal/rig"
	"example.com/peep/internal/wyoming"
)

func TestConfig(t *testing.T) {
	for _, c := range []struct{ allow, listen, want string }{
		{"", "", "off"},
		{"192.168.1.10", " OFF", "off"},
		{"192.168.1.10", "", ":10700"},
		{"127.0.0.1", "10701", "127.0.0.1:10701"},
		{"127.0.0.1 fd00::/8", "", ":10700"},
		{"fd00::1", "[fd00::2]:7", "[fd00::2]:7"},
		{"", "on", "name Home Assistant's address"},
		{"homeassistant.local", "", "give an IP address"},
		{"0.0.0.0/0", "", "would let anyone listen"},
		{"::", "", "would let anyone listen"},
		{"10.0.0.1", "70000", "give a port"},
	} {
		got := "off"
		if d, err := (config{strings.Fields(c.allow), c.listen}).parse(); err != nil {
			rig.WantError(t, err, c.want)
			continue
		} else if d != nil {
			got = d.address()
		}
		rig.Equal(t, got, c.want)
	}
	d, err := config{Allow: []string{"192.168.1.77/24", " ::ffff:10.0.0.1", "fe80::1%wlan0"}}.parse()
	rig.Check(t, err)
	for from, want := range map[string]bool{"192.168.1.2": true, "192.168.2.2": false, "10.0.0.1": true, "10.0.0.2": false, "fe80::1%wlan0": true, "127.0.0.1": false} {
		rig.Equal(t, d.admits(netip.MustParseAddr(from)), want)
	}
}

func TestAStrangerIsRefusedBeforeItSpeaks(t *testing.T) {
	s := newStage(t, func(s *stage) { s.plugin.config.Allow = []string{"127.0.0.2"} })
	s.dial().expectHangUp()
	s.events.Await(t, "refused 127.0.0.1, which is not in wyoming.allow")
}

func TestInfoAndPing(t *testing.T) {
	p := newStage(t).dial()
	p.send("an-event-of-tomorrow", data{"text": 1})
	p.send("ping", data{"text": "hello"})
	rig.Equal(t, p.expect("pong"), `{"text":"hello"}`)
	p.send("describe", nil)
	info := p.expect("info")
	for _, part := range []string{`"name":"test"`, `"area":"Kitchen"`, `"phrase":"Okay Nabu"`, `"active_wake_words":["okay_nabu"]`} {
		if !strings.Contains(info, part) {
			t.Errorf("%s lacks %s", info, part)
		}
	}
}

func TestASecondConnection(t *testing.T) {
	s := newStage(t)
	first, asker := s.connect(), s.dial()
	asker.send("pause-satellite", nil)
	asker.sync()
	asker.Close()
	u := s.ask(first)
	second := s.connect()
	rig.Equal(t, errors.Is((<-u.result).err, errReplaced), true)
	s.ask(second)
	rig.Equal(t, s.health().Detail, "Home Assistant at 127.0.0.1 answers")
}

func TestConnectionsAreLimited(t *testing.T) {
	s := newStage(t)
	for range maxLinks {
		s.dial().sync()
	}
	s.dial().expectHangUp()
}

func TestASilentPeerIsDropped(t *testing.T) {
	s := newStage(t, func(s *stage) { s.plugin.waits.ping, s.plugin.waits.answer = time.Second/4, time.Second/2 })
	p := s.connect()
	s.dial().expectHangUp() // by when one that never pings has been silent for longer
	p.send("ping", nil)
	p.expect("pong")
	p.expectHangUp()
	s.events.Await(t, "wyoming failed lost Home Assistant at 127.0.0.1 (it fell silent)")
}

func TestBadInputClosesTheLinkAndSaysWhy(t *testing.T) {
	s := newStage(t)
	const start = `{"type":"audio-start","data":{"rate":%d,"width":2,"channels":1}}` + "\n"
	for input, why := range map[string]string{
		"GET / HTTP/1.1": "not the Wyoming protocol",
		`{"type":"ping","payload_length":99999999}`:      "the limit is",
		`{"type":"transcript","data":{"text":["list"]}}`: "bad Wyoming transcript event",
		fmt.Sprintf(start, 1):                            "unusable audio format",
		fmt.Sprintf(start, 8000) + strings.Replace(fmt.Sprintf(start, 9000), "start", "chunk", 1): "a sound changed from",
	} {
		p := s.connect()
		fmt.Fprintln(p, strings.TrimSpace(input))
		p.expectHangUp()
		s.events.Await(t, why)
	}
}

func TestAnnouncementsPlayInOrderEvenIfThePeerLeaves(t *testing.T) {
	s := newStage(t)
	p := s.dial()
	p.speak("one!")
	p.speak("two!")
	p.Close()
	for _, want := range []string{"one!", "two!"} {
		_, got := s.play()
		rig.Equal(t, got, want)
	}
}

func TestStoppingAnAnnouncementDropsThoseBehindIt(t *testing.T) {
	s := newStage(t, func(s *stage) { s.plugin.waits.redial = time.Hour })
	p := s.connect()
	p.speak("one!")
	p.chunk("two, which is endless")
	p.sync()
	(<-s.sounds).end <- aloud.ErrStopped
	p.expect("played", "played")
	p.chunk(strings.Repeat("x", 2*maxPieces*pieceSize))
	p.sync()

	s.wake("okay_nabu")
	p.expectHangUp()
	p = s.dial()
	p.send("run-satellite", nil)
	p.expect("detection")
}

func TestALongSoundHoldsThePeerBackAndKeepsItAlive(t *testing.T) {
	s := newStage(t, func(s *stage) { s.plugin.waits.beat = 20 * time.Millisecond })
	p, long := s.connect(), strings.Repeat("0123456789", maxPieces*pieceSize/5)
	p.chunk(long)
	p.send("ping", nil)
	p.send("audio-stop", nil)
	p.expect("info", "info") // and no pong, as that is not read yet
	playing := <-s.sounds
	all, err := io.ReadAll(playing)
	rig.Check(t, err)
	rig.Equal(t, playing.Format().Rate == 22050 && string(all) == long, true)
}

func TestTimers(t *testing.T) {
	s := newStage(t, func(s *stage) { s.plugin.waits.timer = 0 })
	p := s.connect()
	timer := func(event, id string, seconds float64, active bool) {
		p.send("timer-"+event, wyoming.Timer{ID: id, Seconds: seconds, Active: active})
	}
	timer("started", "tea", 3600, false)
	timer("finished", "tea", 0, false)
	(<-s.rings) <- nil

	timer("started", "cancelled", 0.5, false)
	timer("cancelled", "cancelled", 0, false)
	timer("started", "paused", 0.5, false)
	timer("updated", "paused", 0.5, false)
	timer("started", "eggs", 3600, false)
	timer("updated", "eggs", 0.6, true)
	p.Close() // and the word of its end is lost
	(<-s.rings) <- nil

	p = s.connect()
	timer("finished", "eggs", 0, false) // or comes late
	for i := range maxTimers + 1 {
		timer("started", fmt.Sprint(i), 3600, false)
	}
	p.sync()
	s.host.Publish("over")
	s.events.Await(t, "string over")
	rig.Equal(t, strings.Count(s.events.String(), "channels.Signal {timer }"), 2)
	rig.Equal(t, len(s.plugin.timers.running), maxTimers)
	timer("finished", fmt.Sprint(maxTimers), 0, false) // the one that is not counted
	(<-s.rings) <- nil
}
