package hardware

import (
	"cmp"
	"errors"
	"fmt"
	"image"
	"regexp"
	"strconv"
	"strings"

	"periph.io/x/conn/v3/physic"
	"periph.io/x/conn/v3/spi"

	"example.com/peep/internal/board"
	"example.com/peep/internal/board/profile"
	"example.com/peep/internal/screen"
)

// Keys are those of the eyes section that say how a panel is joined to the board.
// Those that override a default are text or lists, so that 0 is not taken for unset.
type Keys struct {
	Bus                  []string
	Address              []int `range:"8,123"`
	DC, Reset, Backlight string
	BacklightLow         string  `yaml:"backlight_low" oneof:"true,false"`
	MHz                  float64 `range:"0.1,125"`
	SPIMode              int     `yaml:"spi_mode" range:"0,3"`

	Resolution  string
	Offset      []int    `range:"0,319"`
	Rotate      []string `oneof:"0,90,180,270"`
	Mirror      bool
	SwapRedBlue bool `yaml:"swap_red_blue"`
	Invert      bool
	Refresh     string `oneof:"true,false"`
}

// defaults is the board's own panel if it has that chip, and else the usual module.
func defaults(chip screen.Chip, own profile.Panel) screen.Spec {
	if own.Kind != chip.Name {
		if chip.Glass.OneBit {
			return chip.Usual(screen.Place{I2C: true, Bus: 1, At: 0x3c})
		}
		return chip.Usual(screen.Place{})
	}
	s := chip.Usual(screen.Place{Bus: own.Bus, At: own.ChipSelect})
	s.Size, s.Rotate = image.Pt(own.Width, own.Height), []int{own.Rotate}
	s.DC, s.Reset, s.Backlight, s.BacklightLow = own.DC, own.Reset, own.Backlight, own.BacklightLow
	return s
}

// over lays the keys that are set over the defaults.
func (k *Keys) over(s screen.Spec) (_ screen.Spec, err error) {
	if err := cmp.Or(k.place(&s), k.pins(&s), k.glass(&s)); err != nil {
		return s, err
	}
	s.Speed = cmp.Or(physic.Frequency(k.MHz*float64(physic.MegaHertz)), s.Speed)
	s.Mode, s.SwapRedBlue, s.Invert = spi.Mode(k.SPIMode), k.SwapRedBlue, k.Invert
	s.View, err = k.view(s.View, len(s.Places))
	return s, err
}

func (k *Keys) view(v screen.View, panels int) (screen.View, error) {
	if len(k.Rotate) > panels {
		return v, errors.New("eyes.rotate has more angles than there are panels: give one, or one for each")
	}
	if len(k.Rotate) > 0 {
		v.Rotate = nil
	}
	for _, degrees := range k.Rotate {
		v.Rotate = append(v.Rotate, whole(degrees))
	}
	if len(v.Rotate) == 2 && (v.Rotate[0]-v.Rotate[1])%180 != 0 {
		return v, errors.New("eyes.rotate has one panel upright and one on its side: give angles that are equal or 180 apart")
	}
	v.Mirror = k.Mirror
	if k.Refresh == "false" {
		v.Refresh = 0
	}
	return v, nil
}

// place pairs up buses and addresses, of which either may be one for both panels.
func (k *Keys) place(s *screen.Spec) error {
	if len(k.Bus) > 2 || len(k.Address) > 2 {
		return errors.New("peep has two eyes: give at most two values in eyes.bus and eyes.address")
	}
	usual := s.Places[0]
	s.Places = nil
	for i := range max(1, len(k.Bus), len(k.Address)) {
		place := usual
		if len(k.Bus) > 0 {
			name := k.Bus[min(i, len(k.Bus)-1)]
			if m := match(`(?:/dev/)?i2c-?(\d{1,3})`, name); m != nil {
				place = screen.Place{I2C: true, Bus: whole(m[1]), At: 0x3c}
			} else if m := match(`(?:/dev/)?spi(?:dev)?(\d{1,3})\.(\d)`, name); m != nil {
				place = screen.Place{Bus: whole(m[1]), At: whole(m[2])}
			} else {
				return fmt.Errorf("unknown bus %.40q: set eyes.bus to one such as i2c1 or spi0.0", name)
			}
		}
		if len(k.Address) > 0 {
			place.At = k.Address[min(i, len(k.Address)-1)]
		}
		switch {
		case place.I2C && !s.Chip.Glass.OneBit:
			return fmt.Errorf("the %s has no I2C, though its pins may be marked SDA and SCL: set eyes.bus to one such as spi0.0", s.Chip.Name)
		case !place.I2C && len(k.Address) > 0:
			return errors.New("a panel on SPI has no address: remove eyes.address, and for two panels set eyes.bus to [spi0.0, spi0.1]")
		case place.I2C && place.At > 0x77:
			return fmt.Errorf("the address printed on a module is doubled: set eyes.address to %#x", place.At/2)
		case i == 1 && place.I2C != s.Places[0].I2C:
			return errors.New("eyes.bus has both I2C and SPI: put the two panels on the same kind")
		}
		s.Places = append(s.Places, place)
	}
	return nil
}

