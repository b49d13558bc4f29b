// Package mp3 decodes files and radio streams. The decoder trusts its input, and a
// stream starts anywhere, so this finds the frames and hands them over one at a time.
package mp3

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"io"

	"github.com/hajimehoshi/go-mp3"

	"example.com/peep/audio"
	"example.com/peep/internal/contain"
)

// maxJunk is the most bytes between two frames. Tags at the start do not count.
const maxJunk = 64 << 10

// ErrNoFrames is the error for anything but MPEG-1 or MPEG-2 audio, layer III.
var ErrNoFrames = errors.New("it has no MP3 frames of 16 to 48 kHz")

type source struct {
	io.Closer
	in      *bufio.Reader
	last    header
	frame   bytes.Buffer // on its way to the decoder
	decoder *mp3.Decoder // nil at the start, and after damage
	earlier reservoir
	pcm     [4 * 1152]byte
	unread  []byte
}

// Decode gives 16-bit stereo. A damaged frame is silent. Closing the source closes c.
func Decode(in *bufio.Reader, c io.Closer) (audio.Source, error) {
	s := &source{Closer: c, in: in}
	err := s.next()
	if errors.Is(err, io.EOF) {
		err = ErrNoFrames
	}
	return s, err
}

// SkipTags passes over ID3v2 tags, whose pictures may take megabytes.
func SkipTags(in *bufio.Reader) error {
	for {
		tag, err := in.Peek(10)
		if err != nil || string(tag[:3]) != "ID3" {
			return err
		}
		if _, err := in.Discard(10 + (int(tag[6]&0x7f)<<21 | int(tag[7])<<14 | int(tag[8])<<7 | int(tag[9]))); err != nil {
			return err
		}
	}
}

func (s *source) Format() audio.Format { return audio.Format{Rate: s.last.rate(), Channels: 2} }

func (s *source) Read(p []byte) (int, error) {
	if len(s.unread) == 0 {
		if err := s.next(); err != nil {
			return 0, err
		}
	}
	n := copy(p, s.unread)
	s.unread = s.unread[n:]
	return n, nil
}

func (s *source) next() error {
	frame, err := s.find()
	if err != nil {
		return err
	}
	s.frame.Reset()
	s.frame.Write(s.earlier.pass(s.frame.AvailableBuffer(), s.last, frame))
	s.unread = s.pcm[:4*s.last.samples()]
	if contain.Call("mp3", s.decode) != nil {
		s.decoder, s.earlier.data = nil, nil
		clear(s.unread)
	}
	_, err = s.in.Discard(len(frame))
	return err
}

func (s *source) decode() (err error) {
	if s.decoder == nil {
		if s.decoder, err = mp3.NewDecoder(&s.frame); err != nil {
			return err
		}
	}
	_, err = io.ReadFull(s.decoder, s.unread)
	return err
}

// find peeks at the next frame. Unless it follows straight on from the last, two more must follow it.
func (s *source) find() ([]byte, error) {
	for junk := range maxJunk {
		head, err := s.in.Peek(4)
		if err != nil {
			return nil, err
		}
		h := header(binary.BigEndian.Uint32(head))
		if h.valid() && (s.last == 0 || h.rate() == s.last.rate()) && (junk == 0 && s.last != 0 || s.followed(h)) {
			if s.last = h; junk > 0 {
				s.earlier.data = nil
			}
			return s.in.Peek(h.size())
		}
		_, _ = s.in.Discard(1) // it has been peeked at
	}
	if s.last != 0 { // a picture at the end, most likely
		return nil, io.EOF
	}
	return nil, ErrNoFrames
}

func (s *source) followed(h header) bool {
	at := 0
	for range 2 {
		at += h.size()
		ahead, err := s.in.Peek(at + 4)
		if err != nil {
			return false
		}
		next := header(binary.BigEndian.Uint32(ahead[at:]))
		if !next.valid() || next.rate() != h.rate() {
			return false
		}
		h = next
	}
	return true
}
