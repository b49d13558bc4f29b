package mp3

import "encoding/binary"

// A reservoir is the data of the frames so far. A frame's own may start up to 511 bytes back in it.
type reservoir struct {
	data   []byte
	repack bool
}

// pass appends a frame to out, in a form that the decoder gets right.
func (r *reservoir) pass(out []byte, h header, frame []byte) []byte {
	from, to := h.side()
	out = append(out, frame[:to]...)
	side, ninth := out[from:], h.bits(19, 1) // MPEG-1's pointer has nine bits
	back := (int(side[0])<<1 | int(side[1])>>7) >> (1 - ninth)
	if back > len(r.data) { // as at the start of a stream: silence, and not a bang
		back = len(r.data)
		clear(side)
		side[0], side[1] = byte(back>>ninth), byte(back&ninth<<7)
	}
	r.data = append(append(r.data[:0], r.data[len(r.data)-back:]...), frame[to:]...)

	if r.repack = r.repack || losesPadding(h); !r.repack || h.mpeg1() {
		return append(out, frame[to:]...)
	}
	largest := h&^(0xf<<12|1<<9) | 14<<12
	binary.BigEndian.PutUint32(out, uint32(largest))
	side[0] = 0
	return append(append(out, r.data...), make([]byte, largest.size())...)[:largest.size()]
}

// losesPadding reports whether go-mp3 v0.3.4 would read a frame a byte short, which garbles
// the rest: it halves MPEG-2's padding with the size. That hits 32 kbit/s at 22.05 kHz, among
// others. From there on each frame is repacked with all of its data, as one of the largest size.
func losesPadding(h header) bool {
	return !h.mpeg1() && (144*h.bitRate()/h.rate()+h.bits(9, 1))/2 != h.size()
}