func (k *Keys) pins(s *screen.Spec) error {
	if err := cmp.Or(pin(&s.DC, k.DC, "eyes.dc"), pin(&s.Reset, k.Reset, "eyes.reset"), pin(&s.Backlight, k.Backlight, "eyes.backlight")); err != nil {
		return err
	}
	if k.BacklightLow != "" {
		s.BacklightLow = k.BacklightLow == "true"
	}
	if len(s.Places) > 0 && s.Places[0].I2C {
		s.DC = profile.None
	} else if s.DC == profile.None {
		return errors.New("a panel on SPI needs its DC pin: set eyes.dc to that GPIO's BCM number, such as 25")
	}
	return nil
}

func pin(number *int, text, key string) error {
	if m := match(`(?:gpio ?)?(\d{1,3})`, text); m != nil {
		*number = whole(m[1])
	} else if match(`none|off|-1`, text) != nil {
		*number = profile.None
	} else if text != "" {
		return fmt.Errorf("unknown pin %.40q: set %s to a BCM number such as 25, or to none", text, key)
	}
	return nil
}

func (k *Keys) glass(s *screen.Spec) error {
	chip := s.Chip
	if k.Resolution != "" {
		s.Size = image.Point{}
		if m := match(`(\d{1,4}) ?[x×*] ?(\d{1,4})`, k.Resolution); m != nil {
			s.Size = image.Pt(whole(m[1]), whole(m[2]))
		}
		if wide := s.Size.X > s.Size.Y; wide != chip.Glass.OneBit { // shops give the sides in either order
			s.Size = image.Pt(s.Size.Y, s.Size.X)
		}
		if !chip.Drives(s.Size) {
			return fmt.Errorf("the %s has no glass of %.20q: set eyes.resolution to %s", chip.Name, k.Resolution, chip.Sizes)
		}
	}
	s.Offset = chip.UsualOffset(s.Size)
	if len(k.Offset) == 0 {
		return nil
	}
	most := chip.RAM.Sub(s.Size)
	if chip.Glass.OneBit {
		most.Y = 0
	}
	if len(k.Offset) != 2 || k.Offset[0] > most.X || k.Offset[1] > most.Y {
		return fmt.Errorf("the glass would not be in the %s's memory: set eyes.offset to [X, Y], at most [%d, %d]", chip.Name, most.X, most.Y)
	}
	s.Offset = image.Pt(k.Offset[0], k.Offset[1])
	return nil
}

func wires(s screen.Spec) (all []board.Wire) {
	for _, place := range s.Places {
		if place.I2C {
			all = append(all, board.I2C(place.Bus, uint16(place.At), "eyes.address or eyes.bus"))
		} else {
			all = append(all, board.SPI(place.Bus, place.At, "eyes.bus"))
		}
	}
	for i, number := range []int{s.DC, s.Reset, s.Backlight} {
		if number != profile.None {
			all = append(all, board.Pin(number, []string{"eyes.dc", "eyes.reset", "eyes.backlight"}[i]))
		}
	}
	return all
}

// match gives the groups of a pattern that is the whole of a value, in any letter case.
func match(pattern, value string) []string {
	return regexp.MustCompile(`(?i)^(?:` + pattern + `)$`).FindStringSubmatch(strings.TrimSpace(value))
}

// whole reads what is known to be digits.
func whole(digits string) int {
	n, _ := strconv.Atoi(digits)
	return n
}
