package hardware

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"periph.io/x/conn/v3/physic"

	"example.com/peep/agent"
	"example.com/peep/agent/cli"
	"example.com/peep/internal/board"
	"example.com/peep/internal/pause"
	"example.com/peep/internal/screen"
)

// Examine probes the bus, and shows a test pattern with what to change if it looks wrong.
func (f *Fitting) Examine(ctx context.Context, exam *cli.Exam) {
	if !f.probe(exam) {
		return
	}
	s, err := f.inUse().Load(), error(nil)
	if !exam.Running {
		if s, err = f.open(); err != nil {
			exam.Fail("panel", "%v", err)
			return
		}
		defer s.Close()
	} else if s == nil {
		exam.Fail("panel", "%s", f.fault())
		return
	}

	start := time.Now()
	err = s.Test(func() {
		if took := time.Since(start); slowI2C(f.spec, took) {
			exam.OK("bus", "a whole frame takes %d ms: for smoother eyes, add dtparam=i2c_arm_baudrate=400000 to config.txt", took.Milliseconds())
		}
		exam.OK("panel", "look at %s: %s", f.Name, lookFor(s))
		for _, c := range cures(f.spec) {
			exam.OK("hint", "if %s", c)
		}
		pause.For(ctx, exam.Linger)
	})
	if err != nil {
		exam.Fail("panel", "%v", err)
	}
}

// fault is why the channel has no screen open.
func (f *Fitting) fault() string {
	for _, h := range f.host.Status().Health {
		if h.Part == "eyes" && h.Condition == agent.Failed {
			return h.Detail
		}
	}
	return "it is not open yet: try again in a moment"
}

// probe reports whether each panel on I2C answers. It calls only the addresses
// that an OLED can have, so as not to upset other chips.
func (f *Fitting) probe(exam *cli.Exam) bool {
	for _, place := range f.spec.Places {
		if !place.I2C {
			continue
		}
		bus, err := board.Of(f.host).I2C(place.Bus)
		if err != nil {
			exam.Fail("bus", "%v", err)
			return false
		}
		tries := []int{place.At, 0x3c, 0x3d}
		found := slices.IndexFunc(tries, func(address int) bool {
			taken := address != place.At && slices.Contains(f.spec.Places, screen.Place{I2C: true, Bus: place.Bus, At: address})
			return !taken && bus.Tx(uint16(address), []byte{0}, nil) == nil
		})
		bus.Close()
		switch {
		case found < 0:
			exam.Fail("bus", "nothing answers on %v: check the panel's power and its address jumper, and that SDA and SCL are not swapped", place)
			return false
		case found > 0:
			exam.Fail("bus", "nothing answers on %v, but something does at %#x: set eyes.address to that", place, tries[found])
			return false
		}
		exam.OK("bus", "a chip answers on %v", place)
	}
	return true
}

// slowI2C reports whether frames went at under 200 kHz, at 9 clocks to 8 pixels.
func slowI2C(s screen.Spec, took time.Duration) bool {
	clocks := len(s.Places) * s.Size.X * s.Size.Y * 9 / 8
	return clocks > 0 && s.Places[0].I2C && float64(clocks)/took.Seconds() < 200e3
}

func lookFor(s *screen.Screen) string {
	parts := []string{"it should read RGB"}
	if !s.Glass().OneBit {
		parts = append(parts, "in red, green and blue on black")
	}
	parts = append(parts, "in an unbroken border")
	if s.Glass().Pair {
		parts = append(parts, "with 1 on your left and 2 on your right")
	}
	return strings.Join(parts, ", ")
}

// cures lists what only a person can see to be wrong, and what to change for each.
func cures(s screen.Spec) (list []string) {
	when := func(applies bool, format string, args ...any) {
		if applies {
			list = append(list, fmt.Sprintf(format, args...))
		}
	}
	oled, onSPI := s.Chip.Glass.OneBit, len(s.Places) > 0 && !s.Places[0].I2C
	lcd := onSPI && !oled
	when(onSPI, "dark, which SPI cannot tell: check its wires, eyes.dc and eyes.reset")
	when(lcd, "still dark: change eyes.backlight_low, or for a module with no CS pin set eyes.spi_mode to 3")
	when(onSPI, "speckled: set eyes.mhz below %g", float64(s.Speed)/float64(physic.MegaHertz))
	when(oled, "dark, shifted, or noisy at a side: change eyes.panel between ssd1306 and sh1106")
	when(oled, "striped or stretched: change eyes.resolution between 128x64 and 128x32")
	when(s.Chip.RAM.X > s.Size.X || lcd && s.Chip.RAM.Y > s.Size.Y,
		"a side of the border is missing: change eyes.resolution from %dx%d, or eyes.offset from [%d, %d]", s.Size.X, s.Size.Y, s.Offset.X, s.Offset.Y)
	when(true, "turned: add to eyes.rotate the degrees, clockwise, that would right it")
	when(true, "mirrored: change eyes.mirror")
	when(lcd, "the R is blue: change eyes.swap_red_blue")
	when(lcd, "the background is white: change eyes.invert")
	when(len(s.Places) == 2, "2 is on the left: swap the two in eyes.bus or eyes.address")
	return list
}
