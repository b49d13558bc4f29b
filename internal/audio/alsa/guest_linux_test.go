//go:build e2e

package alsa

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"io"
	"math"
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"example.com/peep/audio"
	"example.com/peep/internal/audio/signal"
	"example.com/peep/internal/rig/guest"
)

// TestInGuest drives the kernel's loopback cards, where what plays on device 0
// is heard on device 1 and the first end to open fixes the format of both.
// The card "Stuck" takes its clock from "Idle", which never runs.
func TestInGuest(t *testing.T) {
	if !guest.Inside() {
		m := guest.Machine{OwnClock: true, Modules: []string{"snd-aloop enable=1,1,1 id=Loop,Idle,Stuck timer_source=,,Idle.0.0"}}
		t.Run("arm64", func(t *testing.T) { m.Test(t, guest.Build{}) })
		t.Run("armv6", func(t *testing.T) { m.Test(t, guest.Build{Env: []string{"GOARCH=arm", "GOARM=6"}}) })
		return
	}
	t.Run("cards", testCards)
	t.Run("preferred formats", testPreferredFormats)
	t.Run("bit-exact", testBitExact)
	t.Run("negotiation", testNegotiation)
	t.Run("busy", testBusy)
	t.Run("xrun", testXrun)
	t.Run("suspend", testSuspend)
	t.Run("no allocation", testNoAllocation)
	t.Run("stall", testStall)
	t.Run("close ends a read", testCloseEndsRead)
	t.Run("replug", testReplug)
}

func must[T any](v T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		if c, ok := any(v).(io.Closer); ok {
			t.Cleanup(func() { c.Close() })
		}
		return v
	}
}

func wantError(t *testing.T, err, is error, words string) {
	t.Helper()
	if err == nil || is != nil && !errors.Is(err, is) || !strings.Contains(err.Error(), words) {
		t.Errorf("got %v, want %v with %q", err, is, words)
	}
}

func sysfs(path, value string) error { return os.WriteFile("/sys/"+path, []byte(value), 0) }

// loop plays samples through a mixer while it listens, and gives what was heard at the same rate.
func loop(t *testing.T, out audio.Sink, in audio.Source, samples []int16, rate int) []int16 {
	t.Helper()
	r := must(audio.NewReader(in, rate, 0))(t)
	heard := make([]int16, len(samples)+rate)
	must(r.Read(heard[:1]))(t) // the capture starts here
	ctx, stop := context.WithCancel(t.Context())
	mixer, errs := audio.NewMixer(), make(chan error)
	go func() { errs <- mixer.Run(ctx, out) }()
	<-mixer.Ready()
	go func() { errs <- mixer.Play(ctx, audio.Clip(samples, rate)) }()
	_, err := r.Read(heard)
	stop()
	if err := errors.Join(err, <-errs, <-errs); err != nil {
		t.Fatal(err)
	}
	return heard
}

func wantExactLoop(t *testing.T, out audio.Sink, in audio.Source) {
	t.Helper()
	rate := in.Format().Rate
	want := signal.Noise(rate / 2)
	if got, _ := signal.Trim(loop(t, out, in, want, rate)); !slices.Equal(got, want) {
		t.Errorf("at %v, the %d samples heard are not the %d played", in.Format(), len(got), len(want))
	}
}

func testCards(t *testing.T) {
	cards := must(Cards())(t)
	if len(cards) != 3 || cards[2].ID != "Stuck" || cards[2].Index != 2 || cards[0].Name != "Loopback" ||
		!slices.Equal(cards[0].Capture, []int{0, 1}) || !slices.Equal(cards[0].Playback, []int{0, 1}) {
		t.Errorf("cards are %+v", cards)
	}
	for card, want := range map[string]string{"": "Loop,0", "1": "Idle,0", "stuck": "Stuck,0"} {
		if name := must(OpenMic(card, FirstDevice))(t).(mic).name; !strings.HasSuffix(name, want) {
			t.Errorf("card %q opened %s, want %s", card, name, want)
		}
	}
	_, err := OpenMic("Absent", FirstDevice)
	wantError(t, err, ErrNoCard, "peep audio devices")
	_, err = OpenSpeaker("Loop", 7)
	wantError(t, err, nil, "choose from [0 1]")
}

func testPreferredFormats(t *testing.T) {
	if f := must(OpenMic("Loop", 0))(t).Format(); f != (audio.Format{Rate: 16000, Channels: 1, Encoding: audio.S16}) {
		t.Errorf("the microphone has %v", f)
	}
	if f := must(OpenSpeaker("Loop", 0))(t).Format(); f != (audio.Format{Rate: 48000, Channels: 2, Encoding: audio.S16}) {
		t.Errorf("the speaker has %v", f)
	}
}

// Raw bytes, read in pieces that split frames, and with Close left to play out the end.
func testBitExact(t *testing.T) {
	out, in := must(OpenSpeaker("Loop", 0))(t), must(OpenMic("Loop", 1))(t)
	want := must(binary.Append(nil, binary.LittleEndian, signal.Noise(2*48000+14)))(t)
	heard := make([]byte, 2*len(want))
	must(io.ReadFull(in, heard[:3]))(t)
	played := make(chan error)
	go func() {
		_, err := out.Write(want)
		played <- errors.Join(err, out.Close())
	}()
	for piece := range slices.Chunk(heard[3:], 4099) {
		must(io.ReadFull(in, piece))(t)
	}
	if err := <-played; err != nil || !bytes.Contains(heard, want) {
		t.Errorf("what was played was not heard: %v", err)
	}
}

