package screen

import (
	"cmp"
	"errors"
	"fmt"
	"image"
	"time"

	"periph.io/x/conn/v3/gpio"
	"periph.io/x/conn/v3/i2c"
	"periph.io/x/conn/v3/physic"
	"periph.io/x/conn/v3/spi"

	"example.com/peep/internal/board"
	"example.com/peep/internal/board/profile"
)

// Spec is one panel or a pair, and their wires. Its numbers are taken on trust.
type Spec struct {
	View
	Chip         Chip
	Size, Offset image.Point // of the glass in the chip's RAM
	Places       []Place     // the left eye's first; all on I2C or all on SPI

	DC, Reset, Backlight int // pins that a pair shares, or profile.None
	BacklightLow         bool
	Speed                physic.Frequency
	Mode                 spi.Mode
	SwapRedBlue, Invert  bool // from what is usual for an LCD's chip
}

// Place is where on a bus a panel is.
type Place struct {
	I2C     bool
	Bus, At int // At is an address or a chip select
}

func (p Place) String() string {
	if p.I2C {
		return fmt.Sprintf("i2c%d at %#x", p.Bus, p.At)
	}
	return fmt.Sprintf("spi%d.%d", p.Bus, p.At)
}

// Usual is the chip's most common module, with no pins.
func (c Chip) Usual(places ...Place) Spec {
	return Spec{
		View: Usual(),
		Chip: c, Size: c.Size, Offset: c.UsualOffset(c.Size), Places: places, Speed: c.Speed,
		DC: profile.None, Reset: profile.None, Backlight: profile.None,
	}
}

// Open takes the pins and buses, and makes sure that at least one panel on I2C
// answers. The first Draw lights it.
func Open(hardware board.Hardware, spec Spec) (*Screen, error) {
	glass := spec.Chip.Glass
	glass.Pair = len(spec.Places) == 2
	s := newScreen(glass, spec.View)
	if err := s.connect(hardware, &spec); err != nil {
		_ = s.Close() // err says more
		return nil, err
	}
	return s, nil
}

func (s *Screen) connect(hardware board.Hardware, spec *Spec) error {
	dc, reset, err := s.openPins(hardware, spec)
	if err != nil {
		return err
	}
	if reset != nil {
		time.Sleep(lcdPause) // taking the pin was a reset too
	}
	var lcds []*lcd
	for _, place := range spec.Places {
		l, err := s.openLink(hardware, spec, place, dc)
		if err != nil {
			return err
		}
		// Besides finding an I2C panel, this puts SPI's clock at rest before the
		// reset, from which a panel that has no chip select counts its bits.
		if spec.Chip.Glass.OneBit {
			l.send(commands, oledNoOp)
			s.add(oled{l, spec}, spec.Size, depth{visible: 0x808080, toll: 7 * band, paged: true}, spec.View)
		} else {
			l.send(commands, lcdNoOp)
			lcds = append(lcds, &lcd{link: l, spec: spec})
			s.add(lcds[len(lcds)-1], spec.Size, depth{visible: 0xf8fcf8, toll: 192}, spec.View)
		}
		s.eyes[len(s.eyes)-1].lost = l.done()
	}
	if err := s.fault(); err != nil && !errors.Is(err, ErrOneEye) {
		return err
	}
	s.reset = func() error { return restart(reset, lcds) }
	return nil
}

// restart resets the panels together, since they share the pin. Without one an
// LCD has a command for it, and an OLED does without.
func restart(pin board.Output, lcds []*lcd) (err error) {
	if pin != nil {
		for _, level := range []gpio.Level{gpio.Low, gpio.High} {
			err = cmp.Or(err, pin.Out(level))
			time.Sleep(time.Millisecond)
		}
	}
	for _, l := range lcds {
		l.woke = time.Time{}
		if pin == nil {
			l.command(softReset)
			err = cmp.Or(err, l.done())
		}
	}
	if len(lcds) > 0 {
		time.Sleep(lcdSettle)
	}
	return err
}

func (s *Screen) openPins(hardware board.Hardware, spec *Spec) (dc, reset board.Output, err error) {
	open := func(number int, first gpio.Level) board.Output {
		if number == profile.None || err != nil {
			return nil
		}
		var pin board.Output
		if pin, err = hardware.Output(number, first); err != nil {
			return nil
		}
		s.closers = append(s.closers, func() error { pin.Close(); return nil })
		return pin
	}
	dc, reset = open(spec.DC, gpio.Low), open(spec.Reset, gpio.High)
	if pin := open(spec.Backlight, gpio.Level(spec.BacklightLow)); pin != nil {
		s.backlight = func(on bool) error { return pin.Out(gpio.Level(on != spec.BacklightLow)) }
	}
	return dc, reset, err
}

func (s *Screen) openLink(hardware board.Hardware, spec *Spec, place Place, dc board.Output) (*link, error) {
	name := fmt.Sprint(spec.Chip.Name, " on ", place)
	if place.I2C {
		bus, err := hardware.I2C(place.Bus)
		if err != nil {
			return nil, err
		}
		s.closers = append(s.closers, bus.Close)
		const fix = "check its power, SDA and SCL, or set eyes.address to the one that `peep doctor panel` finds"
		return newLink(&i2c.Dev{Bus: bus, Addr: uint16(place.At)}, 1+spec.Size.X, nil, name, fix), nil
	}
	port, err := hardware.SPI(place.Bus, place.At)
	if err != nil {
		return nil, err
	}
	s.closers = append(s.closers, port.Close)
	const fix = "try a lower eyes.mhz or another eyes.spi_mode, and see `dmesg`"
	c, err := port.Connect(spec.Speed, spec.Mode, 8)
	if err != nil {
		return nil, fmt.Errorf("cannot set up the %s (%w): %s", name, err, fix)
	}
	return newLink(c, 4096, dc, name, fix), nil
}
