package eyes

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"example.com/peep/channels/eyes/internal/panel"
	"example.com/peep/internal/display"
	"example.com/peep/internal/face"
	"example.com/peep/internal/face/shape"
	"example.com/peep/internal/safefile"
)

const (
	demoFrame   = 40 * time.Millisecond // a whole number of a GIF's ticks
	demoColumns = 6
	demoMost    = 1024 // pixels each way
)

// demo is a tour of all that the face can do.
type demo struct {
	style face.Style
	glass display.Glass
	size  image.Point
	seed  uint64
}

func demoCommand() *cobra.Command {
	d := demo{style: face.Robot()}
	var out, size string
	cmd := &cobra.Command{
		Use:   "demo --out FILE",
		Short: "Draw every mood and sign, and the main gestures, as an animated GIF or a PNG sheet",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			if d.style.Name = strings.ToLower(d.style.Name); d.style.Name != "robot" && d.style.Name != "round" {
				return fmt.Errorf("unknown style %.40q: set --style to robot or round", d.style.Name)
			}
			_, err := fmt.Sscanf(strings.ToLower(size)+"\n", "%dx%d\n", &d.size.X, &d.size.Y)
			if err != nil || min(d.size.X, d.size.Y) < 16 || max(d.size.X, d.size.Y) > demoMost {
				return fmt.Errorf("--size cannot be %.40q: give one such as 128x64, from 16 to %d each way", size, demoMost)
			}
			switch strings.ToLower(filepath.Ext(out)) {
			case ".gif":
				return d.film(out)
			case ".png":
				return d.sheet(out)
			}
			return errors.New("--out must name a file that ends in .gif or .png")
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&out, "out", "", "write this `file`: NAME.gif or NAME.png")
	flags.StringVar(&d.style.Name, "style", "robot", "the `style`: robot or round")
	flags.StringVar(&size, "size", "256x128", "the `size` of the face, in pixels")
	flags.Uint64Var(&d.seed, "seed", 1, "the `number` that decides the blinks and glances")
	flags.BoolVar(&d.glass.OneBit, "one-bit", false, "draw as for an OLED")
	flags.BoolVar(&d.glass.Pair, "pair", false, "draw as for two panels side by side")
	return cmd
}

// An act is one part of the tour.
type act struct {
	name    string
	mood    face.Mood
	gesture face.Gesture
	signs   face.Signs
}

func acts() []act {
	var all []act
	for _, m := range append(face.Moods(), face.Listening, face.Speaking, face.Asleep) {
		all = append(all, act{name: string(m), mood: m})
	}
	for _, g := range []face.Gesture{"wink", "laugh", "nod", "shake", "roll", face.Sweat, face.Ring} { // the rest are slight
		all = append(all, act{name: string(g), gesture: g})
	}
	return append(all,
		act{name: clock, signs: face.Signs{Card: face.Clock, Value: 7*60 + 48}},
		act{name: "volume", signs: face.Signs{Card: face.Volume, Value: 65}},
		act{name: "timer", signs: face.Signs{Timer: 3*time.Minute + 29*time.Second}},
		act{name: "muted", signs: face.Signs{Muted: true}},
		act{name: "fault", mood: "worried", signs: face.Signs{Fault: true}})
}

func (a act) begin(f *face.Face, t time.Duration) {
	f.Show(a.mood, t, face.Quick)
	f.Sign(a.signs, t)
	f.Play(a.gesture, t)
}

// tile is the bounds of the face with its name below it.
func (d *demo) tile() image.Rectangle {
	return image.Rect(0, 0, d.size.X, d.size.Y+max(d.size.Y/6, 14))
}

func (d *demo) draw(tile *image.RGBA, f *face.Face, a act, t time.Duration) {
	if f.Voice = 0; a.mood == face.Speaking {
		f.Voice = face.Babble(t)
	}
	screen, above := face.NewScreen(d.glass), image.Rectangle{Max: d.size}
	picture, _ := f.Picture(nil, screen.View(above), t)
	screen.Draw(tile.SubImage(above).(*image.RGBA), picture)

	below := tile.SubImage(image.Rect(0, d.size.Y, d.size.X, tile.Rect.Max.Y)).(*image.RGBA)
	height := min(.56, .13*float64(d.size.X)/float64(below.Rect.Dy())) // so that ten letters fit
	label := shape.Picture{}.Write(bytes.ToUpper([]byte(a.name)), shape.Colour{140, 140, 150}, 0, -.1, height)
	face.NewScreen(display.Glass{}).Draw(below, label)
}

func (d *demo) film(path string) error {
	var t time.Duration
	f, tile := face.New(d.seed, d.style), image.NewRGBA(d.tile())
	d.draw(tile, f, acts()[0], t)
	film, err := panel.CreateFilm(path, tile, func() time.Duration { return t })
	if err != nil {
		return err
	}
	for _, a := range acts() {
		a.begin(f, t)
		for end := t + 1400*time.Millisecond; t < end && err == nil; t += demoFrame {
			d.draw(tile, f, a, t)
			err = film.Draw(tile)
		}
	}
	return errors.Join(err, film.Close())
}

func (d *demo) sheet(path string) error {
	if err := safefile.CheckKind(path, "PNG", "\x89PNG"); err != nil {
		return err
	}
	all, tile := acts(), image.NewRGBA(d.tile())
	cell := tile.Rect.Max.Add(image.Pt(2, 2))
	sheet := image.NewRGBA(image.Rect(0, 0, demoColumns*cell.X-2, (len(all)+demoColumns-1)/demoColumns*cell.Y-2))
	shape.Fill(sheet, sheet.Rect, shape.Colour{40, 40, 46})
	style := d.style
	style.Wander = false
	for i, a := range all {
		f := face.New(d.seed, style)
		a.begin(f, 0)
		d.draw(tile, f, a, 530*time.Millisecond) // well into a gesture, and before the first blink
		shape.Copy(sheet, tile.Rect.Add(image.Pt(i%demoColumns*cell.X, i/demoColumns*cell.Y)), tile, image.Point{})
	}
	return os.WriteFile(path, encodePNG(sheet), 0o644)
}
