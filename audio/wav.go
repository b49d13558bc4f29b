package audio

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
)

const (
	// A writer that cannot know the length states none, or this much or more.
	placeholderSize = 2_000_000_000
	// maxHeader bounds the chunks skipped on the way to sound. It has room for cover art.
	maxHeader = 16 << 20

	tagPCM        = 1
	tagFloat      = 3
	tagExtensible = 0xFFFE
)

var errTruncated = errors.New("the sound is truncated")

// EncodeWAV makes a mono 16-bit WAV file.
func EncodeWAV(samples []int16, rate int) []byte {
	size := 2 * len(samples)
	b := append(make([]byte, 0, 44+size), "RIFF"...)
	b = le.AppendUint32(b, uint32(36+size))
	b = append(b, "WAVEfmt "...)
	b = le.AppendUint32(b, 16)
	b = le.AppendUint16(b, tagPCM)
	b = le.AppendUint16(b, 1) // channels
	b = le.AppendUint32(b, uint32(rate))
	b = le.AppendUint32(b, uint32(2*rate)) // bytes a second
	b = le.AppendUint16(b, 2)              // bytes a frame
	b = le.AppendUint16(b, 16)             // bits a sample
	b = append(b, "data"...)
	b = le.AppendUint32(b, uint32(size))
	return appendSamples(b, samples)
}

// DecodeWAV reads a WAV as it arrives from a speech server. It honours a real
// size, reads to the end after a placeholder, and carries on through repeated
// headers. It owns r: closing the source closes r, and so does an error here.
func DecodeWAV(r io.ReadCloser) (Source, error) {
	w, err := newWAV(bufio.NewReader(r), r)
	if err != nil {
		r.Close()
		return nil, err
	}
	return w, nil
}

type wav struct {
	io.Closer
	r       *bufio.Reader
	format  Format
	left    int64 // bytes of sound in this data chunk
	unsized bool  // left is unknown
}

func newWAV(r *bufio.Reader, c io.Closer) (*wav, error) {
	w := &wav{Closer: c, r: r}
	head, err := r.Peek(12)
	switch {
	case err != nil:
		return nil, truncated(err)
	case !isWAV(head):
		return nil, fmt.Errorf("the sound is not WAV: it starts with %q", head)
	}
	return w, truncated(w.seekData())
}

func isWAV(b []byte) bool {
	return len(b) >= 12 && string(b[:4]) == "RIFF" && string(b[8:12]) == "WAVE"
}

// truncated renames an end that came too soon.
func truncated(err error) error {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return errTruncated
	}
	return err
}

func (w *wav) Format() Format { return w.format }

func (w *wav) Read(p []byte) (int, error) {
	for w.left == 0 {
		if w.unsized {
			if n, err := w.readUnsized(p); w.unsized {
				return n, err
			}
		}
		if err := w.nextPart(); err != nil {
			return 0, err
		}
	}
	n, err := w.r.Read(p[:min(int64(len(p)), w.left)])
	if w.left -= int64(n); w.left == 0 {
		return n, nil
	}
	return n, truncated(err)
}

// readUnsized stops before each byte that may open a new header, so that a
// header is seen however the stream splits it. At one, it clears w.unsized.
func (w *wav) readUnsized(p []byte) (int, error) {
	b, err := w.r.Peek(1)
	if err != nil {
		return 0, ended(err)
	}
	if b[0] == 'R' {
		head, err := w.r.Peek(12)
		if err != nil && !errors.Is(err, io.EOF) {
			return 0, truncated(err)
		}
		if isWAV(head) {
			w.unsized = false
			return 0, nil
		}
	}
	b, _ = w.r.Peek(w.r.Buffered())
	if i := bytes.IndexByte(b[1:], 'R'); i >= 0 {
		b = b[:1+i]
	}
	return w.r.Discard(copy(p, b))
}

// ended is truncated for a place where the stream may end.
func ended(err error) error {
	if errors.Is(err, io.EOF) {
		return io.EOF
	}
	return truncated(err)
}

// nextPart passes over whatever follows the sound, up to a new header or the end.
func (w *wav) nextPart() error {
	for range maxHeader {
		head, err := w.r.Peek(12)
		if err != nil {
			return ended(err)
		}
		if isWAV(head) {
			return truncated(w.seekData())
		}
		_, _ = w.r.Discard(1) // it is buffered
	}
	return io.EOF
}

// seekData walks the chunks of the header at hand, as far as its sound.
func (w *wav) seekData() error {
	skip, budget := int64(12), int64(maxHeader)
	for {
		if budget -= skip + 8; budget < 0 {
			return fmt.Errorf("the WAV header is damaged or over %d MiB", maxHeader>>20)
		}
		if _, err := w.r.Discard(int(skip)); err != nil {
			return err
		}
		head, err := w.r.Peek(8)
		if err != nil {
			return err
		}
		id, size := string(head[:4]), int64(le.Uint32(head[4:]))
		_, _ = w.r.Discard(8) // they are buffered
		switch id {
		case "fmt ":
			if err := w.readFormat(size); err != nil {
				return err
			}
		case "data":
			if w.format == (Format{}) {
				return errors.New("the WAV header states no format")
			}
			if w.unsized = size == 0 || size >= placeholderSize; !w.unsized {
				w.left = size
			}
			return nil
		}
		skip = size + size%2
	}
}

// readFormat looks at a fmt chunk without consuming it.
func (w *wav) readFormat(size int64) error {
	b, err := w.r.Peek(int(min(size, 26)))
	if err != nil {
		return err
	}
	if len(b) < 16 {
		return errors.New("the WAV header is damaged")
	}
	f := Format{Channels: int(le.Uint16(b[2:])), Rate: int(le.Uint32(b[4:]))}
	if err := f.check(); err != nil {
		return err
	}
	tag, frameSize, bits := le.Uint16(b), int(le.Uint16(b[12:])), int(le.Uint16(b[14:]))
	if tag == tagExtensible && len(b) == 26 {
		tag = le.Uint16(b[24:])
	}
	switch width := (bits + 7) / 8; {
	case tag == tagPCM && width == 1:
		f.Encoding = U8
	case tag == tagPCM && width == 2:
		f.Encoding = S16
	case tag == tagPCM && width == 3 && frameSize == 4*f.Channels: // as arecord saves S24_LE
		f.Encoding = S24In32
	case tag == tagPCM && width == 3:
		f.Encoding = S24
	case tag == tagPCM && width == 4:
		f.Encoding = S32
	case tag == tagFloat && width == 4:
		f.Encoding = F32
	case tag == tagFloat && width == 8:
		f.Encoding = F64
	default:
		return fmt.Errorf("WAV encoding %#x with %d bits is not supported, only PCM and float", tag, bits)
	}
	if w.format == (Format{}) {
		w.format = f
	}
	if f != w.format {
		return fmt.Errorf("the WAV changes from %v to %v part way", w.format, f)
	}
	return nil
}
