package player

import (
	"bytes"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"example.com/peep/agent"
	"example.com/peep/internal/rig"
)

func TestAFileGoesOnFromWhereItWasHeard(t *testing.T) {
	r := newRoom(t)
	r.file("Stairs.wav", stairs())
	r.talk("Play stairs.", "Playing stairs.")
	r.awaitSample(1000)
	r.talk("Pause.", "OK.", "Pause the music.", "The model got it.", "Resume.", "OK.")
	r.awaitSample(5000)
	r.hush()
	r.health.Await(t, "Paused Stairs.\nok Playing Stairs.\nok Paused Stairs.")
	r.talk("Play the music.", "OK.")
	r.awaitSample(9000)
	r.unplug()
	r.health.Await(t, "failed the speaker is not running")
	r.plugIn()
	r.health.Await(t, "ok Nothing is playing.")
	checkStairs(t, r.awaitSample(20000), 2)
}

func TestAnAlbumPlaysInOrderPastABadFile(t *testing.T) {
	r := newRoom(t)
	flac := r.file("Björk/Début/03 Three.FLAC", nil)
	rig.Run(t, rig.Program(t, "sox", "sox"), "-D", r.file("other.wav", level(300, time.Second)), "-t", "flac", flac)
	r.file("Björk/Début/01 One.wav", level(100, time.Minute))
	r.file("Björk/Début/02 Two.mp3", []byte("not sound"))
	r.file("Björk/Début/._01 One.wav", level(900, time.Second))
	r.talk("play début by björk", "Playing début by björk.")
	r.awaitSample(100)
	r.talk("next song", "OK.")
	rig.Equal(t, slices.Max(r.awaitSample(300)) < 900, true)
	r.health.Expect(t, "failed cannot play 02 Two: it is not MP3")
}

func TestWhatIsNotSurelyMusicGoesToTheModel(t *testing.T) {
	r := newRoom(t)
	r.talk("play some music", "The model got it.")
	r.file("A Day at the Game.wav", level(100, time.Minute))
	r.file("周杰伦/晴天.wav", level(200, time.Minute))
	for _, text := range []string{"play a game", "pause", "resume", "next", "don't play music", "stop the radio"} {
		r.talk(text, "The model got it.")
	}
	r.talk("/play game day", "Playing A Day at the Game.", "播放晴天", "Playing 晴天.", "turn the music off", "OK.", "resume", "The model got it.")
}

func TestRadioComesBackAndResumesLive(t *testing.T) {
	var calls atomic.Int32
	hungUp := make(chan struct{}, 8)
	url := serve(t, func(w http.ResponseWriter, req *http.Request) {
		switch req.URL.Path {
		case "/jazz.PLS":
			fmt.Fprintf(w, "\ufeff[playlist]\r\n\r\nFile1=http://%s/gone\r\nfile2 = http://%[1]s/live?a=b\r\n", req.Host)
			return
		case "/gone":
			http.NotFound(w, req)
			return
		}
		switch n := calls.Add(1); n {
		case 1:
			_, _ = w.Write(level(100, time.Second))
		case 2:
			w.WriteHeader(http.StatusServiceUnavailable)
		default:
			_, _ = w.Write(level(int16(100*n), time.Minute)[:10*rate])
			<-req.Context().Done()
			hungUp <- struct{}{}
		}
	})
	r := newRoom(t, station{"Jazz FM", url + "/jazz.PLS"})
	r.talk("Turn on the radio.", "OK.")
	r.health.Await(t, "failed Jazz FM broke off")
	r.awaitSample(300)
	r.talk("Pause the radio.", "OK.")
	<-hungUp
	r.talk("Resume.", "OK.")
	r.awaitSample(400)
}

func TestStopDuringAnOutageHolds(t *testing.T) {
	var down atomic.Bool
	r := newRoom(t, station{"Jazz", serve(t, func(w http.ResponseWriter, _ *http.Request) {
		if !down.Swap(true) {
			_, _ = w.Write(level(100, time.Second))
		}
	})})
	r.talk("Play jazz.", "Playing jazz.")
	r.health.Await(t, "failed cannot play Jazz")
	r.hush()
	r.health.Await(t, "ok Paused Jazz.")
}

// cutting ends a response after a third of the stairs.
type cutting struct {
	http.ResponseWriter
	sent int
}

func (c *cutting) Write(p []byte) (int, error) {
	if c.sent += len(p); c.sent > 14*rate {
		panic(http.ErrAbortHandler)
	}
	return c.ResponseWriter.Write(p)
}

func TestADownloadCarriesOnWhereItBroke(t *testing.T) {
	var calls atomic.Int32
	r := newRoom(t, station{"Podcast", serve(t, func(w http.ResponseWriter, req *http.Request) {
		calls.Add(1)
		http.ServeContent(&cutting{ResponseWriter: w}, req, "", time.Time{}, bytes.NewReader(stairs()))
	})})
	r.talk("/play podcast", "Playing Podcast.")
	r.health.Await(t, "ok Nothing is playing.")
	checkStairs(t, r.awaitSample(20000), 0)
	rig.Equal(t, calls.Load() >= 3, true)
}

func TestRefusalsNameTheFixAndLeaveTheMusicOn(t *testing.T) {
	url := serve(t, func(w http.ResponseWriter, req *http.Request) {
		switch req.URL.Path {
		case "/hls.m3u8":
			fmt.Fprint(w, "#EXTM3U\n#EXT-X-VERSION:3\n")
		case "/loop.m3u":
			fmt.Fprintf(w, "http://%s/loop.m3u\n", req.Host)
		case "/astray":
			w.Header().Set("Location", "http://127.0.0.1:port/?key=hunter2")
			w.WriteHeader(http.StatusFound)
		case "/aac":
			_, _ = w.Write(bytes.Repeat([]byte("\xff\xf1\x50\x80\x02\x1f\xfc"), 20000))
		default:
			http.NotFound(w, req)
		}
	})
	r := newRoom(t, station{"Secret", strings.Replace(url, "//", "//ann:hunter2@", 1) + "/?key=hunter2"})
	r.file("Hum.wav", level(100, time.Hour/20))
	outside := filepath.Join(t.TempDir(), "Outside.wav")
	rig.Check(t, os.WriteFile(outside, level(200, time.Second), 0o600))
	r.talk("/play hum", "Playing Hum.")
	for what, want := range map[string]string{
		"secret": "HTTP 404", url + "/hls.m3u8": "HLS", url + "/loop.m3u": "nest more than 3", url + "/aac": "not MP3",
		strings.Replace(url, "127.0.0.1", "127.0.0.2", 1): "add it to player.allow", url + "/astray": "redirects",
		outside: "nothing is called", "polka": "Stations: Secret. Files: Hum.",
	} {
		reply, err := r.try(agent.Household, "/play "+what)
		rig.Equal(t, reply, "")
		rig.WantError(t, err, want)
		rig.Equal(t, strings.Contains(err.Error(), "hunter2"), false)
	}
	rig.Equal(t, r.health.String(), "ok Playing Hum.\n")
	_, err := r.try(agent.Owner, "/play "+outside)
	rig.Check(t, err)
	r.awaitSample(200)
}

func TestWithNothingToPlayItSaysWhereMusicGoes(t *testing.T) {
	_, err := newRoom(t).try(agent.Household, "/play")
	rig.WantError(t, err, "nothing to play", "player.stations", "put music in")
}
