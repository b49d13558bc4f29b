package audio

import "fmt"

// Downmix is the channel that is the average of them all.
const Downmix = -1

// readFrames is the most that a Reader asks of its source at once.
const readFrames = 1024

// A Reader turns any [Source] into mono 16-bit samples at one rate. Samples
// that are in that form already pass through unchanged.
type Reader struct {
	src     Source
	format  Format
	channel int
	filter  *resampler
	raw     []byte // between reads, the start of a split frame
	err     error  // what ended the source
}

// NewReader reads one channel of src, counted from 0, or their [Downmix].
// Closing src stays the caller's job.
func NewReader(src Source, rate, channel int) (*Reader, error) {
	f := src.Format()
	if err := f.check(); err != nil {
		return nil, err
	}
	if err := (Format{Rate: rate, Channels: 1}).check(); err != nil {
		return nil, err
	}
	if channel < Downmix || channel >= f.Channels {
		return nil, fmt.Errorf("there is no channel %d in %v: choose from 0 to %d", channel, f, f.Channels-1)
	}
	return &Reader{
		src: src, format: f, channel: channel,
		filter: newResampler(f.Rate, rate, readFrames),
		raw:    make([]byte, 0, readFrames*f.FrameSize()),
	}, nil
}

// Read fills p. It gives fewer samples only with an error: the source's, or
// [io.EOF] at its end. It waits for no more of the source than p takes.
func (r *Reader) Read(p []int16) (int, error) {
	n := r.filter.pull(p)
	for n < len(p) {
		if r.err != nil {
			return n, r.err
		}
		r.fill(min(r.filter.need(min(len(p)-n, readFrames)), readFrames))
		n += r.filter.pull(p[n:])
	}
	return n, nil
}

// fill reads the source once, for up to the given number of frames.
func (r *Reader) fill(frames int) {
	size := r.format.FrameSize()
	n, err := r.src.Read(r.raw[len(r.raw) : frames*size])
	b := r.raw[:len(r.raw)+n]
	for ; len(b) >= size; b = b[size:] {
		r.filter.push(r.mono(b))
	}
	r.raw = append(r.raw[:0], b...)
	if r.err = err; err != nil {
		r.filter.flush()
	}
}

func (r *Reader) mono(frame []byte) float32 {
	e := r.format.Encoding
	if r.channel != Downmix {
		return e.decode(frame[r.channel*e.Size():])
	}
	var sum float32
	for c := range r.format.Channels {
		sum += e.decode(frame[c*e.Size():])
	}
	return sum / float32(r.format.Channels)
}
