package echo

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"example.com/peep/internal/audio/signal"
	"example.com/peep/internal/audio/wake"
	"example.com/peep/internal/rig"
)

// removed is how many decibels quieter out is than mic, from some time on.
func removed(mic, out []int16, from int) float64 { return level(mic[from:]) - level(out[from:]) }

// percentNear is the share of frames that were said to hold a person.
func percentNear(heard []Heard) float64 {
	var n float64
	for _, h := range heard {
		if h.Near {
			n++
		}
	}
	return 100 * n / float64(len(heard))
}

// fidelity is how many decibels a talker stands above all that out has added or lost.
func fidelity(talker, out []int16) float64 {
	wrong := make([]int16, len(talker))
	for i, v := range talker {
		wrong[i] = round(float32(out[i]) - float32(v))
	}
	return level(talker) - level(wrong)
}

func within(t *testing.T, what string, got, low, high float64) {
	t.Helper()
	if t.Logf("%s: %.1f", what, got); !(got >= low && got <= high) {
		t.Errorf("%s: want from %g to %g", what, low, high)
	}
}

var plenty = math.Inf(1)

func TestRecordings(t *testing.T) {
	mic, ref := recording(t, "farend_singletalk")
	out, heard := run(New(), mic, ref)
	within(t, "far end, dB removed", removed(mic, out, 3*second), 34, plenty)
	within(t, "far end, % of frames with a person", percentNear(heard), 0, 5)

	mic, ref = recording(t, "nearend_singletalk")
	out = clean(mic, ref)
	within(t, "near end, dB lost", removed(mic, out, 0), -0.1, 0.1)
	within(t, "near end, fidelity", fidelity(mic, out), 30, plenty)

	// The talker starts after 4 s, and is far louder than the echo.
	mic, ref = recording(t, "doubletalk")
	out, heard = run(New(), mic, ref)
	within(t, "double talk, dB removed before it", removed(mic[:3*second], out[:3*second], 0), 15, plenty)
	within(t, "double talk, dB lost", removed(mic, out, 4*second), 0, 1)
	within(t, "double talk, % of frames with a person", percentNear(heard[420:]), 85, 100)

	// Music, with no delay, and a talker over most of it.
	mic, ref = read(t, "echo/athena/mic.pcm"), read(t, "echo/athena/ref.pcm")
	within(t, "athena, dB removed", removed(mic, clean(mic, ref), second), 4, 10)
}

func TestRooms(t *testing.T) {
	ref := reply(t)[:6*second]
	for name, s := range map[string]scene{
		"no delay":          {seed: 11},
		"500 ms late":       {seed: 12, delay: 500 * ms},
		"slow speaker":      {seed: 13, delay: 60 * ms, ppm: 200},
		"fast speaker":      {seed: 14, delay: 200 * ms, ppm: -200},
		"very slow speaker": {seed: 15, delay: 30 * ms, ppm: 500},
		"very fast speaker": {seed: 16, delay: 120 * ms, ppm: -500},
		"hall":              {seed: 17, delay: 90 * ms, ring: 0.8},
		"distorting":        {seed: 18, delay: 40 * ms, limit: 6000, gain: 2},
		"loud":              {seed: 19, delay: 40 * ms, gain: 2},
	} {
		t.Run(name, func(t *testing.T) {
			mic := s.hear(ref)
			out, heard := run(New(), mic, ref)
			within(t, "dB removed in all", removed(mic, out, 0), 20, plenty)
			within(t, "dB removed from 3 s on", removed(mic, out, 3*second), 34, plenty)
			within(t, "% of frames with a person", percentNear(heard), 0, 10)
		})
	}
}

// No filter predicts what clipping does, so less is removed and the rest often passes for a person.
func TestAClippingMicrophone(t *testing.T) {
	ref := reply(t)[:6*second]
	mic := scene{seed: 19, delay: 40 * ms, gain: 4}.hear(ref)
	out, heard := run(New(), mic, ref)
	within(t, "dB removed from 3 s on", removed(mic, out, 3*second), 25, plenty)
	within(t, "% of frames with a person", percentNear(heard), 0, 30)
}

func TestRecoversFromAChange(t *testing.T) {
	const change = 4 * second
	ref := reply(t)[:9*second]
	before := scene{seed: 21, delay: 80 * ms}.hear(ref[:change])
	for name, after := range map[string]scene{
		"moved":           {seed: 22, delay: 81 * ms},
		"buffer grows":    {seed: 21, delay: 100 * ms},
		"buffer shrinks":  {seed: 21, delay: 70 * ms},
		"turned up":       {seed: 21, delay: 80 * ms, gain: 1.5},
		"turned down":     {seed: 21, delay: 80 * ms, gain: 0.15},
		"another speaker": {seed: 23, delay: 300 * ms, ppm: 100},
	} {
		t.Run(name, func(t *testing.T) {
			mic := slices.Concat(before, after.hear(ref)[change:])
			out, heard := run(New(), mic, ref)
			within(t, "dB removed from 2 s after", removed(mic, out, change+2*second), 30, plenty)
			within(t, "% of frames with a person", percentNear(heard[change/Frame:]), 0, 20)
		})
	}
}

// Between two replies the clocks drift, or the reference jumps, with nothing to follow them by.
func TestSecondReplyIsQuietFromItsStart(t *testing.T) {
	ref := reply(t)
	first, next := ref[:4*second], ref[8*second:11*second]
	for _, shift := range []int{0, 1, 7, -160, 800} {
		c := New()
		s := scene{seed: 31, delay: 80 * ms}
		played := slices.Concat(first, make([]int16, 3*second))
		run(c, s.hear(played), played)
		s.delay += shift
		mic := s.hear(next)
		out, heard := run(c, mic, next)
		within(t, fmt.Sprint(shift, " samples later, dB removed"), removed(mic, out, 0), 25, plenty)
		within(t, "% of frames with a person", percentNear(heard), 0, 10)
	}
}

