package echo

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"example.com/peep/internal/audio/wake"
	"example.com/peep/internal/rig"
)

type canceller func(mic, ref []int16) []int16

// peer runs another project's canceller, from Debian's library or the one in $PEEP_SPEEXDSP or $PEEP_WEBRTC.
func peer(b *testing.B, name string) canceller {
	library := cmp.Or(os.Getenv("PEEP_"+strings.ToUpper(name)), map[string]string{"speexdsp": "libspeexdsp.so.1", "webrtc": "libwebrtc_audio_processing.so.1"}[name])
	run := func(in []byte) ([]byte, error) {
		cmd := exec.CommandContext(b.Context(), rig.Program(b, "python3", "python3"), "testdata/peers.py", name, library)
		cmd.Stdin = bytes.NewReader(in)
		return cmd.Output()
	}
	if _, err := run(nil); err != nil {
		rig.Missing(b, library, "run `make bench` on Debian")
	}
	return func(mic, ref []int16) []int16 {
		in, err := binary.Append(nil, binary.LittleEndian, slices.Concat(mic, mix(make([]int16, len(mic)), ref, 0, 0)))
		rig.Check(b, err)
		cleaned, err := run(in)
		rig.Check(b, err)
		out := make([]int16, len(mic))
		_, err = binary.Decode(cleaned, binary.LittleEndian, out)
		rig.Check(b, err)
		return out
	}
}

func eachCanceller(b *testing.B, measure func(*testing.B, canceller)) {
	b.Run("peep", func(b *testing.B) { measure(b, clean) })
	for _, name := range []string{"speexdsp", "webrtc"} {
		b.Run(name, func(b *testing.B) { measure(b, peer(b, name)) })
	}
	b.Run("none", func(b *testing.B) { measure(b, func(mic, _ []int16) []int16 { return mic }) })
}

func BenchmarkCost(b *testing.B) {
	mic, ref := recording(b, "farend_singletalk")
	for b.Loop() {
		clean(mic, ref)
	}
	b.ReportMetric(100*b.Elapsed().Seconds()/float64(b.N)*second/float64(len(mic)), "%core")
}

// BenchmarkRecordings gives what is taken from an echo alone and from a talker alone.
func BenchmarkRecordings(b *testing.B) {
	echo, played := recording(b, "farend_singletalk")
	talker, nothing := recording(b, "nearend_singletalk")
	eachCanceller(b, func(b *testing.B, cancel canceller) {
		for b.Loop() {
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(removed(echo, cancel(echo, played), 3*second), "dB-echo-removed")
			b.ReportMetric(removed(talker, cancel(talker, nothing), 0), "dB-talker-lost")
		}
	})
}

// BenchmarkWakeInEcho mixes each crowd recording that wakes in quiet into a real echo, from 3 to 5.7 s into it.
func BenchmarkWakeInEcho(b *testing.B) {
	d := alexa(b)
	wakes := func(s []int16) int { return min(len(wake.Scan(d, s)), 1) }
	clips := slices.DeleteFunc(readAll(b, "wake/crowd/alexa", "*.flac"), func(clip []int16) bool {
		return wakes(slices.Concat(make([]int16, second), clip, make([]int16, second/2))) == 0
	})
	echo, ref := recording(b, "farend_singletalk")
	for _, louder := range []float64{0, -10} {
		b.Run(fmt.Sprintf("talker=%gdB", louder), func(b *testing.B) {
			eachCanceller(b, func(b *testing.B, cancel canceller) {
				for b.Loop() {
					var woken int
					for i, clip := range clips {
						at := 3*second + i%10*300*ms
						mic := mix(echo, clip, at, spoken(echo)-spoken(clip)+louder)
						woken += wakes(cancel(mic[:min(len(mic), at+len(clip)+second/2)], ref)[at-second:])
					}
					b.ReportMetric(0, "ns/op")
					b.ReportMetric(float64(woken), "wakes")
					b.ReportMetric(float64(len(clips)), "wakes-in-quiet")
				}
			})
		})
	}
}
