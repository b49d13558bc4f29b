package screen

import (
	"image"
	"time"

	"periph.io/x/conn/v3/physic"

	"example.com/peep/internal/display"
)

// Chip is a kind of controller.
type Chip struct {
	Name  string
	Glass display.Glass
	RAM   image.Point
	Size  image.Point      // of the usual glass
	Sizes string           // those that it drives, in words
	Speed physic.Frequency // on SPI

	// registers is an OLED's own commands. For an LCD, each is followed by the
	// number of its arguments, and then by those.
	registers string
	access    byte          // what puts an LCD's first pixel at the top left, in the right colours
	waking    time.Duration // from an LCD's sleep
}

// Find gives the chip of that name, in lower case.
func Find(name string) (Chip, bool) {
	c := Chip{Name: name, Sizes: "128x64 or 128x32"}
	switch name {
	case "ssd1306":
		c.Glass.OneBit, c.RAM, c.Size, c.Speed = true, image.Pt(128, 64), image.Pt(128, 64), 8*physic.MegaHertz
		c.registers = "\x8d\x14" + "\x20\x02" + "\xd9\xf1" + "\xdb\x40" // charge pump, page mode, precharge, VCOMH
	case "sh1106":
		c.Glass.OneBit, c.RAM, c.Size, c.Speed = true, image.Pt(132, 64), image.Pt(128, 64), 4*physic.MegaHertz
		c.registers = "\xad\x8b" + "\x33" + "\xd9\x1f" + "\xdb\x40" // DC-DC converter, at 9 V, precharge, VCOM
	case "st7789":
		c.RAM, c.Size, c.Speed = image.Pt(240, 320), image.Pt(240, 240), 40*physic.MegaHertz
		c.Sizes, c.waking = "one such as 240x240, 240x280, 135x240 or 240x320", 2*lcdPause
	case "gc9a01":
		c.Glass.Round, c.RAM, c.Size, c.Speed = true, image.Pt(240, 240), image.Pt(240, 240), 40*physic.MegaHertz
		c.Sizes, c.registers, c.access, c.waking = "240x240", gc9a01, 0x40|blueFirst, lcdSettle // 0x40 reverses the columns
	default:
		return c, false
	}
	return c, true
}

// Drives reports whether the chip can have a glass of that size.
func (c Chip) Drives(size image.Point) bool {
	switch {
	case c.Glass.OneBit:
		return size == c.Size || size == image.Pt(128, 32)
	case c.Glass.Round:
		return size == c.Size
	}
	return min(size.X, size.Y) >= 32 && size.X <= c.RAM.X && size.Y <= c.RAM.Y
}

// UsualOffset is where in the RAM a glass of that size is as a rule: in the
// middle, but for square LCDs and short OLEDs, which start at the top.
func (c Chip) UsualOffset(size image.Point) image.Point {
	offset := c.RAM.Sub(size).Div(2)
	if c.Glass.OneBit || size.X == size.Y {
		offset.Y = 0
	}
	return offset
}

// gc9a01 is the values that the maker gives for its glass. The data sheet
// explains only those that are named here.
const gc9a01 = "\xfe\x00" + "\xef\x00" + // unlock the rest
	"\xeb\x01\x14" + "\x84\x01\x40" + "\x85\x01\xff" + "\x86\x01\xff" + "\x87\x01\xff" + "\x88\x01\x0a" + "\x89\x01\x21" +
	"\x8a\x01\x00" + "\x8b\x01\x80" + "\x8c\x01\x01" + "\x8d\x01\x01" + "\x8e\x01\xff" + "\x8f\x01\xff" +
	"\xb6\x02\x00\x00" + // the directions of the scan
	"\x90\x04\x08\x08\x08\x08" + "\xbd\x01\x06" + "\xbc\x01\x00" + "\xff\x03\x60\x01\x04" +
	"\xc3\x01\x13" + "\xc4\x01\x13" + "\xc9\x01\x22" + // voltages
	"\xbe\x01\x11" + "\xe1\x02\x10\x0e" + "\xdf\x03\x21\x0c\x02" +
	"\xf0\x06\x45\x09\x08\x08\x26\x2a" + "\xf1\x06\x43\x70\x72\x36\x37\x6f" + // gamma
	"\xf2\x06\x45\x09\x08\x08\x26\x2a" + "\xf3\x06\x43\x70\x72\x36\x37\x6f" +
	"\xed\x02\x1b\x0b" + "\xae\x01\x77" + "\xcd\x01\x63" +
	"\xe8\x01\x34" + // the frame rate
	"\x62\x0c\x18\x0d\x71\xed\x70\x70\x18\x0f\x71\xef\x70\x70" +
	"\x63\x0c\x18\x11\x71\xf1\x70\x70\x18\x13\x71\xf3\x70\x70" +
	"\x64\x07\x28\x29\xf1\x01\xf1\x00\x07" +
	"\x66\x0a\x3c\x00\xcd\x67\x45\x45\x10\x00\x00\x00" +
	"\x67\x0a\x00\x3c\x00\x00\x00\x01\x54\x10\x32\x98" +
	"\x74\x07\x10\x85\x80\x00\x00\x4e\x00" + "\x98\x02\x3e\x07"
