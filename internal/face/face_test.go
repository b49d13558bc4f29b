package face

import (
	"bytes"
	"cmp"
	"image"
	"math"
	"slices"
	"testing"
	"time"

	"example.com/peep/internal/display"
	"example.com/peep/internal/face/shape"
	"example.com/peep/internal/rig"
)

const step = 40 * time.Millisecond

func styles() []Style {
	round := Robot()
	round.Name = "round"
	return []Style{Robot(), round}
}

func everyMood() []Mood { return append(Moods(), Listening, Speaking, Asleep) }

func showing(seed uint64, style Style, m Mood) *Face {
	f := New(seed, style)
	f.Show(m, 0, Quick)
	return f
}

func draw(f *Face, t time.Duration, glass display.Glass, width, height int) *image.RGBA {
	screen, frame := NewScreen(glass), image.NewRGBA(image.Rect(0, 0, width, height))
	picture, _ := f.Picture(nil, screen.View(frame.Rect), t)
	screen.Draw(frame, picture)
	return frame
}

func oled(f *Face, t time.Duration) *image.RGBA {
	return draw(f, t, display.Glass{OneBit: true}, 128, 64)
}

func TestMoodsDifferInOneCrispBit(t *testing.T) {
	for _, style := range styles() {
		style.Wander = false
		frames := map[Mood][]byte{}
		for _, m := range everyMood() {
			pix := oled(showing(1, style, m), 500*time.Millisecond).Pix
			rig.Equal(t, bytes.Count(pix, []byte{0})+bytes.Count(pix, []byte{255}), len(pix))
			for other, theirs := range frames {
				var either, one int
				for i := 0; i < len(pix); i += 4 {
					either, one = either+int(pix[i]|theirs[i]), one+int(pix[i]^theirs[i])
				}
				if one < either/5 {
					t.Errorf("%s: %s and %s differ in only %d%% of their pixels", style.Name, m, other, 100*one/either)
				}
			}
			frames[m] = pix
		}
	}
}

func TestAPictureDependsOnSeedAndTimeAloneAndLastsAsItSays(t *testing.T) {
	for _, m := range everyMood() {
		busy := showing(7, Robot(), m)
		for at := time.Duration(0); at < 9*time.Second; {
			got, still := busy.Picture(nil, View{}, at)
			still = min(still, time.Hour)
			for _, later := range []time.Duration{0, still / 2, still - 1} {
				if want, _ := showing(7, Robot(), m).Picture(nil, View{}, at+max(later, 0)); !slices.Equal(got, want) {
					t.Fatalf("%s at %v should last %v, but differs after %v", m, at, still, later)
				}
			}
			at += max(still, step)
		}
	}
}

func TestBlinksOnceInFourSeconds(t *testing.T) {
	f, blinks, wasShut := New(3, Robot()), 0, false
	lit := func(at time.Duration) int {
		frame := oled(f, at)
		return bytes.Count(frame.Pix, []byte{255}) - len(frame.Pix)/4 // without the alpha
	}
	open := lit(0)
	for at := time.Duration(0); at < 20*time.Second; at += step {
		shut := lit(at) < open/2
		if shut && !wasShut {
			blinks++
		}
		wasShut = shut
	}
	rig.Equal(t, blinks, 5)
}

func TestAChangeOfMoodNeverJumps(t *testing.T) {
	f, phases := New(5, Robot()), []Mood{Neutral, Listening, Thinking, Speaking}
	for i := range 40 {
		at := time.Duration(i) * 90 * time.Millisecond // in the middle of the last change
		before := oled(f, at)
		f.Show(phases[i*3%4], at, Quick)
		if !bytes.Equal(before.Pix, oled(f, at).Pix) {
			t.Fatalf("the face jumps at %v", at)
		}
	}
}

func TestEdgesAreSmoothAndOpaqueAtAnySize(t *testing.T) {
	for _, size := range []image.Point{{}, {1, 1}, {240, 240}, {290, 64}} {
		shades := map[[4]byte]bool{}
		for pixel := range slices.Chunk(draw(New(1, Robot()), 0, display.Glass{}, size.X, size.Y).Pix, 4) {
			shades[[4]byte(pixel)] = true
			if pixel[3] != 255 {
				t.Fatalf("%v: a pixel is not opaque", size)
			}
		}
		if size.X > 1 && len(shades) < 8 {
			t.Errorf("%v: only %d shades", size, len(shades))
		}
	}
}

func TestEveryGestureIsSeenAndLeavesNoTrace(t *testing.T) {
	for _, g := range Gestures() {
		f, plain := New(1, Robot()), New(1, Robot())
		f.Play(g, 0)
		same := func(at time.Duration) bool { return bytes.Equal(oled(f, at).Pix, oled(plain, at).Pix) }
		if !same(0) || same(g.Length()*2/5) || !same(g.Length()) {
			t.Errorf("%s should differ in its middle alone", g)
		}
	}
}

