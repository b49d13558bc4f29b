package eyes_test

import (
	"bytes"
	"image"
	"testing"
	"time"

	"example.com/peep/display/eyes"
)

const step = 40 * time.Millisecond

func looks() []eyes.Look {
	return []eyes.Look{eyes.Idle, eyes.Listening, eyes.Thinking, eyes.Speaking}
}

func showing(seed uint64, look eyes.Look) *eyes.Face {
	f := eyes.New(seed)
	f.Show(look, 0)
	return f
}

func frame(f *eyes.Face, t time.Duration) (*image.RGBA, time.Duration) {
	img := image.NewRGBA(image.Rect(0, 0, 40, 20))
	return img, f.Draw(img, t)
}

func lit(img *image.RGBA, i int) bool { return max(img.Pix[i], img.Pix[i+1], img.Pix[i+2]) > 127 }

// differ counts the pixels that differ in one bit.
func differ(a, b *image.RGBA) (n int) {
	for i := 0; i < len(a.Pix); i += 4 {
		if lit(a, i) != lit(b, i) {
			n++
		}
	}
	return n
}

func area(img *image.RGBA) int { return differ(img, image.NewRGBA(img.Rect)) }

func TestLooksDifferEvenSmallAndInOneBit(t *testing.T) {
	for seed := range uint64(25) {
		at := 250*time.Millisecond + time.Duration(seed)*30*time.Millisecond // before the first blink
		for i, a := range looks() {
			for _, b := range looks()[:i] {
				imgA, _ := frame(showing(seed, a), at)
				imgB, _ := frame(showing(seed, b), at)
				if n := differ(imgA, imgB); n < max(area(imgA), area(imgB))/4 {
					t.Errorf("seed %d: looks %d and %d differ in only %d pixels", seed, a, b, n)
				}
			}
		}
	}
}

func TestFramesDependOnSeedAndTimeAlone(t *testing.T) {
	for _, look := range looks() {
		busy, varies := showing(1, look), false
		for at := time.Duration(0); at < 4*time.Second; at += step {
			got, _ := frame(busy, at)
			if want, _ := frame(showing(1, look), at); !bytes.Equal(got.Pix, want.Pix) {
				t.Fatalf("look %d at %v depends on the frames before it", look, at)
			}
			other, _ := frame(showing(2, look), at)
			varies = varies || !bytes.Equal(got.Pix, other.Pix)
		}
		if !varies {
			t.Errorf("look %d is the same under another seed", look)
		}
	}
}

func TestAFrameLastsAsLongAsDrawSays(t *testing.T) {
	for _, look := range looks() {
		f := showing(7, look)
		for at := time.Duration(0); at < 9*time.Second; {
			first, still := frame(f, at)
			for _, later := range []time.Duration{still / 3, still / 2, still} {
				if img, _ := frame(f, at+later); !bytes.Equal(first.Pix, img.Pix) {
					t.Fatalf("look %d at %v should last %v, but changes by %v", look, at, still, later)
				}
			}
			at += max(still, step)
		}
	}
}

func TestBlinksOnceInFourSeconds(t *testing.T) {
	f, blinks, wasShut := eyes.New(3), 0, false
	for at := time.Duration(0); at < 20*time.Second; at += step {
		img, _ := frame(f, at)
		shut := area(img) < 100
		if shut && !wasShut {
			blinks++
		}
		wasShut = shut
	}
	if blinks != 5 {
		t.Errorf("%d blinks in 20 s", blinks)
	}
}

func TestAChangeOfLookNeverJumps(t *testing.T) {
	f := eyes.New(5)
	for i := range 40 {
		at := time.Duration(i) * 90 * time.Millisecond // in the middle of the last change
		before, _ := frame(f, at)
		f.Show(looks()[i*3%4], at)
		if after, _ := frame(f, at); !bytes.Equal(before.Pix, after.Pix) {
			t.Fatalf("the face jumps at %v", at)
		}
	}
}

func TestDrawsSmoothEdgesInAnyBounds(t *testing.T) {
	for _, r := range []image.Rectangle{{}, image.Rect(0, 0, 1, 1), image.Rect(0, 0, 240, 240), image.Rect(-300, 9, -10, 73)} {
		img, shades := image.NewRGBA(r), map[[4]byte]bool{}
		eyes.New(1).Draw(img, 0)
		for i := 0; i < len(img.Pix); i += 4 {
			shades[[4]byte(img.Pix[i:])] = true
			if img.Pix[i+3] != 255 {
				t.Fatalf("%v: a pixel is not opaque", r)
			}
		}
		if r.Dx() > 1 && len(shades) < 8 {
			t.Errorf("%v: only %d shades", r, len(shades))
		}
	}
}

func TestAFrameAllocatesNothing(t *testing.T) {
	f, img, n := eyes.New(1), image.NewRGBA(image.Rect(0, 0, 40, 20)), 0
	if allocs := testing.AllocsPerRun(100, func() {
		n++
		f.Show(eyes.Look(n/10%4), time.Duration(n)*step)
		f.Draw(img, time.Duration(n)*step)
	}); allocs > 0 {
		t.Errorf("%v allocations a frame", allocs)
	}
}

func BenchmarkDraw(b *testing.B) {
	for look, name := range []string{"idle", "listening", "thinking", "speaking"} {
		b.Run(name, func(b *testing.B) {
			f, img := showing(1, eyes.Look(look)), image.NewRGBA(image.Rect(0, 0, 256, 128))
			b.ReportAllocs()
			for at := time.Duration(0); b.Loop(); at += step {
				f.Draw(img, at)
			}
		})
	}
}