func TestOwnWakeWordDoesNotWakeButAPersonsDoes(t *testing.T) {
	d, speech, words := alexa(t), reply(t), readAll(t, "wake/clips/alexa", "*.wav")
	for i, s := range []scene{
		{seed: 41, delay: 80 * ms},
		{seed: 42, delay: 400 * ms, ppm: -200},
		{seed: 43, delay: 40 * ms, limit: 8000, gain: 1},
	} {
		// Its first word, before anything is known of the room, and again later.
		own := words[i]
		ref := slices.Concat(own, speech[:second], own, speech[second:4*second])
		mic := s.hear(ref)
		if len(wake.Scan(d, mic)) == 0 {
			t.Fatalf("room %d: the echo would not wake it anyway", i)
		}
		rig.Equal(t, wake.Scan(d, clean(mic, ref)), nil)

		person := words[(i+1)%len(words)]
		mic = mix(mic, person, len(mic)-2*second, spoken(mic)-spoken(person))
		rig.Equal(t, len(wake.Scan(d, clean(mic, ref))), 1)
	}
}

// A microphone that cancels echo itself, or headphones.
func TestLeavesATalkerAloneWhereThereIsNoEcho(t *testing.T) {
	ref, order := reply(t)[:6*second], order(t)
	mic := mix(scene{gain: 1e-9}.hear(ref), order, 3*second, 0)
	within(t, "fidelity", fidelity(mic[3*second:], clean(mic, ref)[3*second:]), 20, plenty)
}

// order is a spoken order, from its first sound.
func order(t *testing.T) []int16 {
	t.Helper()
	s := readAll(t, "speech/commands", "00*.wav")[0]
	for loud := spoken(s) - 15; level(s[:Frame]) < loud; {
		s = s[Frame:]
	}
	return s
}

// chime is two notes of 200 ms.
func chime() (s []int16) {
	for _, hz := range []float64{660, 880} {
		note := signal.Tone(hz, second, 200*ms, 8000)
		for i, v := range note {
			note[i] = int16(int(v) * min(i, len(note)-i, 5*ms) / (5 * ms))
		}
		s = append(s, note...)
	}
	return s
}

func TestChimeIsNotSpeechAndHidesNoOrder(t *testing.T) {
	ref, speech := slices.Concat(make([]int16, second), chime(), make([]int16, second)), reply(t)[:4*second]
	for _, s := range []scene{{seed: 51, delay: 30 * ms}, {seed: 52, delay: 250 * ms, ppm: 100, gain: 1}} {
		for _, before := range []string{"nothing", "chimes", "a reply"} {
			t.Run(fmt.Sprint(s.delay/ms, " ms, after ", before), func(t *testing.T) {
				played := slices.Concat(map[string][]int16{"chimes": slices.Repeat(ref, 3), "a reply": speech}[before], ref)
				echo, start := s.hear(played), len(played)-len(ref)+second+s.delay
				out, heard := run(New(), echo, played)
				within(t, "dB of chime removed", removed(echo, out, start), 25, plenty)
				within(t, "% of frames with a person", percentNear(heard[start/Frame:]), 0, 0)

				at, said := start+100*ms, order(t)[:500*ms]
				said = mix(make([]int16, len(said)), said, 0, spoken(echo[start:])-spoken(said)-6)
				out, heard = run(New(), mix(echo, said, at, 0), played)
				within(t, "dB of order lost", level(said)-level(out[at:][:len(said)]), -1, 6)
				within(t, "fidelity", fidelity(said, out[at:]), 3, plenty)
				within(t, "frames until a person is heard", float64(slices.IndexFunc(heard[at/Frame:], func(h Heard) bool { return h.Near })), 0, 8)
			})
		}
	}
}

func TestIsOnlyADelayWhileTheSpeakerIsSilent(t *testing.T) {
	c, mic := New(), signal.Noise(2*second)
	out, heard := run(c, mic, nil)
	rig.Equal(t, slices.Equal(out, mic), true)
	rig.Equal(t, slices.Contains(heard, Heard{Echo: true}), false)

	out, _ = run(c, mic, mic[:second/2])
	rig.Equal(t, slices.Equal(out[second*3/2:], mic[second*3/2:]), true)
}

func TestAFrameAllocatesNothing(t *testing.T) {
	ref := signal.Noise(second)
	c, echo := New(), scene{delay: 900}.hear(ref)
	var mic [Frame]int16
	rig.Equal(t, testing.AllocsPerRun(4, func() {
		for i := 0; i < 2*second; i += Frame {
			if copy(mic[:], echo[i%second:]); i < second {
				c.Cancel(mic[:], ref[i:i+Frame])
			} else {
				c.Cancel(mic[:], nil)
			}
		}
	}), 0)
}

func TestWorksAgainAfterNonsense(t *testing.T) {
	ref := reply(t)[:6*second]
	mic := scene{seed: 61, delay: 50 * ms}.hear(ref)
	noise, stuck, tone := signal.Noise(2*second), slices.Repeat([]int16{math.MinInt16}, 2*second), signal.Tone(1000, second, 2*second, 32767)
	faint, none := mix(make([]int16, len(noise)), noise, 0, -78), make([]int16, len(noise))
	c := New()
	for _, pair := range [][2][]int16{{noise, faint}, {noise, noise}, {stuck, stuck}, {none, noise}, {tone, tone}, {noise, tone}} {
		run(c, pair[0], pair[1])
	}
	out, _ := run(c, mic, ref)
	within(t, "dB removed", removed(mic, out, 4*second), 25, 90)
}