// tour calls see with every mood, gesture and sign, now and then as it goes on.
func tour(style Style, see func(name any, f *Face, t time.Duration)) {
	f, t := New(3, style), time.Duration(0)
	watch := func(name any) {
		for range 4 {
			t += 330 * time.Millisecond
			see(name, f, t)
		}
	}
	for _, m := range everyMood() {
		f.Show(m, t, Quick)
		watch(m)
	}
	f.Show(Neutral, t, Quick)
	for _, g := range Gestures() {
		f.Play(g, t)
		watch(g)
	}
	f.Play("", t)
	for _, s := range []Signs{{Card: Clock, Value: 20*60 + 8}, {Card: Volume, Value: 100}, {Muted: true, Fault: true, Timer: 59 * time.Minute}} {
		f.Sign(s, t)
		watch(s)
	}
}

func TestAllStaysOnRoundGlass(t *testing.T) {
	for _, style := range styles() {
		for _, width := range []int{80, 160} {
			tour(style, func(name any, f *Face, at time.Duration) {
				frame := draw(f, at, display.Glass{Round: true, Pair: width > 80}, width, 80)
				var lit, lost int
				for i := 0; i < len(frame.Pix); i += 4 {
					if slices.Max(frame.Pix[i:i+3]) > 127 {
						if lit++; math.Hypot(float64(i/4%80)-39.5, float64(i/4/width)-39.5) > 40 {
							lost++
						}
					}
				}
				if lit == 0 || lost > lit/50 {
					t.Errorf("%s, %d wide: %v has %d of %d pixels off the glass", style.Name, width, name, lost, lit)
				}
			})
		}
	}
}

func TestNothingAllocates(t *testing.T) {
	screen, frame, picture := NewScreen(display.Glass{}), image.NewRGBA(image.Rect(0, 0, 40, 20)), make(shape.Picture, 0, 100)
	tour(styles()[1], func(name any, f *Face, at time.Duration) {
		if n := testing.AllocsPerRun(4, func() {
			picture, _ = f.Picture(picture, View{}, at)
			screen.Draw(frame, picture)
		}); n > 0 {
			t.Errorf("%v allocates %v times", name, n)
		}
	})
}

func TestStyleIsPerEye(t *testing.T) {
	style := Style{Colour: []string{"#FF0000", "00ff00"}, Width: []float64{1, .5}, Corner: []float64{0}, Gap: 1}
	rig.Check(t, style.Check())
	pix := draw(New(1, style), 0, display.Glass{}, 200, 100).Pix
	rig.Equal(t, bytes.Count(pix, []byte{255, 0, 0, 255}), 56*54)
	rig.Equal(t, bytes.Count(pix, []byte{0, 255, 0, 255}), 28*54)

	style.Cyclops = true
	picture, still := New(1, style).Picture(nil, View{}, 0)
	rig.Equal(t, []any{len(picture), picture[0].X, still}, []any{1, 0.0, Forever})
}

func TestTheBackgroundIsBehindAllAndInvertsOneBit(t *testing.T) {
	for _, style := range styles() {
		var onBlack [][]byte
		tour(style, func(_ any, f *Face, at time.Duration) { onBlack = append(onBlack, oled(f, at).Pix) })
		style.Background = "#ffeecc"
		tour(style, func(name any, f *Face, at time.Duration) {
			for i, v := range oled(f, at).Pix {
				if i%4 == 0 && v == onBlack[0][i] {
					t.Fatalf("%s: %v is not inverted", style.Name, name)
				}
			}
			onBlack = onBlack[1:]
			rig.Equal(t, draw(f, at, display.Glass{}, 24, 32).Pix[:3], []byte{0xff, 0xee, 0xcc})
		})
	}
}

func TestLooksWhereItIsAsked(t *testing.T) {
	for g, want := range map[Gesture][2]int{"left": {-1, 0}, "down": {0, 1}, "up-right": {1, -1}} {
		f := New(1, Robot())
		f.Play(g, 0)
		p, _ := f.Picture(nil, View{}, time.Second/2)
		rig.Equal(t, [2]int{cmp.Compare(p[0].X, -p[1].X), cmp.Compare(p[0].Y, 0)}, want)
	}
}

func TestCountdown(t *testing.T) {
	for left, want := range map[time.Duration]string{1: "0:01", 61 * time.Second: "1:01", time.Hour - time.Second: "59:59", 25*time.Hour + 5*time.Minute: "25H05"} {
		rig.Equal(t, string(countdown(nil, left)), want)
	}
}

// BenchmarkPaint times the drawing alone, for two 240x240 eyes at their widest.
func BenchmarkPaint(b *testing.B) {
	for _, style := range styles() {
		b.Run(style.Name, func(b *testing.B) {
			f, screen := showing(1, style, Listening), NewScreen(display.Glass{Pair: true})
			frame := image.NewRGBA(image.Rect(0, 0, 480, 240))
			var picture shape.Picture
			b.ReportAllocs()
			for at := time.Duration(0); b.Loop(); at += step {
				picture, _ = f.Picture(picture, screen.View(frame.Rect), at)
				screen.Draw(frame, picture)
			}
		})
	}
}
