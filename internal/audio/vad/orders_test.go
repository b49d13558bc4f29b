package vad_test

import (
	"slices"
	"testing"
	"time"

	"example.com/peep/internal/audio/vad"
)

// A room is what the 39 orders are spoken in, each after a wake word.
type room struct {
	name      string
	level     float64 // the RMS of the speech
	sound     []int16 // each order gets another part of it
	pause     int     // put into the middle
	tolerance int     // by which the sound of a guess may end early: that much is under the room's sound
	median    int     // the longest allowed wait for the end
}

func rooms(t testing.TB) []room {
	noise := kitchen(t)
	var television scene
	for _, c := range load(t, "speech/read", "austen*.wav") {
		television = append(television, make(scene, len(c.speech()))...)
		television.add(len(television)-len(c.speech()), c.speech(), 2000/c.rms*gain(-15))
	}
	return []room{
		{name: "quiet", level: 2000, median: 950 * ms},
		{name: "kitchen at 10 dB", level: noise.rms * gain(10), sound: noise.samples, median: 1200 * ms},
		{name: "600 ms pause", level: 2000, pause: 600 * ms, median: 950 * ms},
		{name: "far talker and DC offset", level: 33, sound: []int16{3000}, median: 1200 * ms},
		{name: "television at 15 dB", level: 2000, sound: television, tolerance: 200 * ms, median: 1200 * ms},
	}
}

// scene gives an order in the room, and where it ends, counted from the hit.
func (r room) scene(word, order clip, n int) (s scene, end int) {
	middle := (order.start + order.end) / 2
	end = 100*ms + order.end + r.pause
	s = newScene(end + 6*second)
	for i := range s {
		if len(r.sound) > 0 {
			s[i] = r.sound[(2*n*second+i)%len(r.sound)]
		}
	}
	s.wake(word, r.level)
	s.add(hit+100*ms, slices.Concat(order.samples[:middle], make([]int16, r.pause), order.samples[middle:]), r.level/order.rms)
	return s, end
}

// tally sums up the orders in one room. Waits are from the last word, and sorted.
type tally struct {
	cut     []string
	waits   []int
	dropped int // guesses
}

func (y tally) median() int { return y.waits[len(y.waits)/2] }

func (r room) hear(t testing.TB, listen func(scene) outcome) (y tally) {
	word, orders := wakeWord(t), load(t, "speech/commands", "*.wav")
	if len(orders) != 39 {
		t.Fatalf("there are %d orders", len(orders))
	}
	for n, order := range orders {
		s, end := r.scene(word, order, n)
		o := listen(s)
		if o.state != vad.Ended || o.at < end || o.cut < end-r.tolerance {
			y.cut = append(y.cut, order.name)
		}
		y.waits, y.dropped = append(y.waits, o.at-end), y.dropped+max(o.guesses-1, 0)
	}
	slices.Sort(y.waits)
	return y
}

func adaptive(s scene) outcome { return s.follow(deaf) }

// fixedSilence is the baseline. It has the same ear for speech, and waits 0.7 s.
func fixedSilence(s scene) (o outcome) {
	d := vad.New()
	for frame := range slices.Chunk(s[:hit], vad.Frame) {
		d.Observe(frame)
	}
	d.Begin(deaf)
	for frame := range slices.Chunk(s[hit:], vad.Frame) {
		o.state, o.at = d.Feed(frame), o.at+len(frame)
		if pause, _ := d.Pause(); o.state == vad.Speaking && pause >= 700*time.Millisecond {
			o.state = vad.Ended
		}
		if o.cut = o.at; o.state >= vad.Ended {
			break
		}
	}
	return o
}

// An order is cut short if the recording ends before it does, or the sound that the recogniser is given.
func TestNoneOfThe39OrdersIsCutShort(t *testing.T) {
	for _, r := range rooms(t) {
		t.Run(r.name, func(t *testing.T) {
			t.Parallel()
			y := r.hear(t, adaptive)
			if len(y.cut) > 0 || y.median() > r.median {
				t.Errorf("cut short: %q; the median wait is %d ms", y.cut, y.median()/ms)
			}
		})
	}
}

func BenchmarkOrders(b *testing.B) {
	for _, r := range rooms(b) {
		b.Run(r.name, func(b *testing.B) {
			var own, baseline tally
			for b.Loop() {
				own, baseline = r.hear(b, adaptive), r.hear(b, fixedSilence)
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(float64(len(own.cut)), "cut-of-39")
			b.ReportMetric(float64(len(baseline.cut)), "cut-by-0.7s-silence")
			b.ReportMetric(float64(own.median()/ms), "ms-median-wait")
			b.ReportMetric(float64(slices.Max(own.waits)/ms), "ms-longest-wait")
			b.ReportMetric(float64(own.dropped), "guesses-dropped")
		})
	}
}
