package panel

import (
	"bytes"
	"errors"
	"image"
	"image/color"
	"image/draw"
	"image/gif"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"example.com/peep/internal/display"
	"example.com/peep/internal/rig"
)

func fill(img *image.RGBA, r image.Rectangle, c color.Color) {
	draw.Draw(img, r, image.NewUniform(c), image.Point{}, draw.Src)
}

func black(p display.Panel) *image.RGBA {
	img := image.NewRGBA(p.Bounds())
	fill(img, img.Rect, color.Black)
	return img
}

func newGIF(t *testing.T) (*GIF, *image.RGBA) {
	g, err := CreateGIF(filepath.Join(t.TempDir(), "eyes.gif"))
	rig.Check(t, err)
	t.Cleanup(func() { g.file.Close() })
	return g, black(g)
}

// play gives the pixels that a viewer shows for each frame, and the delays.
func play(t *testing.T, g *GIF) (frames [][]byte, delays []int) {
	t.Helper()
	data, err := os.ReadFile(g.file.Name())
	rig.Check(t, err)
	film, err := gif.DecodeAll(bytes.NewReader(data))
	rig.Check(t, err)
	screen := image.NewRGBA(image.Rect(0, 0, film.Config.Width, film.Config.Height))
	for _, part := range film.Image {
		draw.Draw(screen, part.Rect, part, part.Rect.Min, draw.Src)
		frames = append(frames, slices.Clone(screen.Pix))
	}
	return frames, film.Delay
}

func TestGIFPlaysBackWhatWasDrawnAndWhen(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g, img := newGIF(t)
		random, start := rand.New(rand.NewPCG(1, 2)), time.Now()
		want, ticks := [][]byte{slices.Clone(img.Pix)}, []int{0}
		for i := range 20 {
			time.Sleep(time.Duration(20+random.IntN(300)) * time.Millisecond)
			if random.IntN(4) > 0 {
				at := image.Pt(random.IntN(gifWidth), random.IntN(gifHeight))
				fill(img, image.Rect(0, 0, 1+random.IntN(99), 1+random.IntN(99)).Add(at), color.RGBA{uint8(i), 200, uint8(i * 7), 255})
				want, ticks = append(want, slices.Clone(img.Pix)), append(ticks, int(time.Since(start)/tick))
			}
			rig.Check(t, g.Draw(img))
		}
		if got, _ := play(t, g); !slices.EqualFunc(got, want, bytes.Equal) {
			t.Fatalf("before Close, the file's %d frames are not the %d drawn", len(got), len(want))
		}
		time.Sleep(time.Second)
		rig.Check(t, g.Close())

		_, delays := play(t, g)
		got := []int{0}
		for i, delay := range delays {
			got = append(got, got[i]+delay)
		}
		rig.Equal(t, got, append(ticks, int(time.Since(start)/tick)))
	})
}

func TestGIFKeepsTimeThroughBurstsAndLongPauses(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g, img := newGIF(t)
		for _, c := range []color.Color{color.White, color.Gray{Y: 9}} {
			img.Set(5, 5, c)
			rig.Check(t, g.Draw(img))
		}
		time.Sleep(25 * time.Minute)
		rig.Check(t, g.Close())
		frames, delays := play(t, g)
		rig.Equal(t, delays, []int{2, 2, 65535, 65535, 150000 - 2*65535 - 4})
		rig.Equal(t, bytes.Equal(frames[4], img.Pix), true)
	})
}

func TestGIFTakesTheNearestPast256Colours(t *testing.T) {
	g, img := newGIF(t)
	for x := range gifWidth {
		img.Set(x, 0, color.RGBA{uint8(x), 100, 0, 255})
		img.Set(x, 1, color.RGBA{uint8(x), 103, 0, 255})
	}
	rig.Check(t, g.Draw(img))
	frames, _ := play(t, g)
	row := img.Pix[:img.Stride]
	rig.Equal(t, frames[1][:2*img.Stride], slices.Concat(row, row))
}

func TestAFullGIFStaysWhole(t *testing.T) {
	g, img := newGIF(t)
	g.limit = 1000
	drawn := 1
	for ; drawn < 100; drawn++ {
		img.Set(drawn, 0, color.White)
		if g.Draw(img) != nil {
			break
		}
	}
	if err := g.Draw(img); !errors.Is(err, display.ErrNoRoom) {
		t.Fatalf("after %d frames the error is %v", drawn, err)
	}
	rig.Check(t, g.Close())
	frames, _ := play(t, g)
	rig.Equal(t, len(frames), drawn)
	if info, err := os.Stat(g.file.Name()); err != nil || info.Size() > g.limit {
		t.Errorf("the file is past its limit: %v, %v", info, err)
	}
}

func TestAGIFFillsItsLimitToTheByte(t *testing.T) {
	film := func(limit int64) (size int64, _ error) {
		g, img := newGIF(t)
		g.limit = limit
		img.Set(1, 0, color.White)
		refusal := g.Draw(img)
		info, err := g.file.Stat()
		rig.Check(t, err)
		return info.Size(), refusal
	}
	size, _ := film(maxGIF)
	_, err := film(size)
	rig.Check(t, err)
	_, err = film(size - 1)
	rig.WantError(t, err, "has reached its limit of")
}

func TestAGIFFrameAllocatesNothing(t *testing.T) {
	g, img := newGIF(t)
	allocatesNothing(t, g, img)
}

func allocatesNothing(t *testing.T, p display.Panel, img *image.RGBA) {
	t.Helper()
	if allocs := testing.AllocsPerRun(10, func() {
		img.Pix[0] ^= 255
		img.Pix[len(img.Pix)/4+2] ^= 255
		rig.Check(t, p.Draw(img))
	}); allocs > 0 {
		t.Errorf("%v allocations a frame", allocs)
	}
}
