package body

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"example.com/peep/internal/board"
	"example.com/peep/internal/board/profile"
)

// light is an LED or a ring of them.
type light struct {
	profile.Light
	body            *plugin
	pins            []pin // for an LED
	bus, chipSelect int   // for a ring
}

// lamp is a light that is open.
type lamp interface {
	show([]colour) error
	close()
}

func (p *plugin) newLight(s profile.Light) *light {
	if len(s.Pin) == 3 {
		s.Kind = cmp.Or(s.Kind, "rgb")
	}
	s.Kind = cmp.Or(s.Kind, "led")
	s.Name, s.Brightness = tidy(cmp.Or(s.Name, s.Kind)), cmp.Or(s.Brightness, 20)
	return &light{Light: s, body: p}
}

func (l *light) isRing() bool { return l.Kind == "apa102" || l.Kind == "ws2812" }

func (l *light) wires() (all []board.Wire, _ error) {
	switch {
	case l.isRing():
		return l.ringWires()
	case l.Kind == "led" && len(l.Pin) != 1:
		return nil, errors.New("an led has one pin: set its pin, or for a ring set its kind to apa102 or ws2812")
	case l.Kind == "rgb" && len(l.Pin) != 3:
		return nil, errors.New("an rgb LED has three pins: set its pin to [RED, GREEN, BLUE]")
	}
	for _, text := range l.Pin {
		pin, err := parsePin(text, l.Active)
		if err != nil {
			return nil, err
		}
		l.pins, all = append(l.pins, pin), append(all, pin.wire())
	}
	l.Count = 1
	return all, nil
}

func (l *light) ringWires() ([]board.Wire, error) {
	m := regexp.MustCompile(`(?i)^\s*(?:/dev/)?spi(?:dev)?(\d{1,3})(?:\.(\d))?\s*$`).FindStringSubmatch(cmp.Or(l.Bus, "spi0"))
	switch {
	case m == nil:
		return nil, fmt.Errorf("unknown bus %.40q: set its bus to one such as spi0.0", l.Bus)
	case len(l.Pin) > 0:
		return nil, errors.New("a ring is driven by SPI: wire its data to MOSI (GPIO 10), and remove its pin")
	case l.Count == 0:
		return nil, errors.New("a ring needs its number of LEDs: set its count")
	}
	l.bus, _ = strconv.Atoi(m[1])
	l.chipSelect, _ = strconv.Atoi(m[2]) // 0 if there is none
	return []board.Wire{board.WholeSPI(l.bus, "its bus under body")}, nil
}

func (l *light) open() (lamp, string, error) {
	if l.isRing() {
		r, err := l.openRing()
		return r, fmt.Sprintf("%d %s on spi%d.%d", l.Count, l.Kind, l.bus, l.chipSelect), err
	}
	led, err := openLED(l.body.board, l.pins)
	return led, l.Kind + " on " + strings.Trim(fmt.Sprint(l.pins), "[]"), err
}

// run writes only when the picture changes, and sets a timer only while it moves.
func (l *light) run(ctx context.Context, ready func(string)) error {
	lamp, detail, err := l.open()
	if err != nil {
		return err
	}
	defer lamp.close()
	frame, shown := make([]colour, l.Count), make([]colour, l.Count)
	if err := lamp.show(shown); err != nil { // whatever a crash left lit
		return err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	events := l.body.host.Subscribe(ctx)
	ready(detail)

	timer := time.NewTimer(0)
	defer timer.Stop()
	now, since := resting, time.Now()
	for ctx.Err() == nil {
		if next := stateOf(l.body.host.Status()); next != now {
			now, since = next, time.Now()
		}
		timer.Stop()
		if now.paint(frame, time.Since(since), l.Kind == "led") {
			timer.Reset(frameTime - time.Since(since)%frameTime)
		}
		if !slices.Equal(frame, shown) {
			if err := lamp.show(frame); err != nil {
				return err
			}
			copy(shown, frame)
		}
		select {
		case <-events:
		case <-timer.C:
		}
	}
	clear(shown)
	return lamp.show(shown)
}
