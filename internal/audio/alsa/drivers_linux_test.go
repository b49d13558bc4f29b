//go:build e2e

package alsa

import (
	"io"
	"strings"
	"testing"
	"time"

	"example.com/peep/audio"
	"example.com/peep/internal/rig/guest"
)

// TestHardwareDrivers negotiates with the drivers of an HD Audio codec and a USB
// speaker. Unlike the loopback, they have rules about the size of a period.
func TestHardwareDrivers(t *testing.T) {
	if !guest.Inside() {
		guest.Machine{
			OwnClock: true,
			Modules:  []string{"snd-hda-codec-generic", "snd-hda-intel id=HDA", "xhci-pci", "snd-usb-audio id=USB"},
			QEMU: strings.Fields("-audiodev none,id=a -device intel-hda -device hda-duplex,audiodev=a " +
				"-device qemu-xhci -device usb-audio,audiodev=a"),
		}.Test(t, guest.Build{})
		return
	}
	for len(must(Cards())(t)) < 2 { // the drivers probe in the background
		time.Sleep(100 * time.Millisecond)
	}
	_, err := OpenMic("USB", FirstDevice)
	wantError(t, err, nil, "has no microphone")

	takesASecond := func(name string, f audio.Format, move func([]byte) (int, error)) {
		start := time.Now() // the guest's own clock
		must(move(make([]byte, f.Rate*f.FrameSize())))(t)
		took := time.Since(start)
		t.Logf("%s at %v took %v", name, f, took)
		if took < 800*time.Millisecond || took > 1200*time.Millisecond {
			t.Errorf("%s: want a second, give or take its buffer", name)
		}
	}
	in := must(OpenMic("", FirstDevice))(t)
	takesASecond("the first microphone", in.Format(), func(b []byte) (int, error) { return io.ReadFull(in, b) })
	for _, card := range []string{"HDA", "USB"} {
		out := must(OpenSpeaker(card, FirstDevice))(t)
		takesASecond(card, out.Format(), out.Write)
	}
}