func testNegotiation(t *testing.T) {
	for _, f := range []audio.Format{
		{Rate: 48000, Channels: 2, Encoding: audio.S32},
		{Rate: 16000, Channels: 6, Encoding: audio.S16},
		{Rate: 44100, Channels: 1, Encoding: audio.S24},
		{Rate: 22050, Channels: 2, Encoding: audio.S24In32},
		{Rate: 8000, Channels: 1, Encoding: audio.F32},
	} {
		fixed := preference{rates: []int{f.Rate}, channels: f.Channels, encodings: []audio.Encoding{f.Encoding}, periods: 10}
		t.Run("microphone at "+f.String(), func(t *testing.T) {
			out, in := must(openSpeaker("Loop", 0, fixed))(t), must(OpenMic("Loop", 1))(t)
			if in.Format() != f {
				t.Fatalf("got %v", in.Format())
			}
			wantExactLoop(t, out, in)
		})
		t.Run("speaker at "+f.String(), func(t *testing.T) {
			fixed.capture = true
			in, out := must(openMic("Loop", 1, fixed))(t), must(OpenSpeaker("Loop", 0))(t)
			if out.Format() != f {
				t.Fatalf("got %v", out.Format())
			}
			heard := loop(t, out, in, signal.Tone(1000, 16000, 16000, 10000), 16000)
			if level := signal.Level(heard[8000:12000], 1000, 16000); math.Abs(level-10000) > 10 {
				t.Errorf("a tone of 10000 came back at %.0f", level)
			}
		})
	}
}

func testBusy(t *testing.T) {
	for range 8 { // the card's subdevices
		must(OpenMic("Loop", 0))(t)
	}
	for _, card := range []string{"Loop", ""} {
		_, err := OpenMic(card, FirstDevice)
		wantError(t, err, syscall.EBUSY, "stop the program that holds it")
	}
}

// started gives both ends of the loop, running.
func started(t *testing.T) (audio.Sink, audio.Source) {
	t.Helper()
	in, out := must(OpenMic("Loop", 1))(t), must(OpenSpeaker("Loop", 0))(t)
	must(in.Read(make([]byte, 640)))(t)
	must(out.Write(make([]byte, 6400)))(t)
	return out, in
}

func wantState(t *testing.T, state string) {
	t.Helper()
	for _, stream := range []string{"pcm0p", "pcm1c"} {
		if status := must(os.ReadFile("/proc/asound/Loop/" + stream + "/sub0/status"))(t); !bytes.Contains(status, []byte(state)) {
			t.Fatalf("%s is not in %s:\n%s", stream, state, status)
		}
	}
}

func testXrun(t *testing.T) {
	out, in := started(t)
	time.Sleep(time.Second) // of the guest's own clock, and longer than both buffers
	wantState(t, "XRUN")
	wantExactLoop(t, out, in)
}

func testSuspend(t *testing.T) {
	out, in := started(t)
	// With pm_test the kernel suspends its devices, then wakes by itself.
	if err := errors.Join(
		sysfs("module/suspend/parameters/pm_test_delay", "0"), sysfs("power/pm_test", "devices"), sysfs("power/state", "freeze"),
	); err != nil {
		t.Fatal(err)
	}
	wantState(t, "SUSPENDED")
	wantExactLoop(t, out, in)
}

func testNoAllocation(t *testing.T) {
	out, in := started(t)
	period := make([]byte, 640)
	if n := testing.AllocsPerRun(20, func() {
		_, werr := out.Write(period)
		if _, err := io.ReadFull(in, period); err != nil || werr != nil {
			t.Error(werr, err)
		}
	}); n != 0 {
		t.Errorf("a period allocates %v times", n)
	}
}

func testStall(t *testing.T) {
	_, err := must(OpenMic("Stuck", 0))(t).Read(make([]byte, 640))
	wantError(t, err, os.ErrDeadlineExceeded, "moved no sound for 2s")
	_, err = must(OpenSpeaker("Stuck", 0))(t).Write(make([]byte, 1<<20))
	wantError(t, err, os.ErrDeadlineExceeded, "moved no sound for 2s")
}

func testCloseEndsRead(t *testing.T) {
	in := must(OpenMic("Stuck", 0))(t)
	time.AfterFunc(stallLimit/4, func() { in.Close() })
	_, err := in.Read(make([]byte, 640))
	wantError(t, err, os.ErrClosed, "alsa:Stuck")
}

func testReplug(t *testing.T) {
	const driver = "bus/platform/drivers/snd_aloop/"
	out, in := started(t)
	unplugged := make(chan error)
	go func() { unplugged <- sysfs(driver+"unbind", "snd_aloop.0") }() // returns once both ends are closed
	_, err := io.Copy(io.Discard, in)
	wantError(t, err, syscall.ENODEV, "is unplugged")
	wantError(t, out.Close(), syscall.ENODEV, "is unplugged")
	in.Close()
	if err := <-unplugged; err != nil {
		t.Fatal(err)
	}
	_, err = OpenMic("Loop", 1)
	wantError(t, err, ErrNoCard, "plug it in")

	// Another card takes its number, and it comes back under a new one.
	if err := errors.Join(
		sysfs(driver+"unbind", "snd_aloop.1"), sysfs(driver+"bind", "snd_aloop.1"), sysfs(driver+"bind", "snd_aloop.0"),
	); err != nil {
		t.Fatal(err)
	}
	if cards := must(Cards())(t); cards[1].ID != "Loop" {
		t.Fatalf("cards are %+v", cards)
	}
	wantExactLoop(t, must(OpenSpeaker("Loop", 0))(t), must(OpenMic("Loop", 1))(t))
}
