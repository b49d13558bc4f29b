//go:build e2e

package backend

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"example.com/peep/audio"
	"example.com/peep/internal/audio/signal"
	"example.com/peep/internal/rig"
	"example.com/peep/internal/rig/guest"
)

// asoundConf makes the ALSA library's default speaker sound in its default microphone.
const asoundConf = `pcm.!default {
	type asym
	playback.pcm { type hw; card Loop; device 0 }
	capture.pcm { type hw; card Loop; device 1 }
	hint.description "Both ends"
}`

// TestInGuest opens devices by spec, in a board's build and in a desktop's.
func TestInGuest(t *testing.T) {
	if guest.Inside() {
		t.Run("list", testList)
		t.Run("loop", testLoop)
		t.Run("close ends a read", testCloseEndsRead)
		t.Run("no card", testNoCard)
		return
	}
	m := guest.Machine{OwnClock: true, Modules: []string{"snd-aloop id=Loop"}}
	t.Run("alsa", func(t *testing.T) { m.Test(t, guest.Build{}) })
	t.Run("malgo", func(t *testing.T) {
		cc := rig.Program(t, "aarch64-linux-gnu-gcc", "gcc-aarch64-linux-gnu libc6-dev-arm64-cross")
		conf := filepath.Join(t.TempDir(), "asound.conf")
		check(t, os.WriteFile(conf, []byte(asoundConf), 0o644))
		m.Packages = []string{"libc6", "libasound2", "libasound2-data"}
		m.Files = map[string]string{"/etc/asound.conf": conf}
		m.Test(t, guest.Build{Tags: []string{"malgo"}, Env: []string{"CGO_ENABLED=1", "CC=" + cc}})
	})
}

// loopSpecs gives pairs of a speaker and the microphone that hears it.
func loopSpecs() [][2]string {
	pairs := [][2]string{{"alsa:Loop", "alsa:0,1"}}
	if defaultScheme == "malgo" {
		pairs = append(pairs, [2]string{"", "malgo:"}, [2]string{"malgo:Both ends", "malgo:BOTH"})
	}
	return pairs
}

func testList(t *testing.T) {
	cards, err := List()
	check(t, err)
	t.Logf("%+v", cards)
	want := []Card{{"alsa:Loop", "Loopback", true, true}}
	if defaultScheme == "malgo" {
		want = append(want, Card{"malgo:Both ends", "Both ends", true, true})
	}
	for _, card := range want {
		if !slices.Contains(cards, card) {
			t.Errorf("%+v is not listed", card)
		}
	}
}

func testLoop(t *testing.T) {
	for _, pair := range loopSpecs() {
		d := New()
		in, err := d.Mic(pair[1])
		check(t, err)
		out, err := d.Speaker(pair[0])
		check(t, err)
		rate := in.Format().Rate
		r, err := audio.NewReader(in, rate, 0)
		check(t, err)
		want, heard := signal.Noise(rate/2), make([]int16, 3*rate/2)
		_, err = r.Read(heard[:1])
		check(t, err)

		ctx, stop := context.WithCancel(t.Context())
		mixer, errs := audio.NewMixer(), make(chan error)
		go func() { errs <- errors.Join(mixer.Run(ctx, out), out.Close()) }()
		<-mixer.Ready()
		go func() {
			defer stop() // leaves Close to play out the end
			errs <- mixer.Play(ctx, audio.Clip(want, rate))
		}()
		_, err = r.Read(heard)
		check(t, errors.Join(err, <-errs, <-errs, in.Close()))
		if got, _ := signal.Trim(heard); !slices.Equal(got, want) {
			t.Errorf("%q at %v: the %d samples heard are not the %d played", pair, in.Format(), len(got), len(want))
		}
	}
}

func testCloseEndsRead(t *testing.T) {
	in, err := New().Mic("")
	check(t, err)
	time.AfterFunc(110*time.Millisecond, func() { in.Close() }) // of the guest's own clock
	for err == nil {
		_, err = in.Read(make([]byte, 4096))
	}
	if !errors.Is(err, os.ErrClosed) {
		t.Errorf("got %v", err)
	}
}

func testNoCard(t *testing.T) {
	if _, err := New().Mic(defaultScheme + ":Absent"); !errors.Is(err, ErrNoCard) || !strings.Contains(err.Error(), "Absent") {
		t.Errorf("an absent card gave %v", err)
	}
	check(t, os.WriteFile("/sys/bus/platform/drivers/snd_aloop/unbind", []byte("snd_aloop.0"), 0))
	check(t, os.RemoveAll("/etc/asound.conf"))
	_, micErr := New().Mic("")
	_, speakerErr := New().Speaker("")
	t.Log(micErr)
	if !errors.Is(micErr, ErrNoCard) || !errors.Is(speakerErr, ErrNoCard) {
		t.Errorf("with no card the defaults gave %v and %v", micErr, speakerErr)
	}
	if cards, err := List(); len(cards) != 0 || err != nil {
		t.Errorf("with no card the list is %+v, %v", cards, err)
	}
}
