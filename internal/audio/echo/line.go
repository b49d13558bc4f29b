package echo

// A line is the recent past of a signal, after emphasis.
type line struct {
	samples []float32 // a ring, whose length is a power of two
	end     int
	last    float32
}

// write adds a frame, or silence for nil.
func (l *line) write(samples []int16) {
	var none [Frame]int16
	if len(samples) == 0 {
		samples = none[:]
	}
	ring, at, last := l.samples, l.end, l.last
	for _, s := range samples[:Frame] {
		ring[at] = float32(s) - emphasis*last
		at, last = (at+1)&(len(ring)-1), float32(s)
	}
	l.end, l.last = at, last
}

// read fills out with the samples that ended age samples ago.
func (l *line) read(out []float32, age int) {
	n := copy(out, l.samples[(l.end-age-len(out))&(len(l.samples)-1):])
	copy(out[n:], l.samples)
}
