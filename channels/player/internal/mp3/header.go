package mp3

// A header is the first four bytes of a frame (ISO 11172-3 and 13818-3).
type header uint32

func (h header) bits(from, n int) int { return int(h>>from) & (1<<n - 1) }
func (h header) mpeg1() bool          { return h.bits(19, 1) == 1 }
func (h header) mono() bool           { return h.bits(6, 2) == 3 }

// valid leaves out MPEG-2.5 and free bit rates, which the decoder lacks.
func (h header) valid() bool {
	const layer3 = 1
	return h.bits(20, 12) == 0xfff && h.bits(17, 2) == layer3 && h.bits(12, 4)%15 != 0 && h.bits(10, 2) != 3
}

func (h header) rate() int { return [...]int{22050, 24000, 16000}[h.bits(10, 2)] << h.bits(19, 1) }

func (h header) samples() int { return 576 << h.bits(19, 1) }

func (h header) size() int { return h.samples()/8*h.bitRate()/h.rate() + h.bits(9, 1) }

func (h header) bitRate() int {
	return 1000 * [2][15]int{
		{0, 8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 144, 160},
		{0, 32, 40, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320},
	}[h.bits(19, 1)][h.bits(12, 4)]
}

// side gives the bounds of the side information. The frame's data follows it.
func (h header) side() (from, to int) {
	from, length := 4+2*(1-h.bits(16, 1)), 17 // after any checksum
	if h.mpeg1() && !h.mono() {
		length = 32
	} else if !h.mpeg1() && h.mono() {
		length = 9
	}
	return from, from + length
}
